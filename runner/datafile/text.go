package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/neurosweep/neurosweep/experiments"
)

func parseText(content []byte) (*experiments.DataFile, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it is neither text nor Parquet; unpack it, or save it as CSV in UTF-8")
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	l, err := findLayout(text)
	if err != nil {
		return nil, err
	}
	if l.firstLine < 0 {
		return &experiments.DataFile{}, nil
	}
	// A row takes a line, and at least a byte for each cell.
	most := min(bytes.Count(text, []byte("\n"))+1, len(text)/l.width+1)
	if (most-sampleRows)*l.width > MaxValues {
		return nil, fmt.Errorf("about %d rows of %d columns are over the limit of %d values", most, l.width, MaxValues)
	}
	t := &table{layout: l, hasText: make([]bool, l.width)}
	for again := true; again && err == nil; {
		again, err = t.scan(text, most)
	}
	if err != nil {
		return nil, err
	}
	t.dropUnnamedColumns()
	return &experiments.DataFile{Columns: t.columns, Lines: t.lines}, checkMarks(t.point, t.comma, l.separator)
}

// table collects the rows of a text file.
type table struct {
	*layout
	columns      []experiments.DataColumn
	lines        []int
	hasText      []bool
	point, comma markUse
}

// scan reads every row. Only columns that hold text keep their cells as text,
// so it asks for another scan if one turns out to do so below its first row.
func (t *table) scan(text []byte, capacity int) (again bool, err error) {
	t.columns, t.lines = make([]experiments.DataColumn, t.width), make([]int, 0, capacity)
	for j := range t.columns {
		t.columns[j] = experiments.DataColumn{Name: row{cells: t.header}.cell(j), Numbers: make([]float64, 0, capacity)}
	}
	reader := newRows(text, t.separator)
	for r, ok := reader.next(); ok; r, ok = reader.next() {
		if r.line < t.firstLine || isComment(r) {
			continue
		}
		if err := t.add(r); err != nil {
			return false, err
		}
	}
	for j, column := range t.columns {
		again = again || t.hasText[j] && len(column.Texts) < len(t.lines)
	}
	return again, nil
}

// isComment wants a space after the #, unlike a spreadsheet's #N/A.
func isComment(r row) bool {
	return r.cells[0] == "#" || strings.HasPrefix(r.cells[0], "# ")
}

func (t *table) add(r row) error {
	if strings.Contains(r.cells[len(r.cells)-1], "\n") {
		return fmt.Errorf("row %d: a quote opens a cell that runs on to the next line; close or remove the quote", r.line)
	}
	if len(r.cells) > t.width {
		return fmt.Errorf("row %d has %d cells, but the table has %d columns; remove what is extra%s", r.line, len(r.cells), t.width, t.commaHint())
	}
	if missing := len(r.cells); missing < t.width {
		return fmt.Errorf("row %d, column %s is empty, as the row has only %d of the table's %d cells; fill it in or remove the row", r.line, t.columnName(missing), missing, t.width)
	}
	t.lines = append(t.lines, r.line)
	for j, cell := range r.cells {
		column := &t.columns[j]
		x := parseNumber(cell)
		column.Numbers = append(column.Numbers, x)
		if math.IsNaN(x) {
			t.hasText[j] = true
		} else {
			t.point.note('.', cell, r.line)
			t.comma.note(',', cell, r.line)
		}
		if t.hasText[j] {
			column.Texts = append(column.Texts, strings.Clone(cell))
		}
	}
	return nil
}

func (t *table) columnName(j int) string {
	if name := t.columns[j].Name; name != "" {
		return fmt.Sprintf("%d (%q)", j+1, name)
	}
	return fmt.Sprint(j + 1)
}

// dropUnnamedColumns removes a spreadsheet's margins, and the row labels that
// pandas and R write in a first column with no name.
func (t *table) dropUnnamedColumns() {
	t.columns = slices.DeleteFunc(t.columns, func(c experiments.DataColumn) bool {
		return c.Name == "" && c.Texts != nil && slices.Max(c.Texts) == ""
	})
	if t.header != nil && len(t.columns) > 2 && labelsRows(t.columns[0]) {
		t.columns = t.columns[1:]
	}
}

// labelsRows reports whether a column is unnamed, and holds distinct whole numbers or words.
func labelsRows(c experiments.DataColumn) bool {
	if c.Name != "" && c.Name != "Unnamed: 0" {
		return false
	}
	if c.Texts != nil {
		return distinct(c.Texts)
	}
	return distinct(c.Numbers) && !slices.ContainsFunc(c.Numbers, func(x float64) bool { return x < 0 || x != math.Trunc(x) })
}

func distinct[T float64 | string](values []T) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
}
