package overview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/neurosweep/neurosweep/experiments"
)

// Role is what a column of a table is for.
type Role uint8

// Keys name a row. Interval and Theory belong to the Data column before them.
const (
	Data Role = iota
	Key
	Interval
	Theory
	Warning
)

// Column is a column of text.
type Column struct {
	Title string
	Role  Role
	Cells []string
}

// IsNumeric reports whether the column belongs at the right margin.
func (c Column) IsNumeric() bool {
	return c.Role != Interval && !slices.ContainsFunc(c.Cells, func(cell string) bool {
		number, _, _ := strings.Cut(strings.TrimLeft(cell, "≥≤<>~± "), " ")
		_, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSuffix(number, "%"), ",", ""), 64)
		return err != nil && number != Missing && number != ""
	})
}

// Table is text to be laid out. All its columns have the same length.
type Table struct {
	Columns []Column
	// Notes explain marks and omissions.
	Notes []string
}

// NewTable turns rows into columns, of which the first is the key.
func NewTable(header []string, rows [][]string) Table {
	var table Table
	width := len(header)
	for _, row := range rows {
		width = max(width, len(row))
	}
	for c := range width {
		column := Column{Cells: make([]string, len(rows))}
		if c < len(header) {
			column.Title = header[c]
		}
		if c == 0 {
			column.Role = Key
		}
		for r, row := range rows {
			if c < len(row) {
				column.Cells[r] = row[c]
			}
		}
		table.Columns = append(table.Columns, column)
	}
	return table
}

// FindingTable lays out a finding, in at most maxRows rows.
func FindingTable(finding experiments.Finding, maxRows int) Table {
	table := NewTable(finding.Header, Spread(finding.Rows, maxRows))
	for i, column := range table.Columns {
		table.Columns[i] = column.Aligned()
	}
	if len(finding.Rows) > maxRows {
		table.Notes = []string{fmt.Sprintf("%d of %s, evenly spaced.", maxRows, Count(len(finding.Rows), "row"))}
	}
	return table
}

// Len is the number of rows.
func (t Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Cells)
}

// HasTitles reports whether the table needs a row of titles.
func (t Table) HasTitles() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Title != "" })
}

// maxBriefFollowers is how many derived parameters a brief table has room for.
const maxBriefFollowers = 2

// Table has a row for each cell, or for maxRows of them. A brief table leaves
// out minor results, and derived parameters if they are many. A derived ratio,
// such as alpha in a sweep of points, is never worth a column.
func (e *Experiment) Table(maxRows int, brief bool) Table {
	t := tabulation{Experiment: e, cells: e.pickRows(maxRows)}
	t.addParams(brief)
	if slices.ContainsFunc(e.Summaries, func(s experiments.Summary) bool { return s.Runs != e.Summaries[0].Runs }) {
		t.add("runs", Data, func(i int) string { return humanize.Comma(e.Summaries[i].Runs) })
	}
	for r, result := range e.Kind.Results {
		isError := slices.ContainsFunc(e.Kind.Results, func(of experiments.Result) bool { return of.StandardError == result.Name })
		if minor := result.Minor || isError; e.HasValues(r) && (!brief || !minor) {
			t.addResult(r)
		}
	}
	t.add("status", Warning, e.status)
	if len(t.cells) < len(e.Summaries) {
		t.Notes = append(t.Notes, fmt.Sprintf("%d of %s. For all: neurosweep show %s --limit 0",
			len(t.cells), Count(len(e.Summaries), "cell"), e.Name))
	}
	return t.table()
}

// Cells numbers all the cells.
func (e *Experiment) Cells() []int {
	cells := make([]int, len(e.Summaries))
	for i := range cells {
		cells[i] = i
	}
	return cells
}

// pickRows spreads over the sweep, keeping some room for cells with failures.
func (e *Experiment) pickRows(n int) []int {
	cells := e.Cells()
	if len(cells) <= n {
		return cells
	}
	failed := slices.DeleteFunc(slices.Clone(cells), func(i int) bool { return e.Summaries[i].Failed == 0 })
	failed = Spread(failed, n/4)
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(failed, Spread(cells, n-len(failed))))))
}

func (e *Experiment) status(i int) string {
	var marks []string
	if e.IsUnfinished(i) {
		marks = append(marks, "unfinished")
	}
	if failed := e.Summaries[i].Failed; failed > 0 {
		marks = append(marks, humanize.Comma(failed)+" failed")
	}
	return strings.Join(marks, ", ")
}

// tabulation is a table in the making.
type tabulation struct {
	*Experiment
	cells   []int
	Columns []Column
	Notes   []string
}

func (t *tabulation) table() Table { return Table{t.Columns, t.Notes} }

// add appends a column, unless it is blank.
func (t *tabulation) add(title string, role Role, text func(cell int) string) {
	column := Column{Title: title, Role: role}
	for _, i := range t.cells {
		column.Cells = append(column.Cells, text(i))
	}
	if strings.Join(column.Cells, "") != "" {
		t.Columns = append(t.Columns, column.Aligned())
	}
}

// Aligned pads bare numbers on the right, so that their decimal points line up.
func (c Column) Aligned() Column {
	if !c.IsNumeric() || slices.ContainsFunc(c.Cells, func(cell string) bool { return strings.Contains(cell, " ") }) {
		return c
	}
	tail := func(cell string) int {
		if point := strings.IndexAny(cell, ".e"); point >= 0 {
			return len(cell) - point
		}
		return 0
	}
	longest := 0
	for _, cell := range c.Cells {
		longest = max(longest, tail(cell))
	}
	c.Cells = slices.Clone(c.Cells)
	for i, cell := range c.Cells {
		c.Cells[i] += strings.Repeat(" ", longest-tail(cell))
	}
	return c
}

func (t *tabulation) addParams(brief bool) {
	var followers []*Factor
	for _, f := range t.Factors() {
		switch isRatio := f.Type == experiments.Float && f.Unit == ""; {
		case !f.Follows:
			t.addParam(f, Key)
		case !isRatio:
			followers = append(followers, f)
		}
	}
	if !brief || len(followers) <= maxBriefFollowers {
		for _, f := range followers {
			t.addParam(f, Data)
		}
	}
}

// addParam writes the values in full if rounding would make two look alike.
func (t *tabulation) addParam(f *Factor, role Role) {
	levels, alike := map[string]int{}, false
	for _, i := range t.cells {
		text := Value(f.Levels[f.Level[i]])
		if level, seen := levels[text]; seen && level != f.Level[i] {
			alike = true
		}
		levels[text] = f.Level[i]
	}
	t.add(f.Column(), role, func(i int) string {
		if x, isFloat := f.Levels[f.Level[i]].(float64); isFloat && alike {
			return strconv.FormatFloat(x, 'g', -1, 64)
		}
		return Value(f.Levels[f.Level[i]])
	})
}
