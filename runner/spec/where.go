package spec

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

const (
	maxWhereValues = 1000
	cellColumn     = -1
)

// Filter picks cells. It maps a parameter's index to the values it may have.
type Filter struct{ allowed map[int][]any }

var nextTerm = regexp.MustCompile(`,\s*([A-Za-z][\w-]*\s*=)`)

// ParseWhere reads --where terms: param=VALUE, with a value, list or range as
// in a file; a column with a bare number, as in tau_ms=10; or cell=ID. A cell
// must match every parameter named, in any of the values given for it.
func ParseWhere(kind *experiments.Kind, terms []string) (Filter, error) {
	filter := Filter{allowed: map[int][]any{}}
	for _, typed := range terms {
		for term := range strings.SplitSeq(nextTerm.ReplaceAllString(typed, "\n$1"), "\n") {
			if err := filter.add(kind, term); err != nil {
				return Filter{}, err
			}
		}
	}
	return filter, nil
}

func (f Filter) add(kind *experiments.Kind, term string) error {
	at := place{file: "--where " + term}
	name, text, ok := strings.Cut(term, "=")
	if !ok || strings.ContainsAny(name, "<>!") {
		return at.errorf("write param=VALUE, with one value, a list such as 5,10 or a range such as '{from: 5, to: 10}'")
	}
	index, p, err := whereColumn(kind, at.scalar(strings.TrimSpace(name)))
	if err != nil {
		return err
	}
	value, err := parseFlagValue(text, &p, at)
	if err != nil {
		return err
	}
	a, err := readAxis(&p, index, value)
	if err != nil && index != cellColumn && p.Unit != kind.Params[index].Unit {
		p = kind.Params[index]
		a, err = readAxis(&p, index, value)
	}
	if err != nil {
		return err
	}
	if a.size > maxWhereValues {
		return at.errorf("that is %s values, over the limit of %s", amount(a.size), amount(maxWhereValues))
	}
	err = a.expand(&p, nil)
	f.allowed[index] = append(f.allowed[index], a.values...)
	return err
}

func whereColumn(kind *experiments.Kind, name *node) (int, experiments.Param, error) {
	if fold(name.text) == "cell" {
		return cellColumn, experiments.Param{Name: "cell", Type: experiments.Int}, nil
	}
	if i := findColumn(kind, name.text); i >= 0 {
		p := kind.Params[i]
		p.Name, p.Unit = p.Column(), ""
		return i, p, nil
	}
	names := paramNames(kind)
	if i := find(names, name.text); i >= 0 {
		return i, kind.Params[i], nil
	}
	if kind.ResultIndex(name.text) >= 0 || fold(name.text) == "seed" {
		return 0, experiments.Param{}, name.errorf("--where picks cells by their parameters, and %s is not one; choose from %s", name.text, strings.Join(names, ", "))
	}
	return 0, experiments.Param{}, name.errorf("%s has no parameter %s%s", kind.Name, quote(name.text), Suggest(name.text, names))
}

// Matches reports whether the filter lets the cell through.
func (f Filter) Matches(cell *experiments.Cell) bool {
	for index, values := range f.allowed {
		if !slices.ContainsFunc(values, func(value any) bool { return matches(cell, index, value) }) {
			return false
		}
	}
	return true
}

func matches(cell *experiments.Cell, index int, value any) bool {
	if index == cellColumn {
		return value == cell.ID
	}
	p := &cell.Kind.Params[index]
	switch {
	case value == nil:
		return cell.Values[index] == nil
	case p.Type == experiments.File:
		file, path := cell.File(p.Name), filepath.Clean(value.(string))
		return file != nil && (filepath.Clean(file.Path) == path || filepath.Base(file.Path) == path)
	}
	return cell.Matches(p.Name, value)
}
