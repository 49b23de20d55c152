package store

import (
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

// Meter does the work of storing batches but writes nothing, so that a trial
// can tell their time and size.
type Meter struct {
	mu             sync.Mutex
	counter        spanCounter
	layouts        []*columnar.Layout // the kind's tables, then runs
	builders       []*columnar.Builder
	runs, recorded int64
}

// NewMeter makes a meter for batches of a kind.
func NewMeter(kind *experiments.Kind) *Meter {
	m := new(Meter)
	for _, table := range tablesOf(kind)[:len(kind.Tables)+1] {
		size, layout := &m.recorded, layoutOf(kind, table)
		if table == RunsTable {
			size = &m.runs
		}
		m.layouts = append(m.layouts, layout)
		m.builders = append(m.builders, columnar.NewBuilder(layout, func(group columnar.Group, _ []byte) error {
			*size += group.PayloadSize()
			return nil
		}))
	}
	return m
}

// Record is like [Stage.Record].
func (m *Meter) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.builders[table].Append(recordsOf(m.layouts[table], cell, seed, columns))
}

// Append is like [Stage.Append].
func (m *Meter) Append(batch *experiments.Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := len(m.builders) - 1
	chunk := columnar.ChunkOf(m.layouts[last], batch)
	m.counter.each(chunk, func(*experiments.Span, []byte) {})
	return m.builders[last].Append(chunk)
}

// Bytes is the size of the rows so far, without what a file costs whatever its rows.
func (m *Meter) Bytes() (runs, recorded int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, builder := range m.builders {
		builder.Flush() // into memory, which cannot fail
	}
	return m.runs, m.recorded
}
