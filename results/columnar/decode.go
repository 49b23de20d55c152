package columnar

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/neurosweep/neurosweep/experiments"
)

// Decoder reads row groups of runs or records. It skips the parameters'
// columns, because a row's cell holds the same values.
type Decoder struct {
	Layout *Layout
	// Cell gives the cell with an ID, or nil to leave its rows out of the spans.
	Cell func(id int64) *experiments.Cell

	file       []byte
	chunk      Chunk
	ids, seeds []int64
	levels     []int16
	texts      []parquet.ByteArray
	lists      [][][]int64 // for each list column, the rest of the group
}

// Decode yields the rows of an encoded group. The chunk is reused.
func (d *Decoder) Decode(data []byte, group Group, yield func(*Chunk) error) error {
	d.file = append(append(d.file[:0], Magic...), data...) // offset 0 would mean no dictionary
	readers, err := d.open(group)
	if err != nil {
		return err
	}
	for left := int(group.Rows); left > 0; left -= stepRows {
		if err := d.read(readers, min(left, stepRows)); err != nil {
			return err
		}
		if err := yield(&d.chunk); err != nil {
			return err
		}
	}
	return nil
}

// open gives readers of cell, seed, and the columns after the parameters.
func (d *Decoder) open(group Group) (readers []file.ColumnChunkReader, err error) {
	if want := d.Layout.parquetSchema().NumColumns(); len(group.Columns) != want {
		return nil, fmt.Errorf("a row group has %d columns, not %d", len(group.Columns), want)
	}
	description, err := d.Layout.describe([]Group{group}, nil)
	if err != nil {
		return nil, err
	}
	whole, err := file.NewParquetReader(bytes.NewReader(d.file), file.WithMetadata(description))
	if err != nil {
		return nil, err
	}
	rows := whole.RowGroup(0)
	d.lists = make([][][]int64, len(d.Layout.Columns))
	for i := range group.Columns {
		own := i - 2 - len(d.Layout.Params)
		if i >= 2 && own < 0 {
			continue
		}
		reader, err := rows.Column(i)
		if err == nil && reader.Descriptor().MaxRepetitionLevel() > 0 {
			d.lists[own], err = readLists(reader, int(group.Columns[i].Values))
		}
		if err != nil {
			return nil, err
		}
		readers = append(readers, reader)
	}
	return readers, nil
}

func (d *Decoder) read(readers []file.ColumnChunkReader, n int) error {
	c := &d.chunk
	c.Reset(d.Layout)
	c.Rows, d.levels = n, resized(d.levels, n)
	_, idErr := readPadded(readers[0], &d.ids, d.levels, 0)
	_, seedErr := readPadded(readers[1], &d.seeds, d.levels, 0)
	if err := cmp.Or(idErr, seedErr); err != nil {
		return err
	}
	d.findSpans()
	for i := range c.Columns {
		if err := d.readColumn(readers[2+i], i); err != nil {
			return err
		}
	}
	if d.Layout.Rows != Runs {
		return nil
	}
	d.texts = resized(d.texts, n)
	messages, err := readPresent(readers[len(readers)-1], d.texts, d.levels)
	for row := 0; len(messages) > 0; row++ {
		if d.levels[row] == 1 {
			c.fail(row, string(messages[0]))
			messages = messages[1:]
		}
	}
	return err
}

func (d *Decoder) findSpans() {
	step := int64(oneIf(d.Layout.Rows == Runs))
	for start, end := 0, 0; start < len(d.ids); start = end {
		for end++; end < len(d.ids) && d.ids[end] == d.ids[start] && d.seeds[end] == d.seeds[end-1]+step; {
			end++
		}
		if cell := d.Cell(d.ids[start]); cell != nil {
			d.chunk.Spans = append(d.chunk.Spans, experiments.Span{Cell: cell, Seed: d.seeds[start], Count: end - start, Row: start})
		}
	}
}

func (d *Decoder) readColumn(reader file.ColumnChunkReader, i int) (err error) {
	column, nulls := &d.chunk.Columns[i], false
	switch column.Type {
	case experiments.Int:
		_, err = readPadded(reader, &column.Ints, d.levels, experiments.NullInt)
	case experiments.Float:
		_, err = readPadded(reader, &column.Floats, d.levels, math.NaN())
	case experiments.IntList:
		column.IntLists, d.lists[i] = append(column.IntLists, d.lists[i][:d.chunk.Rows]...), d.lists[i][d.chunk.Rows:]
	case experiments.Bool:
		nulls, err = readPadded(reader, &column.Bools, d.levels, false)
	default:
		nulls, err = readPadded(reader, &d.texts, d.levels, nil)
		for _, text := range d.texts {
			column.Texts = append(column.Texts, string(text))
		}
	}
	if nulls {
		mask := make([]bool, len(d.levels))
		for row, level := range d.levels {
			mask[row] = level == 0
		}
		d.chunk.setMask(i, mask)
	}
	return err
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

type batchReader[T any] interface {
	ReadBatch(n int64, values []T, definition, repetition []int16) (int64, int, error)
}

// readPresent fills levels, and gives the values that are not null.
func readPresent[T any](reader file.ColumnChunkReader, values []T, levels []int16) ([]T, error) {
	rows, present, err := reader.(batchReader[T]).ReadBatch(int64(len(levels)), values, levels, nil)
	if err == nil && rows < int64(len(levels)) {
		err = cmp.Or(reader.Err(), io.ErrUnexpectedEOF)
	}
	return values[:present], err
}

// readPadded reads a value for each level, and reports whether any is null.
func readPadded[T any](reader file.ColumnChunkReader, into *[]T, levels []int16, null T) (nulls bool, err error) {
	values := resized(*into, len(levels))
	*into = values
	present, err := readPresent(reader, values, levels)
	if err != nil {
		return false, err
	}
	for row, n := len(values)-1, len(present); row >= n; row-- {
		if levels[row] == 0 {
			values[row] = null
		} else {
			n--
			values[row] = values[n]
		}
	}
	return len(present) < len(values), nil
}

func readLists(reader file.ColumnChunkReader, levels int) (lists [][]int64, err error) {
	values, definition, repetition := make([]int64, levels), make([]int16, levels), make([]int16, levels)
	if _, _, err := reader.(batchReader[int64]).ReadBatch(int64(levels), values, definition, repetition); err != nil {
		return nil, err
	}
	for start, end := 0, 0; start < levels; start = end {
		for end++; end < levels && repetition[end] == 1; {
			end++
		}
		switch definition[start] {
		case nullList:
			lists = append(lists, nil)
		case emptyList:
			lists = append(lists, []int64{})
		case listElement:
			n := end - start
			lists, values = append(lists, values[:n:n]), values[n:]
		}
	}
	return lists, nil
}
