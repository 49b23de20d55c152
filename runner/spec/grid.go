package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// grid is one entry of `cases` crossed with `params`. Its last axis varies fastest.
type grid struct {
	axes []*axis
	at   *node
}

func (g grid) size() float64 {
	size := 1.0
	for _, a := range g.axes {
		size *= a.size
	}
	return size
}

// readGrids crosses each case with params. Where both set a parameter, the case wins.
func (e *Experiment) readGrids(params, cases *node) ([]grid, error) {
	shared, err := readAxes(e.Kind, params, "params")
	if err != nil || cases.absent() {
		return []grid{{shared, e.source.key}}, err
	}
	if cases.shape != list || len(cases.items) == 0 {
		return nil, cases.errorf("cases must list one or more sets of parameters, each on a line such as `- {name: value}`")
	}
	grids := make([]grid, len(cases.items))
	for i, item := range cases.items {
		own, err := readAxes(e.Kind, item, "each of the cases")
		if err != nil {
			return nil, err
		}
		grids[i] = grid{own, item}
		for _, a := range shared {
			if !slices.ContainsFunc(own, func(b *axis) bool { return b.param == a.param }) {
				grids[i].axes = append(grids[i].axes, a)
			}
		}
	}
	return grids, nil
}

func readAxes(kind *experiments.Kind, n *node, what string) ([]*axis, error) {
	if n.absent() {
		return nil, nil
	}
	if n.shape != mapping {
		return nil, n.errorf("%s must hold `name: value` pairs, with a space after the colon, and this is %s", what, n.describe())
	}
	var axes []*axis
	for _, f := range n.fields {
		param, err := findParam(kind, f.key)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(axes, func(a *axis) bool { return a.param == param }); i >= 0 {
			return nil, givenTwice(n.fields[i].key, f.key)
		}
		a, err := readAxis(&kind.Params[param], param, f.value)
		if err != nil {
			return nil, err
		}
		axes = append(axes, a)
	}
	return axes, nil
}

// expand resolves every point of the grids, and keeps the first of equal cells.
func (e *Experiment) expand(grids []grid, files *dataFiles) error {
	size := 0
	for _, g := range grids {
		size += int(g.size())
	}
	e.Cells = make([]*experiments.Cell, 0, size)
	seen := make(map[int64]struct{}, size)
	given := make([]any, len(e.Kind.Params))
	for _, g := range grids {
		for _, a := range g.axes {
			if err := a.expand(&e.Kind.Params[a.param], files); err != nil {
				return err
			}
		}
		clear(given)
		for point, more := make([]int, len(g.axes)), true; more; more = g.advance(point) {
			for i, a := range g.axes {
				given[a.param] = a.values[point[i]]
			}
			cell, err := e.Kind.NewCell(given)
			if err != nil {
				return e.blame(g, point, err)
			}
			if _, repeated := seen[cell.ID]; repeated {
				continue
			}
			if err := e.checkSeeds(g, point, cell); err != nil {
				return err
			}
			seen[cell.ID] = struct{}{}
			e.Cells = append(e.Cells, cell)
		}
	}
	e.Swept = swept(e.Kind, grids, e.Cells)
	return nil
}

// swept names the given parameters whose values differ, in the order of the file.
func swept(kind *experiments.Kind, grids []grid, cells []*experiments.Cell) (names []string) {
	var order []int
	first, uses := make([]any, len(kind.Params)), make([]int, len(kind.Params))
	several := make([]bool, len(kind.Params))
	for _, g := range grids {
		for _, a := range g.axes {
			if uses[a.param]++; uses[a.param] == 1 {
				order, first[a.param] = append(order, a.param), a.values[0]
			}
			several[a.param] = several[a.param] || len(a.values) > 1 || a.values[0] != first[a.param]
		}
	}
	for _, param := range order {
		differs := func(cell *experiments.Cell) bool { return cell.Values[param] != cells[0].Values[param] }
		if (several[param] || uses[param] < len(grids)) && slices.ContainsFunc(cells, differs) {
			names = append(names, kind.Params[param].Name)
		}
	}
	return names
}

// advance moves to the next point of the grid, if there is one.
func (g grid) advance(point []int) bool {
	for i := len(point) - 1; i >= 0; i-- {
		if point[i]++; point[i] < len(g.axes[i].values) {
			return true
		}
		point[i] = 0
	}
	return false
}

// blame places a kind's complaint at the value that it is about.
func (e *Experiment) blame(g grid, point []int, err error) error {
	at, hint := g.at, ""
	if about, ok := errors.AsType[*experiments.ParamError](err); ok {
		for i, a := range g.axes {
			if e.Kind.Params[a.param].Name == about.Param && a.values[point[i]] != nil {
				at = a.places[point[i]]
				if at.line > 0 && slices.ContainsFunc(g.axes, (*axis).isOverride) {
					hint = fmt.Sprintf("; --set %s.%s=null drops the file's value", e.Name, about.Param)
				}
			}
		}
	}
	return at.errorf("%w%s%s", err, e.describePoint(g, point), hint)
}

// isOverride holds for an axis that has no line in the file.
func (a *axis) isOverride() bool { return a.places[0].line == 0 }

func (e *Experiment) checkSeeds(g grid, point []int, cell *experiments.Cell) error {
	if e.Kind.SeedLimit == nil {
		return nil
	}
	limit := e.Kind.SeedLimit(cell)
	if limit == 0 || e.Seeds.End() <= limit {
		return nil
	}
	return e.source.value.get("seeds").errorf("these seeds run up to %d, but with these parameters %s has only the seeds 0 to %d; use `seeds: %d` or fewer%s",
		e.Seeds.End()-1, e.Kind.Name, limit-1, limit, e.describePoint(g, point))
}

// describePoint tells one cell from the others of the experiment.
func (e *Experiment) describePoint(g grid, point []int) string {
	var varied []string
	if g.at != e.source.key && g.at.line > 0 {
		varied = append(varied, fmt.Sprintf("the case on line %d", g.at.line))
	}
	for i, a := range g.axes {
		if p := &e.Kind.Params[a.param]; len(a.values) > 1 {
			varied = append(varied, p.Name+": "+p.Format(a.values[point[i]]))
		}
	}
	if len(varied) == 0 {
		return ""
	}
	return fmt.Sprintf(" (in %s, at %s)", e.Name, strings.Join(varied, ", "))
}
