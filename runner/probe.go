package runner

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/store"
)

const (
	// A batch is cut short once it has reported its pace over paceTime, or
	// after patience if it has not.
	paceTime = 100 * time.Millisecond
	patience = 2 * time.Second
)

// probe hosts a batch of a trial, on one core, and works out how long it takes.
type probe struct {
	meter    *store.Meter
	borrows  atomic.Int64
	finished bool

	mu          sync.Mutex
	began       time.Time
	first, last report
}

// report is one call of Progress.
type report struct {
	at    time.Duration
	share float64
}

// usage is what batches took. Of one that was cut short, nanos is projected to
// its end, and the rest is for the share of its runs that was done.
type usage struct {
	// nanos is the time, and declared what the kind said it would be.
	nanos, declared float64
	// runs is 0 if nothing is known of a batch but how long it was waited for.
	runs                            float64
	runBytes, tableBytes, allocated float64
}

func (u *usage) add(v usage) {
	*u = usage{u.nanos + v.nanos, u.declared + v.declared, u.runs + v.runs, u.runBytes + v.runBytes, u.tableBytes + v.tableBytes, u.allocated + v.allocated}
}

// scale is the measured cost over the declared one.
func (u *usage) scale() float64 {
	if u.runs == 0 {
		return max(u.nanos/u.declared, 1)
	}
	return u.nanos / u.declared
}

func (p *probe) watch(ctx context.Context, b *experiments.Batch, declared float64) (usage, error) {
	const allocations = "/gc/heap/allocs:bytes"
	rows, allocated := b.Rows, metric(allocations)
	runsBefore, tablesBefore := p.meter.Bytes()
	taken, share, err := p.time(ctx, b)
	runs, tables := p.meter.Bytes()
	return usage{
		nanos: float64(taken), declared: declared, runs: share * float64(rows),
		runBytes: float64(runs - runsBefore), tableBytes: float64(tables - tablesBefore), allocated: float64(metric(allocations) - allocated),
	}, err
}

// time returns the time of the whole batch, and which share of it ran. If that
// is unknown it is 0, and the time is only what was waited.
func (p *probe) time(ctx context.Context, b *experiments.Batch) (taken time.Duration, share float64, err error) {
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	b.Context, b.Host, p.began = running, p, time.Now()
	var meterErr error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = compute(b) // runs that fail take time too
		if running.Err() == nil {
			meterErr = p.meter.Append(b)
		}
	}()
	for ticks := time.Tick(paceTime / 4); ctx.Err() == nil; {
		select {
		case <-ended:
			p.finished = true
			return time.Since(p.began), 1, cmp.Or(meterErr, context.Cause(ctx))
		case <-ticks:
			if taken, share, sure := p.project(); sure || time.Since(p.began) > patience {
				cancel()
				select { // so that it takes neither time nor memory from the next
				case <-ended:
				case <-time.After(stopGrace):
				}
				return taken, share, nil
			}
		}
	}
	return 0, 0, context.Cause(ctx)
}

// project extends the pace between the first and last reports, which leaves
// out the time that a run takes to set up.
func (p *probe) project() (taken time.Duration, share float64, sure bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from, to := p.first, p.last
	if to.share <= from.share {
		from = report{}
	}
	if to.share <= 0 {
		return time.Since(p.began), 0, false
	}
	rest := float64(to.at-from.at) * (1 - to.share) / (to.share - from.share)
	return duration(float64(to.at) + rest), to.share, from.at > 0 && to.at-from.at >= paceTime
}

func (p *probe) Progress(share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last = (report{time.Since(p.began), min(share, 1)}); p.first.at == 0 {
		p.first = p.last
	}
}

func (p *probe) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) {
	_ = p.meter.Record(table, cell, seed, columns) // Append fails too, then
}

func (p *probe) Borrow(n int) int {
	p.borrows.Store(max(p.borrows.Load(), int64(n)))
	return 0
}

func (*probe) Return(int) {}
