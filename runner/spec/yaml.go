package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// parseYAML reads a file's one document.
func parseYAML(file string, text []byte) (*node, error) {
	start := place{file, 1, 1}
	if len(text) > MaxFileBytes {
		return nil, start.errorf("the file is over the limit of %d MiB; write long lists as ranges", MaxFileBytes>>20)
	}
	if roughValues(text) > MaxValues {
		return nil, tooManyValues(start)
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(MaxDepth))))
	if err != nil {
		return nil, start.errorf("%w", err)
	}
	root := &node{place: start}
	c := converter{file: file, anchors: map[*yaml.Node]anchor{}}
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(file, text, err)
		}
		next, err := c.convert(document.Content[0])
		switch {
		case err != nil:
			return nil, err
		case root.absent():
			root = next
		case !next.absent():
			return nil, next.errorf("a second YAML document starts here; remove the `---` and keep every experiment under one `experiments:`")
		}
	}
}

// roughValues counts values by their punctuation, so that a huge file is
// refused before the library builds its tree.
func roughValues(text []byte) int {
	count := func(marks ...string) (n int) {
		for _, mark := range marks {
			n += bytes.Count(text, []byte(mark))
		}
		return n
	}
	return max(count(",", "[", "{"), 2*count(":", "?")) + count("- ", "-\n", "-\r")
}

func tooManyValues(at place) error {
	return at.errorf("the file holds more than the limit of %s values, counting each use of an alias; write long lists as ranges", amount(MaxValues))
}

func syntaxError(file string, text []byte, err error) error {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		return place{file, 1, 1}.errorf("not valid YAML: %w", err)
	}
	if load.Stage == yaml.ReaderStage {
		before := text[:min(load.Mark.Index, len(text))]
		at := place{file, 1 + bytes.Count(before, []byte("\n")), len(before) - bytes.LastIndexByte(before, '\n')}
		return at.errorf("not valid text (%s); save the file as UTF-8", load.Message)
	}
	at, message := place{file, max(load.Mark.Line, 1), max(load.Mark.Column, 1)}, load.Message
	if load.ContextMsg != "" && load.ContextMark.Line > 0 {
		message += fmt.Sprintf(" %s from line %d", load.ContextMsg, load.ContextMark.Line)
	}
	return at.errorf("not valid YAML: %s; %s", message, syntaxFix(lineOf(text, at.line-1), lineOf(text, at.line), message))
}

func lineOf(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return string(line)
		}
	}
	return ""
}

func syntaxFix(previous, line, message string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(message, "max depth"):
		return "nest less deeply"
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	case strings.Contains(line, "\u00a0") || strings.Contains(previous, "\u00a0"):
		return "replace the no-break spaces, as pasted from a web page, with plain ones"
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines"
	case strings.Contains(message, "anchor"):
		return "define &name before *name uses it"
	case strings.Contains(message, "escape") || strings.Contains(message, "hexadecimal"):
		return "put text with backslashes in 'single quotes'"
	case strings.Contains(message, "flow") || strings.Contains(message, "quoted"):
		return "close each bracket and quote, and put commas between values"
	}
	return "check the indentation, and that each key ends in a colon and a space"
}

// converter resolves aliases and merge keys, and makes the checks that the
// library skips when it loads into a yaml.Node.
type converter struct {
	file    string
	values  int
	anchors map[*yaml.Node]anchor
}

type anchor struct {
	node   *node
	values int
}

func (c *converter) convert(y *yaml.Node) (*node, error) {
	at := place{c.file, y.Line, y.Column}
	if y.Kind == yaml.AliasNode {
		target, complete := c.anchors[y.Alias]
		if !complete {
			return nil, at.errorf("the alias %s is inside its own anchor; move it out", quote("*"+y.Value))
		}
		return target.node, c.count(target.values, at)
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") {
		return nil, at.errorf("the tag %s means nothing here; remove it", quote(y.Tag))
	}
	before := c.values
	n := &node{place: at, text: strings.TrimSpace(y.Value)}
	err := c.count(1, at)
	switch {
	case err != nil:
	case y.Kind == yaml.SequenceNode:
		err = c.fillList(n, y.Content)
	case y.Kind == yaml.MappingNode:
		err = c.fillMapping(n, y.Content)
	case y.ShortTag() != "!!null":
		n.shape = scalar
	}
	if y.Anchor != "" {
		n.anchored = true
		c.anchors[y] = anchor{n, c.values - before}
	}
	return n, err
}

func (c *converter) count(values int, at place) error {
	if c.values += values; c.values > MaxValues {
		return tooManyValues(at)
	}
	return nil
}

func (c *converter) fillList(n *node, content []*yaml.Node) (err error) {
	n.shape, n.items = list, make([]*node, len(content))
	for i, item := range content {
		if n.items[i], err = c.convert(item); err != nil {
			return err
		}
	}
	n.anchored = !slices.ContainsFunc(content, func(item *yaml.Node) bool { return item.Anchor == "" })
	return nil
}

func (c *converter) fillMapping(n *node, content []*yaml.Node) error {
	n.shape, n.anchored = mapping, len(content) > 0
	n.fields = make([]field, 0, len(content)/2)
	var merged *node
	seen := map[string]*node{}
	for pair := range slices.Chunk(content, 2) {
		key, err := c.convert(pair[0])
		if err != nil {
			return err
		}
		if key.shape > scalar {
			return key.errorf("a key must be a name, not %s", key.describe())
		}
		if strings.HasPrefix(pair[0].Value, "\u00a0") {
			return key.errorf("this line is indented with no-break spaces, as pasted from a web page; use plain spaces")
		}
		if first := seen[key.text]; first != nil {
			return givenTwice(first, key)
		}
		seen[key.text] = key
		value, err := c.convert(pair[1])
		if err != nil {
			return err
		}
		n.anchored = n.anchored && pair[1].Anchor != ""
		if key.text == "<<" {
			merged = value
		} else {
			n.fields = append(n.fields, field{key, value})
		}
	}
	if merged == nil {
		return nil
	}
	return n.merge(merged)
}

// merge applies `<<`: a mapping's own keys win, then those of earlier sources.
func (n *node) merge(merged *node) error {
	sources := []*node{merged}
	if merged.shape == list {
		sources = merged.items
	}
	own := n.fields
	n.fields = nil
	taken := map[string]bool{}
	for _, f := range own {
		taken[fold(f.key.text)] = true
	}
	for _, source := range sources {
		if source.shape != mapping {
			return source.errorf("`<<` merges mappings, as in `<<: *name`, and this is %s", source.describe())
		}
		for _, f := range source.fields {
			if !taken[fold(f.key.text)] {
				n.fields = append(n.fields, f)
			}
		}
		for _, f := range source.fields {
			taken[fold(f.key.text)] = true
		}
	}
	n.fields = append(n.fields, own...)
	return nil
}

// YAML is an experiment file that holds this experiment alone, with overrides
// applied and aliases written out.
func (e *Experiment) YAML() string {
	one := &node{shape: mapping, fields: []field{e.source}}
	root := (*node)(nil).with("experiments", one)
	text, _ := yaml.Dump(root.toYAML(0), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false)) // any tree of text can be written
	return string(text)
}

func (n *node) toYAML(depth int) *yaml.Node {
	const valueDepth = 4 // experiments, NAME, params, a parameter's value
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
	switch n.shape {
	case null:
		y.Value = "null"
	case scalar:
		if y.ShortTag() == "!!null" {
			y.Style = yaml.SingleQuotedStyle
		}
	case list:
		y.Kind = yaml.SequenceNode
		for _, item := range n.items {
			y.Content = append(y.Content, item.toYAML(depth+1))
		}
	case mapping:
		y.Kind = yaml.MappingNode
		for _, f := range n.fields {
			y.Content = append(y.Content, f.key.scalar(f.key.text).toYAML(depth+1), f.value.toYAML(depth+1))
		}
	}
	if n.shape > scalar && depth >= valueDepth {
		y.Style = yaml.FlowStyle
	}
	return y
}
