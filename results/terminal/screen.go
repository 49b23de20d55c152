// Package terminal prints summaries and tables. On a terminal they fit its
// width and have colour, unless NO_COLOR is set; in a pipe they are plain and
// each row is one line.
package terminal

import (
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// maxRows is the length past which a summary or a finding is abridged.
const maxRows = 100

// Screen is where text goes.
type Screen struct {
	Out io.Writer
	// Width is in columns, and 0 for no limit.
	Width  int
	Colour bool
}

// New suits the screen to its output. COLUMNS overrides the width.
func New(out io.Writer) *Screen {
	screen := &Screen{Out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		screen.Width, _, _ = term.GetSize(int(file.Fd()))
		screen.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && os.Getenv("TERM") != ""
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		screen.Width = columns
	}
	return screen
}

// Clean makes control characters in users' text visible and harmless.
func Clean(text string) string { return overview.Printable(text) }

// Summary prints an experiment's main estimates and its findings, then an
// empty line.
func (s *Screen) Summary(e *overview.Experiment) error {
	p := s.page()
	p.summary(e, e.Table(maxRows, true))
	p.WriteByte('\n')
	return p.flush()
}

// FullSummary prints every result, for at most so many cells.
func (s *Screen) FullSummary(e *overview.Experiment, cells int) error {
	p := s.page()
	p.summary(e, e.Table(cells, false))
	return p.flush()
}

func (p *page) summary(e *overview.Experiment, table overview.Table) {
	totals := e.Totals()
	p.paragraph(bold, e.Name+": "+e.Kind.Name+", "+totals.Size())
	p.paragraph(faint, overview.Changed(e.Fixed()))
	p.table(table)
	p.paragraph(yellow, strings.Join(totals.Warnings(), "; "))
	p.findings(e.Findings(), maxRows)
}

// Findings prints each finding, whole, under its title.
func (s *Screen) Findings(findings []experiments.Finding) error {
	p := s.page()
	p.findings(findings, math.MaxInt)
	return p.flush()
}

// Table prints rows under a header, which may be nil.
func (s *Screen) Table(header []string, rows [][]string) error {
	return s.Print(overview.NewTable(header, rows))
}

// Print prints a table and its notes.
func (s *Screen) Print(table overview.Table) error {
	p := s.page()
	p.table(table)
	return p.flush()
}

// Heading prints a title and, more faintly, a line of detail.
func (s *Screen) Heading(title, detail string) error {
	p := s.page()
	p.paragraph(bold, title)
	p.paragraph(faint, detail)
	return p.flush()
}

// style is a parameter of ECMA-48's Select Graphic Rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	yellow style = "33"
	cyan   style = "36"
)

// page collects text, so that it appears in one write.
type page struct {
	strings.Builder
	*Screen
	width int
}

func (s *Screen) page() *page {
	if s.Width <= 0 {
		return &page{Screen: s, width: math.MaxInt32}
	}
	return &page{Screen: s, width: s.Width}
}

func (p *page) flush() error {
	_, err := io.WriteString(p.Out, p.String())
	return err
}

func (p *page) styled(look style, text string) string {
	if !p.Colour || look == plain || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

func (p *page) paragraph(look style, text string) {
	if text == "" {
		return
	}
	for _, line := range wrap(Clean(text), p.width) {
		p.WriteString(p.styled(look, line) + "\n")
	}
}

func (p *page) findings(findings []experiments.Finding, rows int) {
	for _, finding := range findings {
		p.WriteByte('\n')
		p.paragraph(bold, finding.Title)
		p.table(overview.FindingTable(finding, rows))
	}
}

// wrap breaks text into lines, after a comma or at a space where it can.
func wrap(text string, width int) []string {
	var lines []string
	for runewidth.StringWidth(text) > max(width, 2) {
		line := runewidth.Truncate(text, max(width, 2), "")
		if comma := strings.LastIndex(text[:len(line)+1], ", "); comma > len(line)*2/3 {
			line = text[:comma+1]
		} else if space := strings.LastIndexByte(text[:len(line)+1], ' '); space > 0 {
			line = text[:space]
		}
		if line == "" {
			break
		}
		lines, text = append(lines, line), strings.TrimLeft(text[len(line):], " ")
	}
	return append(lines, text)
}
