package spec

import (
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

type shape uint8

const (
	null shape = iota
	scalar
	list
	mapping
)

// node is a value from a file, a flag or Go. Scalars stay text until the
// declaration that they meet says how to read them, so YAML's own guesses
// (010 is 8, 0.1 is a double) never apply. Aliases share nodes, so a node does
// not change once built.
type node struct {
	place
	shape  shape
	text   string
	items  []*node
	fields []field
	// data is a table given from Go.
	data *experiments.DataFile
	// anchored marks what is there to be referred to.
	anchored bool
}

type field struct{ key, value *node }

// absent reports whether a key was left out or given no value.
func (n *node) absent() bool { return n == nil || n.shape == null }

func (n *node) describe() string {
	switch n.shape {
	case null:
		return "empty"
	case list:
		return "a list"
	case mapping:
		return "a mapping"
	}
	return quote(n.text)
}

// get is the value of a key of a mapping, or nil.
func (n *node) get(name string) *node {
	if n == nil {
		return nil
	}
	for _, f := range n.fields {
		if fold(f.key.text) == name {
			return f.value
		}
	}
	return nil
}

// keys reads a mapping that may hold only the known keys.
func (n *node) keys(what string, known ...string) (map[string]*node, error) {
	values := make(map[string]*node, len(n.fields))
	seen := make([]*node, len(known))
	for _, f := range n.fields {
		i := find(known, f.key.text)
		if i < 0 {
			return nil, f.key.errorf("unknown key %s in %s%s", quote(f.key.text), what, hintForKey(f.key.text, known))
		}
		if seen[i] != nil {
			return nil, givenTwice(seen[i], f.key)
		}
		seen[i], values[known[i]] = f.key, f.value
	}
	return values, nil
}

func givenTwice(first, second *node) error {
	return second.errorf("%s is given twice, on line %d and on line %d; keep one", quote(second.text), first.line, second.line)
}

// without is a copy of a mapping that lacks the keys.
func (n *node) without(names ...string) *node {
	changed := *n
	changed.fields = slices.DeleteFunc(slices.Clone(n.fields), func(f field) bool { return find(names, f.key.text) >= 0 })
	return &changed
}

// with is a copy of a mapping in which the key has this value. Anything but a
// mapping counts as an empty one.
func (n *node) with(name string, value *node) *node {
	changed := &node{place: value.place, shape: mapping}
	if n != nil && n.shape == mapping {
		changed.place, changed.fields = n.place, slices.Clone(n.fields)
	}
	for i, f := range changed.fields {
		if fold(f.key.text) == fold(name) {
			changed.fields[i].value = value
			return changed
		}
	}
	changed.fields = append(changed.fields, field{value.scalar(name), value})
	return changed
}

func (p place) scalar(text string) *node { return &node{place: p, shape: scalar, text: text} }
