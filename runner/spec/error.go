package spec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Error is a mistake in an experiment file, a flag or a [Definition].
type Error struct {
	// File is the file's path, or the flag as typed. Line and Column count
	// from 1, and are 0 where they do not apply.
	File         string
	Line, Column int
	Err          error
}

func (e *Error) Error() string {
	return place{e.File, e.Line, e.Column}.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

type place struct {
	file         string
	line, column int
}

func (p place) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d:%d", p.file, p.line, p.column)
}

func (p place) errorf(format string, args ...any) error {
	return &Error{File: p.file, Line: p.line, Column: p.column, Err: fmt.Errorf(format, args...)}
}

// quote makes a user's text short and harmless in a message.
func quote(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}

func amount(n float64) string {
	if n >= 1e12 {
		return strings.Replace(strconv.FormatFloat(n, 'g', 4, 64), "e+", "e", 1)
	}
	return humanize.Comma(int64(n))
}

// Suggest ends a message about an unknown name: with the known name that was
// probably meant, or else with the list of them.
func Suggest(typed string, known []string) string {
	const mostListed = 40
	if meant := nearest(typed, known); meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	if len(known) == 0 || len(known) > mostListed {
		return ""
	}
	return "; choose from " + strings.Join(known, ", ")
}

// nearest is the known name within a few slips of the typed one, or failing
// that the first of which one is a part of the other.
func nearest(typed string, known []string) string {
	if typed = fold(typed); len(typed) > maxNameLength {
		return ""
	}
	best, fewest := "", min(len(typed)/4+1, len(typed)-1, 3)+1
	for _, name := range known {
		if d := slips(typed, fold(name)); d < fewest {
			best, fewest = name, d
		}
	}
	for _, name := range known {
		folded := fold(name)
		if best == "" && min(len(typed), len(folded)) >= 3 && (strings.Contains(folded, typed) || strings.Contains(typed, folded)) {
			best = name
		}
	}
	return best
}

// slips counts the insertions, deletions, replacements and swaps of
// neighbours between two words (optimal string alignment).
func slips(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, old, row = old, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(old[j], row[j-1], old[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = old[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
