// Package kindtest runs a kind in memory, for its tests and benchmarks.
package kindtest

import (
	"context"
	"reflect"
	"sync"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

// Params gives parameters by name, quantities in their declared unit.
type Params = map[string]any

// Cell resolves the parameters or fails the test.
func Cell(tb testing.TB, kind *experiments.Kind, params Params) *experiments.Cell {
	tb.Helper()
	if err := kind.Check(); err != nil {
		tb.Fatal(err)
	}
	cell, err := kind.CellOf(params)
	if err != nil {
		tb.Fatal(err)
	}
	return cell
}

// Outcome is a finished batch and what it recorded.
type Outcome struct {
	experiments.Batch
	mu       sync.Mutex
	idle     int
	recorded map[runKey]map[string][]experiments.Column
}

type runKey struct{ cell, seed int64 }

// Run computes the first seeds of one cell on one core.
func Run(tb testing.TB, kind *experiments.Kind, params Params, seeds int) *Outcome {
	tb.Helper()
	return RunSpans(tb, 1, experiments.Span{Cell: Cell(tb, kind, params), Count: seeds})
}

// RunSpans computes the spans as one batch that may use so many cores.
func RunSpans(tb testing.TB, cores int, spans ...experiments.Span) *Outcome {
	tb.Helper()
	o := &Outcome{idle: cores - 1, recorded: map[runKey]map[string][]experiments.Column{}}
	o.Reset(context.Background(), host{o}, spans)
	if err := o.Kind.Run(&o.Batch); err != nil {
		tb.Fatal(err)
	}
	return o
}

// Recording makes a [experiments.Span.Record] from counts by table name.
func Recording(kind *experiments.Kind, counts map[string]int64) []int64 {
	record := make([]int64, len(kind.Tables))
	for name, count := range counts {
		record[kind.TableIndex(name)] = count
	}
	return record
}

// Recorded is what one run wrote to its tables.
func (o *Outcome) Recorded(cell *experiments.Cell, seed int64) experiments.Recorded {
	return experiments.Recorded{Cell: cell, Seed: seed, Tables: o.recorded[runKey{cell.ID, seed}]}
}

// Values lists a result's values that are not null as numbers, true as 1.
func (o *Outcome) Values(result string) []float64 {
	var values []float64
	for row := range o.Rows {
		switch v := o.Column(result).Value(row).(type) {
		case float64:
			values = append(values, v)
		case int64:
			values = append(values, float64(v))
		case bool:
			values = append(values, map[bool]float64{true: 1}[v])
		}
	}
	return values
}

// Mean is the mean of [Outcome.Values].
func (o *Outcome) Mean(result string) float64 {
	values, sum := o.Values(result), 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// row is one run's failure, or else its results that do not measure time.
func (o *Outcome) row(i int) []any {
	if message, failed := o.Failures[i]; failed {
		return []any{message}
	}
	var values []any
	for c := range o.Columns {
		if !o.Kind.Results[c].Timed {
			values = append(values, o.Columns[c].Value(i))
		}
	}
	return values
}

// SameEverywhere checks that the first seeds of the cells give the same bits
// on every instruction set, on one core and three, together and one at a time.
func SameEverywhere(t *testing.T, kind *experiments.Kind, seeds int, cells ...Params) {
	t.Helper()
	var spans []experiments.Span
	for _, params := range cells {
		spans = append(spans, experiments.Span{Cell: Cell(t, kind, params), Count: seeds})
	}
	var want *Outcome
	for level := range isa.Each() {
		together := RunSpans(t, 3, spans...)
		if want == nil {
			want = together
		}
		for i, span := range spans {
			for seed := range seeds {
				row := span.Row + seed
				alone := RunSpans(t, 1, experiments.Span{Cell: span.Cell, Seed: int64(seed), Count: 1})
				for how, got := range map[string][]any{"in a batch": together.row(row), "alone": alone.row(0)} {
					if !reflect.DeepEqual(got, want.row(row)) {
						t.Fatalf("%v, seed %d, %s on %s: got %v, want %v", cells[i], seed, how, level, got, want.row(row))
					}
				}
			}
		}
	}
}

type host struct{ o *Outcome }

func (h host) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) {
	h.o.mu.Lock()
	defer h.o.mu.Unlock()
	key, name := runKey{cell.ID, seed}, cell.Kind.Tables[table].Name
	if h.o.recorded[key] == nil {
		h.o.recorded[key] = map[string][]experiments.Column{}
	}
	tables := h.o.recorded[key]
	if tables[name] == nil {
		tables[name] = make([]experiments.Column, len(columns))
	}
	for i, column := range columns {
		tables[name][i].Append(column)
	}
}

func (h host) Borrow(n int) int {
	h.o.mu.Lock()
	defer h.o.mu.Unlock()
	n = min(n, h.o.idle)
	h.o.idle -= n
	return n
}

func (h host) Return(n int) {
	h.o.mu.Lock()
	defer h.o.mu.Unlock()
	h.o.idle += n
}

func (host) Progress(float64) {}
