package runner

import (
	"math"
	"time"
)

// Progress is how far one process has come.
type Progress struct {
	// Runs counts what this process has computed, the Failed among them, and
	// Left what it still expects to. With `until`, Left is a guess.
	Runs   int64 `json:"runs"`
	Failed int64 `json:"failed"`
	Left   int64 `json:"left"`
	// Share is the part of this process's work that is done, by cost.
	Share   float64       `json:"share"`
	Elapsed time.Duration `json:"elapsed_ns"`
	// ETA is the time that the process still needs, or 0 if that is not known.
	ETA time.Duration `json:"eta_ns"`
}

// Rate is in runs a second.
func (p Progress) Rate() float64 { return float64(p.Runs) / max(p.Elapsed.Seconds(), 1e-9) }

// effort is core time in nanoseconds.
type effort struct {
	spent, left float64
	// longest is the wall time that the slowest batch under way still needs.
	longest float64
}

// publish takes stock, and leaves each experiment's progress for `status`.
func (p *pool) publish() Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := Progress{Elapsed: time.Since(p.started)}
	notes := make([]Progress, len(p.jobs))
	var total effort
	known := true
	for i, j := range p.jobs {
		e, left, measured := p.effortOf(j)
		total = effort{total.spent + e.spent, total.left + e.left, max(total.longest, e.longest)}
		known = known && measured
		notes[i] = Progress{Runs: j.runs, Failed: j.failed, Left: left, Share: e.share(), Elapsed: all.Elapsed}
		all.Runs, all.Failed, all.Left = all.Runs+j.runs, all.Failed+j.failed, min(all.Left+left, 1<<62)
	}
	all.Share = total.share()
	if known && total.spent > 0 {
		// The cores in use so far allow for memory limits and for sharing a CPU.
		cores := total.spent / float64(all.Elapsed)
		all.ETA = duration(max(total.left/cores, total.longest))
	}
	for i, j := range p.jobs {
		if j.open > 0 {
			notes[i].ETA = all.ETA
			j.writer.SetNote(notes[i])
		}
	}
	return all
}

func (e effort) share() float64 { return e.spent / max(e.spent+e.left, 1) }

// effortOf adds up a job's cost. It counts batches under way by what they have
// reported, so that a sweep of a few long runs has an ETA before one ends.
func (p *pool) effortOf(j *job) (e effort, runsLeft int64, measured bool) {
	e.spent = j.spent
	if j.open == 0 {
		return e, 0, true
	}
	for i := range j.cells {
		c := &j.cells[i]
		runsLeft += c.left
		e.left += float64(c.left) * j.nanos(c)
	}
	// Batches that report progress show by which factor the estimates are off.
	taken, expected := j.spent, j.spent
	for _, w := range p.workers {
		if !w.active || w.task.job != j {
			continue
		}
		nanos, estimate := w.coreNanos(), j.estimate(&w.task)
		e.spent += nanos
		if share := min(math.Float64frombits(w.share.Load()), 1); share > 0 {
			taken, expected = taken+nanos, expected+share*estimate
			e.left -= share * estimate
			e.longest = max(e.longest, float64(time.Since(w.began))*(1-share)/share)
		} else {
			e.left -= min(nanos, 0.9*estimate)
		}
	}
	if expected == 0 {
		return e, runsLeft, j.Kind.Cost != nil
	}
	e.left *= taken / expected
	return e, runsLeft, true
}

// estimate is what a task would now be expected to take.
func (j *job) estimate(t *task) (nanos float64) {
	for i, piece := range t.pieces {
		nanos += j.nanos(piece.cell) * float64(t.spans[i].Count)
	}
	return nanos
}

// duration converts without overflow: the longest is about 290 years.
func duration(nanos float64) time.Duration { return time.Duration(min(nanos, 9e18)) }
