package runner

import (
	"context"
	"fmt"
	"iter"
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// panicError is a kind's panic. Its message leaves out the stack, which would
// differ between repeats of the run.
type panicError struct {
	cause any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("panic: %v", e.cause) }

// compute runs a batch, and fails the runs that have an infinite result. A
// panic or error is returned, and fails the run if the batch has only one.
func compute(b *experiments.Batch) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &panicError{cause, debug.Stack()}
		}
		if err == nil {
			return
		}
		// The kind may have left its buffers in any state.
		b.DropScratch()
		if b.Rows == 1 {
			b.Fail(0, err)
		}
	}()
	if err := b.Kind.Run(b); err != nil {
		return err
	}
	for i := range b.Columns {
		for row, x := range b.Columns[i].Floats {
			if math.Abs(x) > math.MaxFloat64 {
				if _, failed := b.Failures[row]; !failed {
					b.Fail(row, fmt.Errorf("overflow: %s is %v", b.Kind.Results[i].Name, x))
				}
			}
		}
	}
	return nil
}

// spansOf cuts seeds into spans that each fit a batch.
func spansOf(cell *experiments.Cell, set seeds.Set) iter.Seq[experiments.Span] {
	return func(yield func(experiments.Span) bool) {
		for _, r := range set {
			for ; r.Len() > 0; r.From += maxBatchRows {
				if !yield(experiments.Span{Cell: cell, Seed: r.From, Count: int(min(r.Len(), maxBatchRows))}) {
					return
				}
			}
		}
	}
}

// computeSpan computes runs outside a pool, one at a time if together they
// fault, and hands each finished batch to use.
func computeSpan(ctx context.Context, host experiments.Host, span experiments.Span, use func(*experiments.Batch) error) error {
	var b experiments.Batch
	b.Reset(ctx, host, []experiments.Span{span})
	err := compute(&b)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil || b.Rows == 1 {
		return use(&b)
	}
	for i := range int64(span.Count) {
		if err := computeSpan(ctx, host, experiments.Span{Cell: span.Cell, Seed: span.Seed + i, Count: 1}, use); err != nil {
			return err
		}
	}
	return nil
}

// soloHost serves a batch that has the machine to itself.
type soloHost struct {
	mu     sync.Mutex
	idle   int
	record func(table string, columns []experiments.Column)
}

func newSoloHost() *soloHost { return &soloHost{idle: runtime.GOMAXPROCS(0) - 1} }

func (h *soloHost) Record(table int, cell *experiments.Cell, _ int64, columns []experiments.Column) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.record(cell.Kind.Tables[table].Name, columns)
}

func (h *soloHost) Borrow(n int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	n = max(min(n, h.idle), 0)
	h.idle -= n
	return n
}

func (h *soloHost) Return(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.idle += n
}

func (*soloHost) Progress(float64) {}
