package columnar

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// A row group ends at either bound, which keeps a builder near the cache.
const (
	groupRows  = 1 << 20
	groupBytes = 2 << 20
	// stepRows is how many rows are added between two looks at the bounds.
	stepRows = 1 << 14
)

// Group describes an encoded row group. Its bytes mean the same at any place
// in a file, so groups are encoded in parallel and copied without decoding.
type Group struct {
	Rows, Size int64
	// Hash is the XXH3 of the bytes.
	Hash    uint64
	Columns []ColumnChunk
	// Cells is sorted, and Seeds spans every seed in the group.
	Cells []int64
	Seeds seeds.Range
}

// PayloadSize is about the part of Size that grows with the rows.
func (g *Group) PayloadSize() (size int64) {
	const dataPage, dictionaryPage = 28, 28 // a header, levels and one value
	for _, column := range g.Columns {
		size += max(column.Size-dataPage-min(column.DictionarySize, dictionaryPage), 0)
	}
	return size
}

// ColumnChunk describes the pages of one column of a group.
type ColumnChunk struct{ Size, DictionarySize, Values, Pages, Encoding int64 }

// Builder collects rows and encodes them a row group at a time.
type Builder struct {
	layout *Layout
	emit   func(Group, []byte) error

	columns     []column // all of the following, in the order of the fields
	cell        repeatColumn
	runSeeds    seedColumn
	recordSeeds repeatColumn
	params      []repeatColumn
	results     []resultColumn
	failures    repeatColumn

	rows     int
	seeds    seeds.Range
	lastCell *experiments.Cell
	pages    pages
}

// NewBuilder makes a builder that hands each full group to emit, which must
// not keep the bytes.
func NewBuilder(layout *Layout, emit func(Group, []byte) error) *Builder {
	b := &Builder{layout: layout, emit: emit, params: make([]repeatColumn, len(layout.Params))}
	b.columns = append(b.columns, &b.cell)
	switch layout.Rows {
	case Runs:
		b.columns = append(b.columns, &b.runSeeds)
	case Records:
		b.columns = append(b.columns, &b.recordSeeds)
	}
	for i := range b.params {
		b.params[i].of = layout.Params[i].Type
		b.columns = append(b.columns, &b.params[i])
	}
	for i, field := range layout.Columns {
		b.results = append(b.results, newResultColumn(field.Type))
		b.columns = append(b.columns, b.results[i])
	}
	if layout.Rows == Runs {
		b.columns = append(b.columns, &b.failures)
	}
	return b
}

// Append adds the rows in the chunk's spans.
func (b *Builder) Append(c *Chunk) error {
	// The results of neighbouring spans are added together, as rows from ≤ i < to.
	var from, to int
	for i := range c.Spans {
		span := &c.Spans[i]
		for row, end := span.Row, span.Row+span.Count; row < end; row = to {
			if row != to || to-from >= stepRows {
				if err := b.addResults(c, from, to); err != nil {
					return err
				}
				from = row
			}
			to = min(end, from+stepRows)
			b.addKeys(span.Cell, c.Seed(span, row), to-row)
		}
	}
	return b.addResults(c, from, to)
}

func (b *Builder) addKeys(cell *experiments.Cell, seed int64, n int) {
	if cell == b.lastCell {
		b.cell.extend(n)
		for i := range b.params {
			b.params[i].extend(n)
		}
	} else {
		b.cell.repeat(cell.ID, n)
		for i := range b.params {
			b.params[i].repeat(ParamValue(cell.Values[i]), n)
		}
	}
	spanned := seeds.Range{From: seed, To: seed + 1}
	switch b.layout.Rows {
	case Runs:
		b.runSeeds.count(seed, n)
		spanned.To = seed + int64(n)
	case Records:
		b.recordSeeds.repeat(seed, n)
	}
	if b.rows > 0 {
		spanned = seeds.Range{From: min(spanned.From, b.seeds.From), To: max(spanned.To, b.seeds.To)}
	}
	b.rows, b.seeds, b.lastCell = b.rows+n, spanned, cell
}

func (b *Builder) addResults(c *Chunk, from, to int) error {
	if from == to {
		return nil
	}
	for i, result := range b.results {
		result.add(&c.Columns[i], c.Mask(i), from, to)
	}
	if len(c.Failures) == 0 {
		b.failures.repeat(nil, to-from)
	} else {
		for row := from; row < to; row++ {
			b.failures.repeat(c.Failure(row), 1)
		}
	}
	size := 0
	for _, column := range b.columns {
		size += column.size()
	}
	if b.rows >= groupRows || size >= groupBytes {
		return b.Flush()
	}
	return nil
}

// Flush emits the rows so far, if any.
func (b *Builder) Flush() error {
	if b.rows == 0 {
		return nil
	}
	defer b.Reset()
	columns, err := b.pages.encode(b.columns)
	if err != nil {
		return err
	}
	cells := make([]int64, len(b.cell.repeats))
	for i, r := range b.cell.repeats {
		cells[i] = r.value.(int64)
	}
	slices.Sort(cells)
	data := b.pages.out.Bytes()
	return b.emit(Group{Rows: int64(b.rows), Size: int64(len(data)), Hash: xxh3.Hash(data),
		Columns: columns, Cells: slices.Clone(slices.Compact(cells)), Seeds: b.seeds}, data)
}

// Reset drops the rows that have not been emitted.
func (b *Builder) Reset() {
	for _, column := range b.columns {
		column.reset()
	}
	b.rows, b.lastCell = 0, nil
}
