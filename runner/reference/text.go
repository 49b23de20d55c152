package reference

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/neurosweep/neurosweep/experiments"
)

const widestText = 100

// Text describes a kind for a terminal of this width, or of any if it is 0.
// Meanings are too long for a table, so each goes below its name.
func Text(kind *experiments.Kind, width int) string {
	if width == 0 || width > widestText {
		width = widestText
	}
	var text strings.Builder
	say := func(indent int, words string) {
		text.WriteString(wrap(strings.ReplaceAll(words, "`", ""), indent, width))
	}
	say(0, kind.Name+": "+kind.Title)
	for _, section := range Sections(kind) {
		text.WriteString("\n")
		say(0, section.Title+". "+section.Intro)
		for _, row := range section.Rows {
			last := len(row) - 1
			facts := row[last-1]
			if section.Header[1] == "default" {
				facts += "; default " + row[1]
			}
			say(2, fmt.Sprintf("%s (%s)", row[0], facts))
			say(6, row[last])
		}
	}
	text.WriteString("\n")
	say(0, fmt.Sprintf("For the model and its conventions: neurosweep kinds %s --markdown", kind.Name))
	return text.String()
}

func wrap(text string, indent, width int) (lines string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && runewidth.StringWidth(line+" "+word) > width {
			lines, line = lines+line+"\n", ""
		}
		if line == "" {
			line = strings.Repeat(" ", indent) + word
		} else {
			line += " " + word
		}
	}
	if line != "" {
		lines += line + "\n"
	}
	return lines
}
