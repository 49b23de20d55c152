package overview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// Factor is a parameter that differs between cells.
type Factor struct {
	*experiments.Param
	// Levels are its distinct values: numbers ascending, anything else in the
	// file's order.
	Levels []any
	// Level holds each cell's position in Levels.
	Level []int
	// Follows is set if the file does not sweep it, but other parameters move it.
	Follows bool
}

// IsNumeric reports whether the factor's values lie on a scale.
func (f *Factor) IsNumeric() bool { return f.Type == experiments.Int || f.Type == experiments.Float }

// Factors lists the parameters that vary, in declared order.
func (e *Experiment) Factors() []*Factor {
	e.factorsOnce.Do(func() {
		for p := range e.Kind.Params {
			varies := func(s experiments.Summary) bool {
				return keyOf(s.Cell.Values[p]) != keyOf(e.Summaries[0].Cell.Values[p])
			}
			if slices.ContainsFunc(e.Summaries, varies) {
				e.factors = append(e.factors, e.newFactor(p))
			}
		}
		e.markFollowers()
	})
	return e.factors
}

// Factor is the named parameter, or nil if it does not vary.
func (e *Experiment) Factor(name string) *Factor {
	for _, f := range e.Factors() {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Leaders are the factors that tell the cells apart, without their followers.
func (e *Experiment) Leaders() []*Factor {
	return slices.DeleteFunc(slices.Clone(e.Factors()), func(f *Factor) bool { return f.Follows })
}

// keyOf makes two loads of one data file equal.
func keyOf(value any) any {
	if file, ok := value.(*experiments.DataFile); ok {
		return file.Digest
	}
	return value
}

func (e *Experiment) newFactor(p int) *Factor {
	f := &Factor{Param: &e.Kind.Params[p], Level: make([]int, len(e.Summaries))}
	position := map[any]int{}
	for _, s := range e.Summaries {
		value := s.Cell.Values[p]
		if _, seen := position[keyOf(value)]; !seen {
			position[keyOf(value)] = len(f.Levels)
			f.Levels = append(f.Levels, value)
		}
	}
	if f.IsNumeric() {
		slices.SortFunc(f.Levels, func(a, b any) int { return cmp.Compare(Number(a), Number(b)) })
		for level, value := range f.Levels {
			position[value] = level
		}
	}
	for i, s := range e.Summaries {
		f.Level[i] = position[keyOf(s.Cell.Values[p])]
	}
	return f
}

// markFollowers goes by Swept if those parameters tell all cells apart.
// Otherwise it keeps as few as do, giving up derived parameters first.
func (e *Experiment) markFollowers() {
	leaders := slices.DeleteFunc(slices.Clone(e.factors), func(f *Factor) bool { return !slices.Contains(e.Swept, f.Name) })
	if e.partition(leaders).count < len(e.Summaries) {
		leaders = e.fewest(e.factors)
	}
	for _, f := range e.factors {
		f.Follows = !slices.Contains(leaders, f)
	}
}

// fewest drops the factors that the others determine.
func (e *Experiment) fewest(factors []*Factor) []*Factor {
	doubtful := slices.Clone(factors)
	slices.Reverse(doubtful)
	slices.SortStableFunc(doubtful, func(a, b *Factor) int { return cmp.Compare(a.standing(), b.standing()) })
	groups := e.partition(factors).count
	for _, f := range doubtful {
		rest := slices.DeleteFunc(slices.Clone(factors), func(other *Factor) bool { return other == f })
		if e.partition(rest).count == groups {
			factors = rest
		}
	}
	return factors
}

// standing is low for a factor that is likely to be derived from others.
func (f *Factor) standing() int {
	switch {
	case f.Follows:
		return 0
	case f.Default == nil:
		return 1
	}
	return 2
}

// partition numbers groups of cells from 0, in the file's order.
type partition struct {
	group []int
	count int
}

func (e *Experiment) partition(factors []*Factor) partition {
	p := partition{group: make([]int, len(e.Summaries)), count: 1}
	for _, f := range factors {
		p = p.split(f)
	}
	return p
}

func (p partition) split(f *Factor) partition {
	if p.count == len(p.group) {
		return p
	}
	numbers := map[int]int{}
	finer := make([]int, len(p.group))
	for i, group := range p.group {
		key := group*len(f.Levels) + f.Level[i]
		number, seen := numbers[key]
		if !seen {
			number = len(numbers)
			numbers[key] = number
		}
		finer[i] = number
	}
	return partition{finer, len(numbers)}
}

func (p partition) hasLoneCell() bool {
	sizes := make([]int, p.count)
	for _, group := range p.group {
		sizes[group]++
	}
	return slices.Contains(sizes, 1)
}

// Splitters are the factors that tell curves apart when the given factors are
// the axes. One that merely moves along an axis, as points does with alpha,
// is not among them.
func (e *Experiment) Splitters(axes ...*Factor) []*Factor {
	candidates := slices.DeleteFunc(slices.Clone(e.Factors()), func(f *Factor) bool { return slices.Contains(axes, f) })
	slices.SortStableFunc(candidates, func(a, b *Factor) int {
		return cmp.Or(cmp.Compare(min(b.standing(), 1), min(a.standing(), 1)), cmp.Compare(len(a.Levels), len(b.Levels)))
	})
	var chosen []*Factor
	curves, places := e.partition(nil), e.partition(axes)
	for _, f := range candidates {
		finerCurves, finerPlaces := curves.split(f), places.split(f)
		needed := finerPlaces.count > places.count
		if needed || (!f.Follows || e.Swept == nil) && !finerCurves.hasLoneCell() {
			chosen, curves, places = append(chosen, f), finerCurves, finerPlaces
		}
	}
	return e.fewest(slices.DeleteFunc(slices.Clone(e.Factors()), func(f *Factor) bool { return !slices.Contains(chosen, f) }))
}

func compareCells(a, b int, factors []*Factor) int {
	for _, f := range factors {
		if order := cmp.Compare(f.Level[a], f.Level[b]); order != 0 {
			return order
		}
	}
	return 0
}

// Sorted orders cells by the factors' levels.
func Sorted(cells []int, factors []*Factor) []int {
	return slices.SortedFunc(slices.Values(cells), func(a, b int) int { return cmp.Or(compareCells(a, b, factors), cmp.Compare(a, b)) })
}

// Groups sorts cells by the factors' levels, and cuts where one changes.
func Groups(cells []int, factors []*Factor) [][]int {
	cells = Sorted(cells, factors)
	var groups [][]int
	for start, end := 0, 1; end <= len(cells); end++ {
		if end == len(cells) || compareCells(cells[start], cells[end], factors) != 0 {
			groups, start = append(groups, cells[start:end:end]), end
		}
	}
	return groups
}

// Describe names a cell's values of the factors: "dims = 20, noise = 2 mV".
func Describe(cell int, factors []*Factor) string {
	var parts []string
	for _, f := range factors {
		switch value := f.Levels[f.Level[cell]]; {
		case value == nil:
		case len(factors) == 1 && len(f.Choices) > 0 && !f.OrNumber:
			parts = append(parts, Quantity(f.Param, value))
		default:
			parts = append(parts, f.Name+" = "+Quantity(f.Param, value))
		}
	}
	if parts == nil && len(factors) > 0 {
		return "no " + factors[0].Name
	}
	return strings.Join(parts, ", ")
}

// Spread picks at most n of the items, evenly, with the first and the last.
func Spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(n-1, 1)]
	}
	return picked
}
