package spec

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/datafile"
)

// ParseValue reads one value of a parameter as an experiment file spells it.
// A data file's value is its path.
func ParseValue(p *experiments.Param, text string) (any, error) {
	return place{file: p.Name + "=" + text}.scalar(strings.TrimSpace(text)).value(p)
}

// value reads a scalar as the parameter's type. Null stands for the default.
func (n *node) value(p *experiments.Param) (any, error) {
	if n.shape == null && n.text != "" {
		return nil, nil
	}
	if n.text == "" {
		return nil, n.errorf("%s has no value; give one, or remove it to take the default", p.Name)
	}
	switch p.Type {
	case experiments.Bool:
		if value, ok := n.truth(); ok {
			return value, nil
		}
		return nil, n.errorf("%s must be true or false, not %s", p.Name, n.describe())
	case experiments.Int, experiments.Float:
		x, err := n.quantity(p)
		if err != nil {
			return nil, err
		}
		if p.Type == experiments.Int {
			return n.accept(p, x.Num().Int64())
		}
		f, _ := x.Float64()
		return n.accept(p, f)
	case experiments.File:
		return n.text, nil
	}
	text := n.text
	if p.OrNumber && otherBase.MatchString(text) {
		if number, err := strconv.ParseUint(text, 0, 64); err == nil {
			text = strconv.FormatUint(number, 10)
		}
	}
	return n.accept(p, text)
}

var otherBase = regexp.MustCompile(`^0[xXbB]`)

func (n *node) accept(p *experiments.Param, value any) (any, error) {
	accepted, err := p.Accept(value)
	if err == nil {
		return accepted, nil
	}
	if nearest(n.text, p.Choices) != "" {
		return nil, n.errorf("%w%s", err, Suggest(n.text, p.Choices))
	}
	return nil, n.errorf("%w", err)
}

// axis is the values that one parameter takes in a grid.
type axis struct {
	param int
	parts []part
	size  float64
	// values and places are filled by expand, once for all the cases.
	values []any
	places []*node
}

// part is one value, or a range that is not yet written out.
type part struct {
	node  *node
	value any
	span  *span
}

// readAxis reads a value, a range, or a list of either.
func readAxis(p *experiments.Param, param int, n *node) (*axis, error) {
	items := []*node{n}
	if n.shape == list {
		if items = n.items; len(items) == 0 {
			return nil, n.errorf("%s is an empty list, which leaves nothing to run; give a value, or remove it to take the default", p.Name)
		}
	}
	a := &axis{param: param, parts: make([]part, len(items))}
	for i, item := range items {
		next, size := part{node: item}, 1.0
		var err error
		switch {
		case item.shape == list:
			err = item.errorf("%s has a list inside its list; write one list, or pair values with `cases`", p.Name)
		case i > 0 && splitAtThousands(items[i-1], item):
			err = items[i-1].errorf("%s,%s reads as two values of %s; write it with no comma, or put a space after the comma", items[i-1].text, item.text, p.Name)
		case item.shape == mapping:
			if next.span, err = readSpan(p, item); err == nil {
				size = next.span.count
				_, err = item.accept(p, next.span.values()(int64(size)-1)) // not after a million cells
			}
		default:
			next.value, err = item.value(p)
		}
		if err != nil {
			return nil, err
		}
		if a.parts[i], a.size = next, a.size+size; a.size > MaxCells {
			return nil, item.errorf("%s has more values than the limit of %s cells; use fewer", p.Name, amount(MaxCells))
		}
	}
	return a, nil
}

var zeroLedGroup = regexp.MustCompile(`^0[0-9]+\b`)

// splitAtThousands spots [10,000] and [0,05], which YAML reads as two values.
func splitAtThousands(before, n *node) bool {
	return n.line == before.line && n.column == before.column+len(before.text)+1 &&
		zeroLedGroup.MatchString(n.text) && strings.Trim(before.text, "-0123456789") == ""
}

// expand writes out the ranges and, given files, loads data.
func (a *axis) expand(p *experiments.Param, files *dataFiles) error {
	if a.values != nil {
		return nil
	}
	a.values, a.places = make([]any, 0, int(a.size)), make([]*node, 0, int(a.size))
	for _, part := range a.parts {
		switch {
		case part.span != nil:
			value := part.span.values()
			for i := range int64(part.span.count) {
				a.values = append(a.values, value(i))
			}
		case p.Type == experiments.File && part.value != nil && files != nil:
			file, err := files.load(part.node)
			if err != nil {
				return part.node.errorf("%s: %w", p.Name, err)
			}
			a.values = append(a.values, file)
		default:
			a.values = append(a.values, part.value)
		}
		for len(a.places) < len(a.values) {
			a.places = append(a.places, part.node)
		}
	}
	return nil
}

// dataFiles loads each data file once.
type dataFiles struct {
	dir    string
	loaded map[string]*experiments.DataFile
}

func (d *dataFiles) load(n *node) (*experiments.DataFile, error) {
	if n.data != nil {
		return n.data, nil
	}
	if file := d.loaded[n.text]; file != nil {
		return file, nil
	}
	file, err := datafile.Load(DataPath(d.dir, n.text))
	if err != nil {
		return nil, err
	}
	if d.loaded == nil {
		d.loaded = map[string]*experiments.DataFile{}
	}
	file.Path, d.loaded[n.text] = n.text, file
	return file, nil
}

// DataPath is where a data file lies, given the experiment file's folder and
// the path written in it.
func DataPath(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) || dir == "" || dir == "." {
		return path
	}
	// filepath.Join would cancel a leading .. against a folder that is a link.
	return dir + string(filepath.Separator) + path
}
