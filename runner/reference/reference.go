// Package reference describes kinds from their declarations, for the terminal
// and for the manual.
package reference

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

var typeNames = map[experiments.Type]string{
	experiments.Bool: "true or false", experiments.Int: "integer", experiments.Float: "number",
	experiments.Text: "text", experiments.File: "path", experiments.IntList: "list of integers",
}

// Section is a titled table about a kind. Its cells are Markdown.
type Section struct {
	Title, Intro string
	Header       []string
	Rows         [][]string
}

// Sections lists a kind's parameters, results and recorded tables.
func Sections(kind *experiments.Kind) []Section {
	params := Section{Title: "Parameters", Header: []string{"name", "default", "values", "meaning"}}
	for i := range kind.Params {
		p := &kind.Params[i]
		meaning := sentence(p.Doc)
		if p.Unit != "" {
			meaning += " Column " + code(p.Column()) + "."
		}
		params.Rows = append(params.Rows, []string{code(p.Name), defaultOf(p), valuesOf(p), meaning})
	}
	results := columns("Results", kind.Results)
	results.Intro = fmt.Sprintf("The main result, which `until` looks at, is %s.", code(kind.Results[0].Name))
	sections := []Section{params, results}
	for _, table := range kind.Tables {
		section := columns("Table "+code(table.Name), table.Columns)
		section.Intro = fmt.Sprintf("%s Record it with `record: {%s: true}`", sentence(table.Doc), table.Name)
		if table.Counted != "" {
			section.Intro += ", or give a number of " + table.Counted
		}
		section.Intro += "."
		sections = append(sections, section)
	}
	return sections
}

func columns(title string, results []experiments.Result) Section {
	section := Section{Title: title, Header: []string{"column", "type", "meaning"}}
	for _, r := range results {
		meaning := sentence(r.Doc)
		if r.Theory != nil {
			meaning += " The summary has " + code(r.Name+"_theory") + "."
		}
		section.Rows = append(section.Rows, []string{code(r.Name), typeNames[r.Type], meaning})
	}
	return section
}

func code(text string) string { return "`" + text + "`" }

func sentence(text string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	return strings.TrimSuffix(text, ".") + "."
}

func defaultOf(p *experiments.Param) string {
	if p.Default == nil || p.DefaultDoc != "" {
		return cmp.Or(p.DefaultDoc, "none")
	}
	return code(defaultValue(p))
}

func defaultValue(p *experiments.Param) string {
	value, _ := p.Accept(p.Default) // Kind.Check has seen to it
	return p.Format(value)
}

func valuesOf(p *experiments.Param) string {
	if len(p.Choices) > 0 {
		choices := code(strings.Join(p.Choices, "`, `"))
		if p.OrNumber {
			choices += " or a number"
		}
		return choices
	}
	r := p.Range
	switch {
	case r == nil && p.Unit != "":
		return "any, in " + string(p.Unit)
	case r == nil:
		return typeNames[p.Type]
	}
	var bounds string
	switch unlimited := r.Max >= math.MaxFloat64; {
	case r.OpenMin && unlimited:
		bounds = "above " + bound(r.Min)
	case r.OpenMin:
		bounds = "above " + bound(r.Min) + ", to " + bound(r.Max)
	case unlimited:
		bounds = "from " + bound(r.Min)
	default:
		bounds = bound(r.Min) + " to " + bound(r.Max)
	}
	if p.Type == experiments.Int {
		return "integer, " + bounds
	}
	return strings.TrimSpace(bounds + " " + string(p.Unit))
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

func bound(x float64) string {
	plain, short := strconv.FormatFloat(x, 'f', -1, 64), shortExponent.Replace(strconv.FormatFloat(x, 'e', -1, 64))
	if len(short)+2 < len(plain) {
		return short
	}
	return plain
}

// Starter is the kind's example, or else a file that lists its defaults.
func Starter(kind *experiments.Kind) string {
	if kind.Example != "" {
		return strings.Trim(kind.Example, "\n") + "\n"
	}
	var file strings.Builder
	fmt.Fprintf(&file, "experiments:\n  %s:\n    kind: %[1]s\n    seeds: 100\n    params:\n", kind.Name)
	for i := range kind.Params {
		p := &kind.Params[i]
		line := fmt.Sprintf("# %s:", p.Name)
		if p.Default != nil {
			line = fmt.Sprintf("%s: %s", p.Name, defaultValue(p))
		}
		fmt.Fprintln(&file, strings.TrimRight(fmt.Sprintf("      %-24s # %s", line, sentence(p.Doc)), " #"))
	}
	return file.String()
}
