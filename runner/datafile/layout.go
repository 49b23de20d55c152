package datafile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sampleRows is how many rows decide the separator and the header.
const sampleRows = 60

// row is a line's cells, trimmed, without the empty ones at its end.
type row struct {
	cells []string
	line  int
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r row) count(is func(string) bool) (n int) {
	for _, cell := range r.cells {
		if is(cell) {
			n++
		}
	}
	return n
}

func (r row) filled() int { return r.count(func(cell string) bool { return cell != "" }) }

// rows reads the lines that are not empty. The cells last until the next call.
type rows struct{ reader *csv.Reader }

func newRows(text []byte, separator rune) rows {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.LazyQuotes, reader.ReuseRecord = true, true
	reader.TrimLeadingSpace = separator != '\t' // which would swallow empty cells
	return rows{reader}
}

// next fails only at the end of the text, since quotes are read leniently.
func (r rows) next() (row, bool) {
	for {
		cells, err := r.reader.Read()
		if err != nil {
			return row{}, false
		}
		width := 0
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
				width = i + 1
			}
		}
		if width > 0 {
			line, _ := r.reader.FieldPos(0)
			return row{cells[:width], line}, true
		}
	}
}

// layout is how a text file holds its table.
type layout struct {
	separator rune
	sample    []row
	// width is the usual number of cells in a row.
	width  int
	header []string
	// firstLine is where the data starts.
	firstLine int
}

func sampleOf(text []byte, separator rune) *layout {
	l := &layout{separator: separator}
	widths := map[int]int{}
	for reader := newRows(text, separator); len(l.sample) < sampleRows; {
		r, ok := reader.next()
		if !ok {
			break
		}
		l.sample = append(l.sample, row{slices.Clone(r.cells), r.line})
	}
	for _, r := range l.body() {
		width := len(r.cells)
		if widths[width]++; widths[width] > widths[l.width] || widths[width] == widths[l.width] && width > l.width {
			l.width = width
		}
	}
	return l
}

// body is the part of the sample that lies below any titles and header.
func (l *layout) body() []row { return l.sample[len(l.sample)/2:] }

// findLayout takes the separator that makes the most cells numbers.
func findLayout(text []byte) (*layout, error) {
	var best *layout
	bestShare := -1.0
	for _, separator := range "\t;,| " {
		if separator == ' ' && best != nil {
			break
		}
		l := sampleOf(text, separator)
		numbers, cells := 0, 0
		for _, r := range l.body() {
			numbers, cells = numbers+r.count(isNumber), cells+r.filled()
		}
		if share := float64(numbers) / float64(cells); l.width > 1 && share > bestShare {
			best, bestShare = l, share
		}
	}
	if best == nil {
		best = sampleOf(text, ',')
	}
	return best, best.findHeader()
}

// findHeader skips titles, but never a row that could be faulty data: that is
// left for the kind to report.
func (l *layout) findHeader() error {
	numeric, used := make([]bool, l.width), row{cells: make([]string, l.width)}
	for _, r := range l.body() {
		for j := range numeric {
			numeric[j] = numeric[j] || isNumber(r.cell(j))
			used.cells[j] = max(used.cells[j], r.cell(j))
		}
	}
	for i, r := range l.sample {
		if holdsData(r, numeric) {
			break
		}
		if r.filled() >= max(used.filled()-1, min(2, l.width)) && r.cell(l.width-1) != "" && l.namesColumns(i, numeric) {
			return l.takeHeader(i)
		}
	}
	for i, r := range l.sample {
		switch {
		case l.countsColumns(i, numeric):
			return l.takeHeader(i)
		case strings.HasPrefix(r.cells[0], "# "), r.filled() == 1 && r.count(isNumber) == 0 && l.width > 1:
		case r.count(isNumber) == 0 && l.namesColumns(i, numeric):
			return l.takeHeader(i)
		default:
			l.firstLine = r.line
			return nil
		}
	}
	l.firstLine = -1
	return nil
}

// holdsData reports whether a row has a number in every column of numbers.
func holdsData(r row, numeric []bool) bool {
	for j, wanted := range numeric {
		if wanted && !isNumber(r.cell(j)) {
			return false
		}
	}
	return slices.Contains(numeric, true)
}

// namesColumns reports whether row i has no numbers, and no text that recurs below it.
func (l *layout) namesColumns(i int, numeric []bool) bool {
	r := l.sample[i]
	for j, cell := range r.cells {
		lower := strings.ToLower(cell)
		if isNumber(cell) || lower == "nan" || lower == "#n/a" || j < l.width && !numeric[j] && cell != "" && l.recurs(i, j) {
			return false
		}
	}
	return true
}

func (l *layout) recurs(i, column int) bool {
	return slices.ContainsFunc(l.sample[i+1:], func(r row) bool { return strings.EqualFold(r.cell(column), l.sample[i].cell(column)) })
}

// countsColumns spots the names 0, 1, 2, … that pandas gives to an array's
// columns. The last name must be one that no label below it repeats.
func (l *layout) countsColumns(i int, numeric []bool) bool {
	const enoughLabels = 10
	names, last := l.sample[i].cells, l.width-1
	if len(names) != l.width {
		return false
	}
	if names[0] == "" {
		names = names[1:]
	}
	for j, name := range names {
		if name != strconv.Itoa(j) && (j < len(names)-1 || isNumber(name)) {
			return false
		}
	}
	textOverNumbers := numeric[last] && !isNumber(l.sample[i].cells[last])
	return len(names) >= 3 && !l.recurs(i, last) && (textOverNumbers || len(l.sample)-i > enoughLabels)
}

func (l *layout) takeHeader(i int) error {
	l.header, l.firstLine = l.sample[i].cells, -1
	// NumPy writes its header as a comment.
	if name, ok := strings.CutPrefix(l.header[0], "#"); ok && name == "" && len(l.header) > l.width {
		l.header = l.header[1:]
	} else if ok && strings.HasPrefix(name, " ") {
		l.header[0] = strings.TrimSpace(name)
	}
	if i+1 == len(l.sample) {
		return nil
	}
	l.firstLine = l.sample[i+1].line
	if len(l.header) < l.width {
		return fmt.Errorf("row %d names %d columns, but the rows below it have %d cells; name every column%s",
			l.sample[i].line, len(l.header), l.width, l.commaHint())
	}
	l.width = len(l.header)
	return nil
}

func (l *layout) commaHint() string {
	if l.separator == ',' {
		return ", and write numbers with a decimal point and no thousands separators"
	}
	return ""
}
