package store

import (
	"fmt"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

const (
	// heldRows is how many recorded rows of a table a stage keeps in memory.
	heldRows = 1 << 16
	// ownFile is the size from which a batch's records become a file as they
	// are. Smaller ones are copied to the table's draft.
	ownFile = 32 << 20
)

// Stage is one worker's way into a [Writer]. It holds back what a batch
// records until the batch is appended, because the batch may yet be stopped.
type Stage struct {
	writer *Writer
	mu     sync.Mutex
	tables []staged
}

// staged is the rows that the running batch has recorded in one table: in
// held while they are few, and then all through builder into spill.
type staged struct {
	held    columnar.Chunk
	builder *columnar.Builder
	spill   *draft
}

// NewStage makes a stage for one worker.
func (w *Writer) NewStage() *Stage {
	s := &Stage{writer: w, tables: make([]staged, len(w.Folder.Kind.Tables))}
	s.Discard()
	return s
}

// recordsOf views what a kind recorded as a chunk. It panics, which fails the
// run, if the kind did not keep to its declaration.
func recordsOf(layout *columnar.Layout, cell *experiments.Cell, seed int64, columns []experiments.Column) *columnar.Chunk {
	if len(columns) != len(layout.Columns) {
		panic(fmt.Sprintf("kind %s recorded %d columns of a table that has %d", cell.Kind.Name, len(columns), len(layout.Columns)))
	}
	rows := columns[0].Len()
	for i, field := range layout.Columns {
		if columns[i].Len() != rows || rows > 0 && columns[i].Type != field.Type {
			panic(fmt.Sprintf("kind %s recorded the column %s with another type or length", cell.Kind.Name, field.Name))
		}
	}
	return &columnar.Chunk{Layout: layout, Rows: rows, Columns: columns, Spans: []experiments.Span{{Cell: cell, Seed: seed, Count: rows}}}
}

// Record takes rows of one of the kind's tables for a run of the current
// batch, from any goroutine. Rows that are already stored are dropped.
func (s *Stage) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) error {
	t := s.writer.tables[table]
	chunk := recordsOf(t.layout, cell, seed, columns)
	if err := s.writer.usable(); err != nil || chunk.Rows == 0 {
		return err
	}
	if stored := s.writer.Folder.covered[t.name].counts(cell.ID, seed); len(stored) > 0 {
		chunk = keepRecords(chunk, func(*experiments.Span) seeds.Set { return seeds.Set{whole}.Minus(stored) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writer.fail(s.tables[table].add(t, chunk))
}

func (s *staged) add(t *table, chunk *columnar.Chunk) error {
	if s.spill == nil {
		if s.held.Rows+chunk.Rows <= heldRows {
			s.held.Append(chunk)
			return nil
		}
		if s.builder == nil {
			s.builder = columnar.NewBuilder(t.layout, func(group columnar.Group, data []byte) error { return s.spill.addGroup(group, data) })
		}
		s.spill = &draft{writer: t.writer}
		if err := s.builder.Append(&s.held); err != nil {
			return err
		}
	}
	return s.builder.Append(chunk)
}

// Discard drops what the current batch has recorded.
func (s *Stage) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.tables {
		staged := &s.tables[i]
		staged.held.Reset(s.writer.tables[i].layout)
		if staged.builder != nil {
			staged.builder.Reset()
		}
		staged.spill.discard()
		staged.spill = nil
	}
}

// Append stores a finished batch and what it recorded. Of runs that were
// already stored it keeps only the records that were lacking. It blanks the
// results of failed runs in the batch, and drops their records.
func (s *Stage) Append(batch *experiments.Batch) error {
	defer s.Discard()
	s.mu.Lock()
	defer s.mu.Unlock()
	w, f := s.writer, s.writer.Folder
	return w.together(func() error {
		for i := range s.tables {
			if err := s.tables[i].store(w.tables[i], i, batch); err != nil {
				return err
			}
		}
		t := w.table(RunsTable)
		chunk := columnar.ChunkOf(t.layout, batch)
		if len(f.covered[RunsTable])+len(f.covered[blocksTable]) > 0 {
			chunk = keepRuns(chunk, func(span *experiments.Span) seeds.Set { return seedsOf(span).Minus(f.Stored(span.Cell.ID)) })
		}
		if f.Plan.SummaryOnly {
			t = w.table(blocksTable)
		}
		return t.addRuns(chunk, thisBuild())
	})
}

// store moves the staged rows to the table, which is the kind's table at index.
func (s *staged) store(t *table, index int, batch *experiments.Batch) error {
	var pieces []piece
	f := t.writer.Folder
	for i := range batch.Spans {
		if span := &batch.Spans[i]; span.Record != nil && span.Record[index] > 0 {
			want := extent{seedsOf(span), countsUpTo(&f.Kind.Tables[index], span.Record[index])}
			for _, lack := range f.covered[t.name].lacking(span.Cell.ID, want) {
				pieces = append(pieces, piece{cell: span.Cell, extent: lack})
			}
		}
	}
	if len(pieces) == 0 {
		return nil
	}
	cover := func(d *draft) error {
		d.credit(thisBuild())
		for i := range pieces {
			d.cover(pieces[i].cell, 0, pieces[i].extent, nil)
		}
		return nil
	}
	if s.spill != nil && s.spill.size >= ownFile && len(batch.Failures) == 0 {
		return s.handOver(t, cover)
	}
	if err := s.moveRows(t, batch); err != nil {
		return err
	}
	return t.change(cover)
}

// handOver makes the spilled rows a file of the table.
func (s *staged) handOver(t *table, cover func(*draft) error) error {
	if err := s.builder.Flush(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	file := s.spill
	t.finished, s.spill = append(t.finished, file), nil
	t.writer.hurry()
	return cover(file)
}

func (s *staged) moveRows(t *table, batch *experiments.Batch) error {
	if s.spill != nil {
		if err := s.builder.Flush(); err != nil {
			return err
		}
		if len(batch.Failures) == 0 {
			return s.spill.eachGroup(t.addGroup)
		}
	}
	// One encoder takes all the rows, which keeps those of a run in order.
	return t.withEncoder(func(e *encoder) error {
		add := e.builder.Append
		if len(batch.Failures) > 0 {
			sound := soundRuns(batch)
			add = func(chunk *columnar.Chunk) error { return e.builder.Append(sound.keep(chunk)) }
		}
		if s.spill == nil {
			return add(&s.held)
		}
		return s.spill.decode(t.layout, add)
	})
}

// soundRuns is the runs of a batch that did not fail.
func soundRuns(batch *experiments.Batch) coverage {
	sound := coverage{}
	for _, span := range batch.Spans {
		for n := range span.Count {
			if _, failed := batch.Failures[span.Row+n]; !failed {
				seed := span.Seed + int64(n)
				sound.add(span.Cell.ID, extent{seeds.Set{{From: seed, To: seed + 1}}, whole})
			}
		}
	}
	return sound
}
