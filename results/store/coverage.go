package store

import (
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// whole is every seed, and every count.
var whole = seeds.Range{To: experiments.All}

// extent is part of one cell's rows in a table: those of some seeds and, in a
// counted table, of some values of the first column. So raising a count in
// `record` only adds rows. In other tables counts is always whole.
type extent struct {
	seeds  seeds.Set
	counts seeds.Range
}

// coverage is what a table holds of each cell.
type coverage map[int64][]extent

func (c coverage) add(cell int64, e extent) {
	held := c[cell]
	for i := range held {
		if held[i].counts == e.counts {
			for _, r := range e.seeds {
				held[i].seeds = held[i].seeds.Add(r)
			}
			return
		}
	}
	c[cell] = append(held, extent{e.seeds.Union(nil), e.counts})
}

// seeds is the runs of a cell, in a table that is not counted.
func (c coverage) seeds(cell int64) seeds.Set {
	if held := c[cell]; len(held) > 0 {
		return held[0].seeds
	}
	return nil
}

// counts is the values of the first column that are held for one run.
func (c coverage) counts(cell, seed int64) (counts seeds.Set) {
	for _, held := range c[cell] {
		if held.seeds.Contains(seed) {
			counts = counts.Add(held.counts)
		}
	}
	return counts
}

// lacking is the parts of an extent that are not held.
func (c coverage) lacking(cell int64, want extent) []extent {
	lacking := []extent{want}
	for _, held := range c[cell] {
		var rest []extent
		for _, e := range lacking {
			if outside := e.seeds.Minus(held.seeds); len(outside) > 0 {
				rest = append(rest, extent{outside, e.counts})
			}
			if inside := e.seeds.Intersect(held.seeds); len(inside) > 0 {
				for _, counts := range (seeds.Set{e.counts}).Minus(seeds.Set{held.counts}) {
					rest = append(rest, extent{inside, counts})
				}
			}
		}
		lacking = rest
	}
	return lacking
}

// overlap is the seeds of an extent of which any part is held.
func (c coverage) overlap(cell int64, e extent) (both seeds.Set) {
	for _, held := range c[cell] {
		if held.counts.Intersect(e.counts).Len() > 0 {
			both = both.Union(e.seeds.Intersect(held.seeds))
		}
	}
	return both
}

// countsUpTo is the extent's counts of a table recorded with the given count.
func countsUpTo(table *experiments.Table, count int64) seeds.Range {
	if table.Counted == "" {
		return whole
	}
	return seeds.Range{To: count}
}

// blockOf is the fixed block of seeds whose totals `keep: summary` keeps
// together. Blocks hold 2^16 seeds, and from seed 2^21 on there are 16 to a
// doubling, so that 10^12 runs take under 400.
func blockOf(seed int64) seeds.Range {
	size := int64(1) << max(16, bits.Len64(uint64(seed))-5)
	return seeds.Range{From: seed &^ (size - 1), To: seed&^(size-1) + size}
}

func seedsOf(span *experiments.Span) seeds.Set {
	return seeds.Set{{From: span.Seed, To: span.Seed + int64(span.Count)}}
}

// keepRuns narrows a chunk of runs to the seeds that kept picks from each span.
func keepRuns(chunk *columnar.Chunk, kept func(*experiments.Span) seeds.Set) *columnar.Chunk {
	narrow := *chunk
	narrow.Spans = make([]experiments.Span, 0, len(chunk.Spans))
	for i := range chunk.Spans {
		span := &chunk.Spans[i]
		for _, r := range kept(span) {
			narrow.Spans = append(narrow.Spans, experiments.Span{Cell: span.Cell, Seed: r.From,
				Count: int(r.Len()), Row: span.Row + int(r.From-span.Seed)})
		}
	}
	return &narrow
}

// keepRecords narrows a chunk of a recorded table to the counts that kept
// picks for each run.
func keepRecords(chunk *columnar.Chunk, kept func(*experiments.Span) seeds.Set) *columnar.Chunk {
	narrow := *chunk
	narrow.Spans = nil
	for i, span := range chunk.Spans {
		counts := kept(&chunk.Spans[i])
		if len(counts) == 0 {
			continue
		}
		if counts[0] == whole {
			narrow.Spans = append(narrow.Spans, span)
			continue
		}
		for row, end := span.Row, span.Row+span.Count; row < end; row++ {
			for span.Row = row; row < end && counts.Contains(chunk.Columns[0].Ints[row]); {
				row++
			}
			if span.Count = row - span.Row; span.Count > 0 {
				narrow.Spans = append(narrow.Spans, span)
			}
		}
	}
	return &narrow
}

// touches reports whether a group may have rows that are covered.
func (c coverage) touches(group placedGroup) bool {
	spanned := extent{seeds.Set{group.Seeds}, whole}
	return slices.ContainsFunc(group.Cells, func(cell int64) bool { return len(c.overlap(cell, spanned)) > 0 })
}

// keep narrows a chunk to the rows that are covered.
func (c coverage) keep(chunk *columnar.Chunk) *columnar.Chunk {
	if chunk.Layout.Rows == columnar.Runs {
		return keepRuns(chunk, func(s *experiments.Span) seeds.Set { return seedsOf(s).Intersect(c.seeds(s.Cell.ID)) })
	}
	return keepRecords(chunk, func(s *experiments.Span) seeds.Set { return c.counts(s.Cell.ID, s.Seed) })
}

func (c coverage) each(visit func(cell int64, e extent)) {
	for cell, extents := range c {
		for _, e := range extents {
			visit(cell, e)
		}
	}
}
