package runner

import (
	"context"
	"math"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/store"
)

// ending is how a batch ended. Only a stored one has left anything behind.
type ending int

const (
	stored   ending = iota
	faulted         // one of several runs panicked or returned an error
	overran         // the pool gave it up
	canceled        // the sweep is stopping
)

// worker computes and stores one batch at a time, and is that batch's host.
type worker struct {
	pool   *pool
	batch  experiments.Batch
	writer *store.Writer
	stage  *store.Stage
	left   *store.Writer // has had its turn, and should free its buffers
	share  atomic.Uint64 // the bits of the share last reported

	// The pool's lock guards changes to the rest.
	task   task
	active bool
	ctx    context.Context
	cancel context.CancelFunc
	began  time.Time
	coreClock
}

// coreClock adds up the time of borrowed cores.
type coreClock struct {
	borrowed int64
	since    time.Time
	total    time.Duration
}

func (c *coreClock) hold(more int64) {
	now := time.Now()
	c.total += time.Duration(c.borrowed) * now.Sub(c.since)
	c.borrowed, c.since = c.borrowed+more, now
}

func (w *worker) begin() {
	if w.ctx == nil || w.ctx.Err() != nil {
		w.ctx, w.cancel = context.WithCancel(w.pool.ctx)
	}
	if writer := w.task.job.writer; writer != w.writer {
		if w.pool.open > fewJobs {
			w.left = w.writer
		}
		w.writer, w.stage = writer, writer.NewStage()
	}
	w.active, w.began = true, time.Now()
	w.coreClock = coreClock{since: w.began}
	w.share.Store(0)
}

// coreNanos is the core time that the batch has had so far.
func (w *worker) coreNanos() float64 {
	w.hold(0)
	return float64(max(w.since.Sub(w.began)+w.total, 1))
}

func (w *worker) work() error {
	for w.pool.admit(w) {
		end, err := w.runTask()
		if err != nil {
			w.pool.fail(err)
			return err
		}
		if w.pool.memory.mustFree(w.task.bytes) {
			w.batch.DropScratch()
			debug.FreeOSMemory()
		}
		w.pool.settle(w, end)
	}
	return nil
}

func (w *worker) runTask() (ending, error) {
	if left := w.left; left != nil {
		w.left = nil
		if err := left.Rest(); err != nil {
			return canceled, err
		}
	}
	w.batch.Reset(w.ctx, w, w.task.spans)
	err := compute(&w.batch)
	var end ending
	switch {
	// Whatever a stopped kind returns, its results may be partial.
	case w.pool.ctx.Err() != nil:
		end = canceled
	case w.ctx.Err() != nil:
		end = overran
	case err != nil && w.batch.Rows > 1:
		end = faulted
	default:
		return stored, w.stage.Append(&w.batch)
	}
	w.stage.Discard()
	return end, nil
}

// Record implements [experiments.Host].
func (w *worker) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) {
	if err := w.stage.Record(table, cell, seed, columns); err != nil {
		w.pool.fail(err)
	}
}

// Borrow implements [experiments.Host].
func (w *worker) Borrow(n int) int { return int(w.pool.lend(w, int64(n))) }

// Return implements [experiments.Host].
func (w *worker) Return(n int) {
	if n > 0 {
		w.pool.takeBack(w, int64(n))
	}
}

// Progress implements [experiments.Host].
func (w *worker) Progress(share float64) { w.share.Store(math.Float64bits(share)) }
