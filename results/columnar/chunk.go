package columnar

import (
	"math"
	"slices"
	"sort"

	"github.com/neurosweep/neurosweep/experiments"
)

// Chunk is some rows of a table. Its spans say which rows of the columns
// count, so a chunk is filtered by changing its spans alone.
type Chunk struct {
	Layout *Layout
	// Rows is the length of the columns.
	Rows  int
	Spans []experiments.Span
	// Columns follow Layout.Columns.
	Columns []experiments.Column
	// Missing is nil, or holds for each column nil or a mask of its null rows.
	// Only Bool and Text columns need one, and are false or empty there.
	Missing [][]bool
	// Failures maps the row of each failed run to its message.
	Failures map[int]string
}

// ChunkOf views a batch as a chunk. It blanks the results of failed runs.
func ChunkOf(layout *Layout, b *experiments.Batch) *Chunk {
	c := &Chunk{Layout: layout, Rows: b.Rows, Spans: b.Spans, Columns: b.Columns, Failures: b.Failures}
	if len(b.Failures) == 0 {
		return c
	}
	failed := make([]bool, b.Rows)
	c.Missing = slices.Repeat([][]bool{failed}, len(c.Columns))
	for row := range b.Failures {
		failed[row] = true
		for i := range c.Columns {
			blank(&c.Columns[i], row)
		}
	}
	return c
}

func blank(column *experiments.Column, row int) {
	switch column.Type {
	case experiments.Bool:
		column.Bools[row] = false
	case experiments.Int:
		column.Ints[row] = experiments.NullInt
	case experiments.Float:
		column.Floats[row] = math.NaN()
	case experiments.IntList:
		column.IntLists[row] = nil
	default:
		column.Texts[row] = ""
	}
}

// Mask is the entry of Missing for a column.
func (c *Chunk) Mask(column int) []bool {
	if c.Missing == nil {
		return nil
	}
	return c.Missing[column]
}

// Value is one value of the chunk's own columns, or nil if it is null.
func (c *Chunk) Value(column, row int) any {
	if mask := c.Mask(column); mask != nil && mask[row] {
		return nil
	}
	return c.Columns[column].Value(row)
}

// Seed is the seed of a row of the span.
func (c *Chunk) Seed(span *experiments.Span, row int) int64 {
	if c.Layout.Rows == Runs {
		return span.Seed + int64(row-span.Row)
	}
	return span.Seed
}

// Row is a row's values in the order of [Layout.Fields], nil where null.
func (c *Chunk) Row(row int) []any {
	span := &c.Spans[sort.Search(len(c.Spans), func(i int) bool { return c.Spans[i].Row > row })-1]
	values := []any{span.Cell.ID}
	if c.Layout.Rows != Cells {
		values = append(values, c.Seed(span, row))
	}
	for i := range c.Layout.Params {
		values = append(values, ParamValue(span.Cell.Values[i]))
	}
	for i := range c.Columns {
		values = append(values, c.Value(i, row))
	}
	if c.Layout.Rows == Runs {
		values = append(values, c.Failure(row))
	}
	return values
}

// Failure is a row's message, or nil if its run did not fail.
func (c *Chunk) Failure(row int) any {
	if message, failed := c.Failures[row]; failed {
		return message
	}
	return nil
}

// Reset empties the chunk, reusing its memory.
func (c *Chunk) Reset(layout *Layout) {
	if layout != c.Layout {
		c.Layout, c.Columns = layout, make([]experiments.Column, len(layout.Columns))
	}
	c.Rows, c.Spans, c.Missing, c.Failures = 0, c.Spans[:0], nil, nil
	for i := range c.Columns {
		c.Columns[i].Reset(layout.Columns[i].Type, 0)
	}
}

// Append copies the rows in another chunk's spans to the end of this one.
func (c *Chunk) Append(other *Chunk) {
	for _, span := range other.Spans {
		from, to := span.Row, span.Row+span.Count
		for i := range c.Columns {
			c.Columns[i].Append(other.Columns[i].Slice(from, to))
			c.appendMask(i, other.Mask(i), from, to)
		}
		for row := from; row < to && len(other.Failures) > 0; row++ {
			if message, failed := other.Failures[row]; failed {
				c.fail(c.Rows+row-from, message)
			}
		}
		span.Row = c.Rows
		c.Spans, c.Rows = append(c.Spans, span), c.Rows+span.Count
	}
}

func (c *Chunk) fail(row int, message string) {
	if c.Failures == nil {
		c.Failures = map[int]string{}
	}
	c.Failures[row] = message
}

func (c *Chunk) appendMask(column int, mask []bool, from, to int) {
	own := c.Mask(column)
	if own == nil && mask == nil {
		return
	}
	own = append(own, make([]bool, c.Rows+to-from-len(own))...)
	if mask != nil {
		copy(own[c.Rows:], mask[from:to])
	}
	c.setMask(column, own)
}

func (c *Chunk) setMask(column int, mask []bool) {
	if c.Missing == nil {
		c.Missing = make([][]bool, len(c.Columns))
	}
	c.Missing[column] = mask
}

// As views the chunk in a layout with the same or more columns, matched by
// name. Those that it lacks are null.
func (c *Chunk) As(layout *Layout) *Chunk {
	view := &Chunk{Layout: layout, Rows: c.Rows, Spans: c.Spans, Failures: c.Failures}
	view.Columns = make([]experiments.Column, len(layout.Columns))
	for i, field := range layout.Columns {
		if at := slices.Index(c.Layout.Columns, field); at >= 0 {
			view.Columns[i] = c.Columns[at]
			view.setMask(i, c.Mask(at))
			continue
		}
		view.Columns[i].Reset(field.Type, c.Rows)
		view.setMask(i, slices.Repeat([]bool{true}, c.Rows))
	}
	return view
}
