package runner

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// turnNanos is the least time on all cores that an experiment gets in a turn.
	turnNanos = 100e6
	// Of more than fewJobs, those that wait for their turn free their buffers.
	fewJobs = 4
	// A batch that takes overrunTime and overrunFactor times its estimate is
	// given up and split, so that it neither idles other cores nor holds
	// finished runs back from the store.
	overrunTime   = 3 * time.Second
	overrunFactor = 10
)

// pool hands out tasks, cores and memory to its workers.
type pool struct {
	ctx context.Context
	// fail stops the sweep, and done hears of each job that is complete.
	fail    func(error)
	done    func(*job)
	started time.Time
	workers []*worker
	// cores bounds the workers at work plus the cores that they borrow.
	cores int64
	busy  atomic.Int64 // written under mu

	mu   sync.Mutex
	wake sync.Cond
	jobs []*job
	open int // counts the jobs with work left
	turn *job
	// next is the task at the head of the line, if it has rows. backlog holds
	// the parts of split tasks.
	next    task
	backlog []task
	running int
	memory  memoryBudget
}

func newPool(ctx context.Context, jobs []*job, workers int, memory memoryBudget) *pool {
	p := &pool{ctx: ctx, jobs: slices.Clone(jobs), memory: memory, started: time.Now()}
	p.wake.L = &p.mu
	p.cores = int64(min(workers, runtime.GOMAXPROCS(0)))
	for range workers {
		p.workers = append(p.workers, &worker{pool: p})
	}
	for _, j := range jobs {
		p.open += min(j.open, 1)
	}
	slices.SortStableFunc(p.jobs, dearestFirst)
	return p
}

// run works until all is done or the context ends, and then closes the channel.
func (p *pool) run() <-chan struct{} {
	unwatch := context.AfterFunc(p.ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.wake.Broadcast()
	})
	var group errgroup.Group
	for _, w := range p.workers {
		group.Go(w.work)
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		defer unwatch()
		_ = group.Wait() // a worker's error has already stopped the sweep
	}()
	return finished
}

// admit waits until the worker has a task, a core and the memory for it. It
// reports false when there will be none.
func (p *pool) admit(w *worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ctx.Err() == nil {
		if p.busy.Load() < int64(len(p.workers)) && p.runnable() {
			w.task, p.next = p.next, w.task
			p.next.reset(nil)
			p.memory.take(w.task.bytes)
			p.running++
			p.busy.Add(1)
			w.begin()
			p.wake.Signal()
			return true
		}
		if p.running == 0 {
			break
		}
		p.wake.Wait()
	}
	p.wake.Broadcast()
	return false
}

// runnable reports whether a task lacks nothing but a core.
func (p *pool) runnable() bool {
	return (p.next.rows > 0 || p.prepare()) && (p.running == 0 || p.memory.fits(p.next.bytes))
}

// prepare makes the next task. Experiments take turns, the one that has had
// least time first, so that a sweep stopped early has something of each.
func (p *pool) prepare() bool {
	if last := len(p.backlog) - 1; last >= 0 {
		p.next, p.backlog = p.backlog[last], p.backlog[:last]
		return true
	}
	var least *job
	for _, j := range p.jobs {
		if (least == nil || j.charged < least.charged) && j.current() != nil {
			least = j
		}
	}
	if least == nil {
		return false
	}
	if p.turn == nil || p.turn.charged > least.charged*1.125+turnNanos*float64(p.cores) || p.turn.current() == nil {
		p.turn = least
	}
	return p.turn.fill(&p.next)
}

// settle takes back what a worker was given, and accounts for its task.
func (p *pool) settle(w *worker, end ending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t, j, nanos := &w.task, w.task.job, w.coreNanos()
	p.memory.give(t.bytes)
	p.running--
	p.busy.Add(-1 - w.borrowed)
	w.active = false

	if end == stored || end == overran {
		j.measure(t, nanos)
	}
	if end != stored {
		p.backlog = append(p.backlog, t.split()...)
		return
	}
	j.charged += nanos - t.nanos
	if j.complete(t, len(w.batch.Failures)); j.open == 0 {
		p.open--
		p.done(j)
	}
}

// lend gives a worker up to n cores that no task can use.
func (p *pool) lend(w *worker, n int64) int64 {
	if p.busy.Load() >= p.cores {
		return 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.runnable() {
		return 0
	}
	n = max(min(n, p.cores-p.busy.Load()), 0)
	p.busy.Add(n)
	w.hold(n)
	return n
}

func (p *pool) takeBack(w *worker, n int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A kind that panicked may give back late what settle has already taken.
	if n = min(n, w.borrowed); w.active {
		p.busy.Add(-n)
		w.hold(-n)
	}
	if p.runnable() {
		p.wake.Signal()
	}
}

// curbOverruns stops the batches that take far longer than estimated.
func (p *pool) curbOverruns() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.workers {
		if t, taken := &w.task, time.Since(w.began); w.active && t.rows > t.lanes &&
			taken > overrunTime && float64(taken) > overrunFactor*t.nanos {
			w.cancel()
		}
	}
}

func dearestFirst(a, b *job) int {
	dearest := func(j *job) float64 {
		if len(j.queue) == 0 {
			return 0
		}
		return j.queue[0].cost.Nanos
	}
	return cmp.Compare(dearest(b), dearest(a))
}
