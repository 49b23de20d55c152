package runner

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

const (
	// batchNanos is long enough to hide a batch's overhead, and short enough
	// that all workers end together.
	batchNanos   = 4e6
	maxBatchRows = 1 << 15
	// slowStart bounds a batch by this many times the largest that has finished.
	slowStart = 4
	// Cheap cells get more than their turn, to hide the overhead of a span: at
	// least spanNanos, and up to a batch if a round stays under roundNanos.
	spanNanos  = 50e3
	roundNanos = 250e6
	// splitWays is how many parts a batch that panicked or overran is cut into.
	splitWays = 64
)

// task is the runs of one batch.
type task struct {
	job    *job
	spans  []experiments.Span
	pieces []piece // one a span
	rows   int
	lanes  int
	nanos  float64
	bytes  int64
}

type piece struct {
	cell  *cellState
	nanos float64
}

func (t *task) reset(j *job) { *t = task{job: j, spans: t.spans[:0], pieces: t.pieces[:0]} }

func (t *task) add(c *cellState, span experiments.Span, nanos float64) {
	t.rows += span.Count
	t.nanos += nanos
	t.lanes, t.bytes = c.cost.Lanes, max(t.bytes, c.cost.Bytes)
	if i := len(t.spans) - 1; i >= 0 {
		last := &t.spans[i]
		if last.Cell == span.Cell && last.Seed+int64(last.Count) == span.Seed && len(last.Record) == len(span.Record) {
			last.Count += span.Count
			t.pieces[i].nanos += nanos
			return
		}
	}
	t.spans, t.pieces = append(t.spans, span), append(t.pieces, piece{c, nanos})
}

// split cuts a task of several runs into smaller ones.
func (t *task) split() []task {
	size := int(roundUp(int64((t.rows+splitWays-1)/splitWays), int64(t.lanes)))
	if size >= t.rows {
		size = 1
	}
	var parts []task
	for i, span := range t.spans {
		each := t.pieces[i].nanos / float64(span.Count)
		for left := span.Count; left > 0; left -= span.Count {
			if len(parts) == 0 || parts[len(parts)-1].rows == size {
				parts = append(parts, task{job: t.job})
			}
			part := &parts[len(parts)-1]
			span.Count = min(left, size-part.rows)
			part.add(t.pieces[i].cell, span, each*float64(span.Count))
			span.Seed += int64(span.Count)
		}
	}
	return parts
}

// rounds hands out a job breadth first: each round brings every cell up to a
// level, half as high again as the last.
type rounds struct {
	queue    []*cellState
	cursor   int
	level    int64
	rowLimit int
}

// current is the cell whose turn it is, or nil if none is ready.
func (r *rounds) current() *cellState {
	for {
		for ; r.cursor < len(r.queue); r.cursor++ {
			if c := r.queue[r.cursor]; c.level < r.level && c.ready() {
				return c
			}
		}
		if !r.nextRound() {
			return nil
		}
	}
}

func (r *rounds) nextRound() bool {
	r.queue = slices.DeleteFunc(r.queue, func(c *cellState) bool { return len(c.missing) == 0 })
	lowest := int64(math.MaxInt64)
	for _, c := range r.queue {
		if c.ready() {
			lowest = min(lowest, c.level)
		}
	}
	if lowest == math.MaxInt64 {
		return false
	}
	r.cursor, r.level = 0, lowest+lowest/2+1
	return true
}

// fill makes the job's next task, if any run is ready.
func (j *job) fill(t *task) bool {
	t.reset(j)
	for c := j.current(); c != nil; c = j.current() {
		each := j.nanos(c)
		room := min((batchNanos-t.nanos)/each, float64(j.rowLimit-t.rows))
		if t.rows > 0 && (c.cost.Lanes != t.lanes || t.rows >= t.lanes && room < float64(t.lanes)) {
			break
		}
		count := int64(min(max(float64(j.level-c.level), j.worthwhile(c, each)), room))
		span := j.take(c, roundUp(max(count, 1), int64(c.cost.Lanes)))
		t.add(c, span, each*float64(span.Count))
	}
	j.charged += t.nanos
	return t.rows > 0
}

// worthwhile is the fewest runs of a cell that justify a span.
func (j *job) worthwhile(c *cellState, each float64) float64 {
	if c.timed == 0 && j.Kind.Cost == nil {
		return 1 // the estimate could be wrong by any factor
	}
	return min(max(roundNanos/float64(len(j.queue)), spanNanos), batchNanos) / each
}

// take removes up to count consecutive seeds from what the cell is missing.
func (j *job) take(c *cellState, count int64) experiments.Span {
	first := &c.missing[0]
	span, end := experiments.Span{Cell: c.Cell, Seed: first.From}, min(first.From+count, first.To, c.look)
	if recorded := j.recorded(); j.Record != nil && span.Seed < recorded.To {
		span.Record, end = j.Record, min(end, recorded.To)
	}
	span.Count = int(end - span.Seed)
	c.level += end - span.Seed
	c.flying += end - span.Seed
	if first.From = end; first.From == first.To {
		c.missing = c.missing[1:]
	}
	return span
}
