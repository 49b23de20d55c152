package spec

import (
	"errors"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// choose applies --only.
func choose(entries []field, names, only []string) ([]field, error) {
	if len(only) == 0 {
		return entries, nil
	}
	at := place{file: "--only " + strings.Join(only, ",")}
	wanted := make([]bool, len(entries))
	for name := range strings.SplitSeq(strings.Join(only, ","), ",") {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		i, err := findExperiment(names, name, at)
		if err != nil {
			return nil, err
		}
		wanted[i] = true
	}
	var chosen []field
	for i, entry := range entries {
		if wanted[i] {
			chosen = append(chosen, entry)
		}
	}
	if chosen == nil {
		return nil, at.errorf("name one or more experiments%s", Suggest("", names))
	}
	return chosen, nil
}

func findExperiment(names []string, name string, at place) (int, error) {
	if i := find(names, name); i >= 0 {
		return i, nil
	}
	return 0, at.errorf("the file has no experiment %s%s", quote(name), Suggest(name, names))
}

// override applies each --set in turn.
func override(entries []field, names []string, options Options) error {
	for _, setting := range options.Set {
		at := place{file: "--set " + setting}
		target, text, hasValue := strings.Cut(setting, "=")
		path := strings.Split(strings.TrimSpace(target), ".")
		if !hasValue || len(path) < 2 {
			return at.errorf("write NAME.param=VALUE, as in %s.seeds=100", names[0])
		}
		i, err := findExperiment(names, path[0], at)
		if err != nil {
			return err
		}
		kind, err := kindOf(entries[i], options.Kinds)
		if err != nil {
			return err
		}
		if entries[i].value, err = set(entries[i].value, kind, path[1:], text, at); err != nil {
			return err
		}
	}
	return nil
}

// set changes a parameter or a setting of one experiment.
func set(body *node, kind *experiments.Kind, path []string, text string, at place) (*node, error) {
	if len(path) > 1 && fold(path[0]) == "params" {
		path = path[1:]
	} else if find(experimentKeys, path[0]) >= 0 {
		value, err := parseFlagValue(text, nil, at)
		if err != nil {
			return nil, err
		}
		if fold(path[0]) == "record" && len(path) > 1 && !body.get("record").absent() {
			body = body.with("record", switchedOn(body.get("record"), tableNames(kind)))
		}
		if fold(path[0]) == "seeds" && len(path) > 1 && body.get("seeds") != nil && body.get("seeds").shape == scalar {
			body = body.with("seeds", (*node)(nil).with("count", body.get("seeds")))
		}
		return body.withPath(path, value), nil
	}
	if fold(path[0]) == "seed" && kind.ParamIndex(path[0]) < 0 {
		return nil, at.errorf("write seeds=100 for how many, or 'seeds={from: 137, count: 1}' for one seed")
	}
	param, err := findParam(kind, at.scalar(path[0]))
	if err != nil {
		return nil, err
	}
	p := &kind.Params[param]
	if len(path) > 1 {
		p = nil
	}
	value, err := parseFlagValue(text, p, at)
	if err != nil {
		return nil, err
	}
	if params := body.get("params"); !params.absent() && params.shape != mapping {
		return body, nil // reading the experiment reports this
	}
	if cases := body.get("cases"); cases != nil && cases.shape == list {
		freed := &node{place: cases.place, shape: list}
		for _, item := range cases.items {
			freed.items = append(freed.items, item.without(path[0]))
		}
		body = body.with("cases", freed)
	}
	return body.withPath(append([]string{"params"}, path...), value), nil
}

func (n *node) withPath(path []string, value *node) *node {
	if len(path) > 1 {
		value = n.get(fold(path[0])).withPath(path[1:], value)
	}
	return n.with(path[0], value)
}

// parseFlagValue reads YAML. The values of a parameter need no brackets around
// them (10,20), and its free text needs no quotes.
func parseFlagValue(text string, p *experiments.Param, at place) (*node, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, at.errorf("give a value after the =")
	}
	if p != nil && !strings.ContainsAny(text[:1], `[{"'`) && text != "null" {
		if p.Type == experiments.File || p.Type == experiments.Text && len(p.Choices) == 0 {
			return at.scalar(text), nil
		}
		if strings.Contains(text, ",") {
			text = "[" + text + "]"
		}
	}
	value, err := parseYAML(at.file, []byte(text))
	if mistake, ok := errors.AsType[*Error](err); ok {
		return nil, at.errorf("%w", mistake.Err)
	}
	value.forgetLines()
	return value, nil
}

// forgetLines keeps the columns, which tell 10,000 from a list.
func (n *node) forgetLines() {
	n.line = 0
	for _, item := range n.items {
		item.forgetLines()
	}
	for _, f := range n.fields {
		f.key.forgetLines()
		f.value.forgetLines()
	}
}
