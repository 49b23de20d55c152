package store

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/internal/wire"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// formatVersion rises when an earlier build could misread a file.
const formatVersion = 1

// A file's index lies between its last row group and its Parquet footer, where
// other readers do not look. It is three sections and a trailer.
const (
	headerSection = iota
	piecesSection
	groupsSection
	sections

	// The trailer has each section's length and hash, the footer's hash, and the mark.
	trailerMark = "NEUROSWP"
	trailerSize = 16*sections + 8 + len(trailerMark)
)

type header struct {
	Format int             `json:"format"`
	Kind   json.RawMessage `json:"kind"`
	Data   []dataRef       `json:"data,omitempty"`
	// Builds names the programs and CPUs that computed the runs.
	Builds []string    `json:"builds,omitempty"`
	Plan   *planHeader `json:"plan,omitempty"`
}

// storedPiece says that a file holds an extent of a cell.
type storedPiece struct {
	cell int64
	extent
	// values is the cell's parameters. totals is empty in a recorded table.
	values, totals []byte
}

func (p *storedPiece) write(w *wire.Writer) {
	w.Int(p.cell)
	w.Bytes(p.values)
	w.Len(len(p.seeds))
	var last int64
	for _, r := range p.seeds {
		w.Int(r.From - last)
		w.Int(r.Len())
		last = r.To
	}
	w.Int(p.counts.From)
	w.Int(p.counts.To % whole.To) // no limit is written as 0
	w.Bytes(p.totals)
}

func (p *storedPiece) read(r *wire.Reader) {
	p.cell, p.values, p.seeds = r.Int(), r.Bytes(), p.seeds[:0]
	var last int64
	for range r.Len() {
		from := last + r.Int()
		last = from + r.Int()
		p.seeds = append(p.seeds, seeds.Range{From: from, To: last})
	}
	if p.counts = (seeds.Range{From: r.Int(), To: r.Int()}); p.counts.To == 0 {
		p.counts.To = whole.To
	}
	p.totals = r.Bytes()
}

// groupFields visits the numbers that describe a group, in their stored order.
// length gives the length that a list is to have.
func groupFields(g *columnar.Group, number func(...*int64), length func(int) int) {
	hash := int64(g.Hash)
	number(&g.Rows, &g.Size, &hash, &g.Seeds.From, &g.Seeds.To)
	g.Hash = uint64(hash)
	g.Columns = append(g.Columns, make([]columnar.ColumnChunk, length(len(g.Columns))-len(g.Columns))...)
	for i := range g.Columns {
		c := &g.Columns[i]
		number(&c.Size, &c.DictionarySize, &c.Values, &c.Pages, &c.Encoding)
	}
	g.Cells = append(g.Cells, make([]int64, length(len(g.Cells))-len(g.Cells))...)
	for i := range g.Cells {
		number(&g.Cells[i])
	}
}

func writeGroups(groups []columnar.Group) (w wire.Writer) {
	number := func(values ...*int64) {
		for _, v := range values {
			w.Int(*v)
		}
	}
	for _, group := range groups {
		groupFields(&group, number, func(n int) int { w.Len(n); return n })
	}
	return w
}

func readGroups(data []byte) (groups []columnar.Group, err error) {
	r := wire.Reader{Data: data}
	number := func(values ...*int64) {
		for _, v := range values {
			*v = r.Int()
		}
	}
	for len(r.Data) > 0 {
		var group columnar.Group
		groupFields(&group, number, func(int) int { return r.Len() })
		groups = append(groups, group)
	}
	return groups, r.Err
}

// noRows is the layout of files that are only an index.
var noRows = &columnar.Layout{Rows: columnar.Cells}

// ending is everything that follows a file's row groups.
func ending(layout *columnar.Layout, h header, pieces []byte, groups []columnar.Group) ([]byte, error) {
	h.Format = cmp.Or(h.Format, formatVersion)
	labels := []string{"neurosweep.format", strconv.Itoa(h.Format)}
	if len(h.Builds) > 0 {
		labels = append(labels, "neurosweep.builds", string(mustMarshal(h.Builds)))
	}
	footer, err := layout.Footer(groups, labels...)
	if err != nil {
		return nil, err
	}
	described, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	var index, trailer []byte
	for _, section := range [sections][]byte{described, pieces, writeGroups(groups)} {
		index = append(index, section...)
		trailer = binary.LittleEndian.AppendUint64(trailer, uint64(len(section)))
		trailer = binary.LittleEndian.AppendUint64(trailer, xxh3.Hash(section))
	}
	trailer = append(binary.LittleEndian.AppendUint64(trailer, xxh3.Hash(footer)), trailerMark...)
	return append(append(index, trailer...), footer...), nil
}
