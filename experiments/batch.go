package experiments

import (
	"context"
	"fmt"
	"reflect"
	"sync"
)

// Span is consecutive seeds of one cell.
type Span struct {
	Cell  *Cell
	Seed  int64
	Count int
	// Row is where the span starts in the batch's columns.
	Row int
	// Record holds, for each of the kind's tables, 0 (off), a count or [All].
	// It is nil if nothing is recorded.
	Record []int64
}

// Recording is the count with which the named table is recorded, or 0.
func (s *Span) Recording(table string) int64 {
	if s.Record == nil {
		return 0
	}
	return s.Record[s.Cell.Kind.TableIndex(table)]
}

// Host is what the runner provides to a batch. Its methods are safe for
// concurrent use.
type Host interface {
	// Record takes rows of a table for one run. It keeps no reference to the
	// columns. A failure to store them stops the batch's context.
	Record(table int, cell *Cell, seed int64, columns []Column)
	// Borrow takes up to n idle cores without waiting, and says how many.
	Borrow(n int) int
	// Return gives borrowed cores back.
	Return(n int)
	// Progress hears which share of the whole batch is done.
	Progress(share float64)
}

// Batch is the runs that one call of [Kind.Run] computes, and their results.
// Its spans may belong to different cells, so that a kind can fill vector
// lanes across cells. How runs fall into batches must not change a result.
type Batch struct {
	Host
	// Context ends when the sweep stops. Run then returns its error within
	// about 100 ms, even from inside one long run, and the runs stay pending.
	Context context.Context
	Kind    *Kind
	Spans   []Span
	Rows    int
	// Columns follow the order of Kind.Results, and start out null or false.
	// An infinite result fails its run.
	Columns []Column
	// Failures maps the row of each failed run to its message.
	Failures map[int]string

	failing sync.Mutex
	scratch map[reflect.Type]any
}

// Reset readies the batch for other runs, and numbers the spans' rows.
func (b *Batch) Reset(ctx context.Context, host Host, spans []Span) {
	b.Context, b.Host, b.Spans, b.Rows = ctx, host, spans, 0
	for i := range spans {
		spans[i].Row = b.Rows
		b.Rows += spans[i].Count
	}
	if kind := spans[0].Cell.Kind; kind != b.Kind {
		b.Kind, b.Columns, b.scratch = kind, make([]Column, len(kind.Results)), nil
	}
	for i := range b.Columns {
		b.Columns[i].Reset(b.Kind.Results[i].Type, b.Rows)
	}
	clear(b.Failures)
}

// Column is the named result, for the whole batch.
func (b *Batch) Column(name string) *Column {
	i := b.Kind.ResultIndex(name)
	if i < 0 {
		panic(fmt.Sprintf("kind %s has no result %q", b.Kind.Name, name))
	}
	return &b.Columns[i]
}

// Bools is a span's part of a Bool result.
func (b *Batch) Bools(s *Span, name string) []bool { return b.Column(name).Bools[s.Row:][:s.Count] }

// Ints is a span's part of an Int result.
func (b *Batch) Ints(s *Span, name string) []int64 { return b.Column(name).Ints[s.Row:][:s.Count] }

// Floats is a span's part of a Float result.
func (b *Batch) Floats(s *Span, name string) []float64 {
	return b.Column(name).Floats[s.Row:][:s.Count]
}

// Fail makes a row a failed run, whose results are stored as null.
func (b *Batch) Fail(row int, err error) {
	b.failing.Lock()
	defer b.failing.Unlock()
	if b.Failures == nil {
		b.Failures = map[int]string{}
	}
	b.Failures[row] = err.Error()
}

// Write records rows of a table for one run, in the order of its declared
// columns. Write long tables in pieces of about 10^4 to 10^5 rows.
func (b *Batch) Write(s *Span, seed int64, table string, columns ...Column) {
	if s.Recording(table) > 0 {
		b.Record(b.Kind.TableIndex(table), s.Cell, seed, columns)
	}
}

// Scratch is a T that the worker keeps between batches, so that buffers are
// allocated once. It starts as the zero value and may be dropped at any time
// between batches. Only the goroutine that calls Run may ask for it.
func (b *Batch) Scratch[T any]() *T {
	key := reflect.TypeFor[T]()
	if b.scratch[key] == nil {
		if b.scratch == nil {
			b.scratch = map[reflect.Type]any{}
		}
		b.scratch[key] = new(T)
	}
	return b.scratch[key].(*T)
}

// DropScratch frees what [Batch.Scratch] has kept.
func (b *Batch) DropScratch() { b.scratch = nil }
