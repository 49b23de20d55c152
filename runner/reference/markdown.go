package reference

import (
	"fmt"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

const generated = "<!-- Generated from the declarations by `neurosweep kinds --markdown`. Do not edit. -->\n\n"

// PageName is the name of a kind's page, to which [Index] links.
func PageName(kind *experiments.Kind) string { return "kinds-" + kind.Name + ".md" }

// Index is the Markdown page that lists the kinds.
func Index(kinds []*experiments.Kind) string {
	list := Section{Header: []string{"kind", "what it runs", "main result"}}
	for _, kind := range kinds {
		link := fmt.Sprintf("[%s](%s)", code(kind.Name), PageName(kind))
		list.Rows = append(list.Rows, []string{link, kind.Title, code(kind.Results[0].Name)})
	}
	return generated + "# Kinds of experiment\n\n" +
		"Each page gives a kind's model, parameters, results and an example. Every parameter can be swept.\n" +
		"`neurosweep kinds KIND` prints the same tables, and `neurosweep init KIND` writes the example.\n\n" + list.table()
}

// Page is a kind's Markdown page.
func Page(kind *experiments.Kind) string {
	var page strings.Builder
	fmt.Fprintf(&page, "%s# %s: %s\n", generated, code(kind.Name), kind.Title)
	if doc := strings.TrimSpace(kind.Doc); doc != "" {
		fmt.Fprintf(&page, "\n%s\n", doc)
	}
	for _, section := range Sections(kind) {
		fmt.Fprintf(&page, "\n## %s\n\n", section.Title)
		if section.Intro != "" {
			fmt.Fprintf(&page, "%s\n\n", section.Intro)
		}
		page.WriteString(section.table())
	}
	fmt.Fprintf(&page, "\n## Example\n\n`neurosweep init %s` writes this file.\n\n```yaml\n%s```\n", kind.Name, Starter(kind))
	return page.String()
}

func (s Section) table() string {
	line := func(cells []string) (text string) {
		for _, cell := range cells {
			text += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
		}
		return text + "|\n"
	}
	var table strings.Builder
	table.WriteString(line(s.Header) + strings.Repeat("|---", len(s.Header)) + "|\n")
	for _, row := range s.Rows {
		table.WriteString(line(row))
	}
	return table.String()
}
