// Package runner computes the runs of a sweep that its folder lacks, on every
// core, and stores them. It knows no science: kinds come through the contract
// in package experiments.
//
// Work goes breadth first. Experiments take turns, and within one all cells
// advance together, in batches sized by their measured cost.
package runner

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner/limits"
	"github.com/neurosweep/neurosweep/runner/shard"
	"github.com/neurosweep/neurosweep/runner/spec"
)

const (
	tickInterval = 200 * time.Millisecond
	// stopGrace is how long a stopping sweep waits for its kinds to return.
	stopGrace = 200 * time.Millisecond
)

// ErrStopped is what [Run] returns if its context ends first, with an outcome
// if it had begun. Finished runs are saved, and the same call resumes.
var ErrStopped = errors.New("stopped early")

// Options say where and how a sweep runs. None of them changes a result.
type Options struct {
	// Out is the folder of results.
	Out string
	// Workers defaults to the cores, and Memory to the bytes, that the process
	// may use.
	Workers int
	Memory  int64
	// Shard is the part to run. The zero value is all.
	Shard shard.Shard
	// Fresh moves the stored results of each experiment aside first.
	Fresh bool
	// Progress is called a few times a second, from one goroutine at a time.
	Progress func(Progress)
}

func (o *Options) fillDefaults() {
	o.Out = cmp.Or(o.Out, "out")
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Memory = cmp.Or(o.Memory, limits.Memory())
}

// Outcome is what a call of [Run] left in the folder.
type Outcome struct {
	// Progress counts the runs of this call alone.
	Progress
	Experiments []Results
}

// Results is the stored runs of one experiment.
type Results struct {
	// Experiment holds a summary of each cell that was asked for.
	*overview.Experiment
	// Folder reads the rows.
	Folder *store.Folder
	// MovedTo is where [Options.Fresh] put earlier results, if there were any.
	MovedTo string
}

// Run computes and stores what the folder lacks of the sweep. It finds every
// mistake before it writes anything. A run that fails becomes a row with its
// error, and is no error of Run.
func Run(ctx context.Context, sweep *spec.Sweep, o Options) (*Outcome, error) {
	s, err := prepare(sweep, o)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ErrStopped
	}
	ctx, s.cancel = context.WithCancel(ctx)
	defer s.cancel()
	if err := s.open(); err != nil {
		return nil, err
	}
	return s.run(ctx)
}

// session is one call of [Run] or [Plan].
type session struct {
	Options
	jobs []*job
	// split identifies how the work was divided among shards.
	split  string
	budget memoryBudget

	cancel  context.CancelFunc
	failing sync.Mutex
	failure error
}

// fail stops the sweep with its first error.
func (s *session) fail(err error) {
	s.failing.Lock()
	defer s.failing.Unlock()
	if s.failure == nil && !errors.Is(err, store.ErrClosed) {
		s.failure = err
	}
	s.cancel()
}

func (s *session) run(ctx context.Context) (*Outcome, error) {
	outcome := &Outcome{Experiments: make([]Results, len(s.jobs))}
	finish := map[*job]func(){}
	for i, j := range s.jobs {
		finish[j] = sync.OnceFunc(func() {
			var err error
			if outcome.Experiments[i], err = j.finish(); err != nil {
				s.fail(err)
			}
		})
	}
	p := newPool(ctx, s.jobs, s.Workers, s.budget)
	p.fail = s.fail
	p.done = func(j *job) {
		j.writer.SetNote(Progress{Runs: j.runs, Failed: j.failed, Share: 1, Elapsed: time.Since(p.started)})
		go finish[j]()
	}
	for _, j := range s.jobs {
		if j.open == 0 {
			p.done(j)
		}
	}
	s.watch(ctx, p)
	outcome.Progress = p.publish()

	var finishing sync.WaitGroup
	for _, j := range s.jobs {
		finishing.Go(finish[j])
	}
	finishing.Wait()
	s.failing.Lock()
	defer s.failing.Unlock()
	switch {
	case s.failure != nil:
		return nil, s.failure
	case outcome.Left > 0:
		return outcome, ErrStopped
	}
	return outcome, nil
}

// watch runs the pool until it is done, or stopped. A kind that ignores the
// stop is left behind, and so is a listener that blocks, as on a paused
// terminal.
func (s *session) watch(ctx context.Context, p *pool) {
	finished := p.run()
	updates, heard := make(chan Progress), make(chan struct{})
	go func() {
		defer close(heard)
		for progress := range updates {
			if s.Progress != nil {
				s.Progress(progress)
			}
		}
	}()
	ticks := time.Tick(tickInterval)
	for running := true; running; {
		select {
		case <-ticks:
			p.curbOverruns()
			select {
			case updates <- p.publish():
			default:
			}
		case <-finished:
			running = false
		case <-ctx.Done():
			running = false
		}
	}
	close(updates)
	grace := time.After(stopGrace)
	for _, ended := range []<-chan struct{}{heard, finished} {
		select {
		case <-ended:
		case <-grace:
			return
		}
	}
}

// finish commits the job's runs, frees its folder and summarises it.
func (j *job) finish() (Results, error) {
	folder, err := j.writer.Finish()
	if err != nil {
		return Results{}, err
	}
	summaries, err := Overview(folder)
	return Results{Experiment: summaries, Folder: folder, MovedTo: j.writer.MovedTo}, err
}
