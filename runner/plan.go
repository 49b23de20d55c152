package runner

import (
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/neurosweep/neurosweep/runner/spec"
)

// What a sweep takes besides its runs: for reading, summarising and storing
// each cell, and for writing each experiment's files.
const (
	diskByteNanos       = 1
	cellNanos           = 5e3
	cellDiskBytes       = 150
	resultDiskBytes     = 30
	experimentNanos     = 10e6
	experimentDiskBytes = 18000
)

// planTime is about how long the trials of a whole plan take, unless runs are long.
const planTime = 500 * time.Millisecond

// Estimate is what some work is expected to take.
type Estimate struct {
	Name, Kind string
	Cells      int
	// Runs counts all that is asked of this shard, Done what is stored of it,
	// and Left what is to be computed. With Until, Runs is a bound and Left a guess.
	Runs, Done, Left int64
	Until            bool
	// Seconds is wall time. Disk is the bytes to be added, and Memory the peak.
	Seconds, Disk, Memory float64
	// Rough is set if a run was too long for the trial to time it.
	Rough bool

	// coreSeconds is the time on one core, and longest the least wall time.
	coreSeconds, longest float64
}

// Forecast is the estimates for each experiment alone, and for all together.
type Forecast struct {
	Experiments []Estimate
	Total       Estimate
	Workers     int
}

// Plan refuses what [Run] would refuse, and estimates the rest from a short
// trial. It writes nothing.
func Plan(ctx context.Context, sweep *spec.Sweep, o Options) (*Forecast, error) {
	s, err := prepare(sweep, o)
	if err != nil {
		return nil, err
	}
	f := &Forecast{Experiments: make([]Estimate, len(s.jobs)), Workers: s.Workers}
	together := min(s.Workers, runtime.GOMAXPROCS(0), len(s.jobs))
	if s.budget.large > 0 {
		together = 1
	}
	var trials errgroup.Group
	trials.SetLimit(together)
	for i, j := range s.jobs {
		trials.Go(func() (err error) {
			f.Experiments[i], err = s.estimate(ctx, j, planTime*time.Duration(together)/time.Duration(len(s.jobs)))
			return err
		})
	}
	if err := trials.Wait(); err != nil {
		return nil, err
	}
	total := &f.Total
	for _, e := range f.Experiments {
		total.Cells, total.Runs, total.Done, total.Left = total.Cells+e.Cells, total.Runs+e.Runs, total.Done+e.Done, total.Left+e.Left
		total.Until, total.Rough = total.Until || e.Until, total.Rough || e.Rough
		total.Disk, total.Memory = total.Disk+e.Disk, max(total.Memory, e.Memory)
		total.coreSeconds, total.longest = total.coreSeconds+e.coreSeconds, max(total.longest, e.longest)
	}
	total.Seconds = s.wallSeconds(total)
	return f, nil
}

// Check is [Plan] without its trial: it computes nothing, and counts the runs
// that are expected still.
func Check(sweep *spec.Sweep, o Options) (left int64, err error) {
	s, err := prepare(sweep, o)
	if err != nil {
		return 0, err
	}
	for _, j := range s.jobs {
		for i := range j.cells {
			if c := &j.cells[i]; len(c.missing) > 0 {
				left += max(c.left, 1)
			}
		}
	}
	return left, nil
}

// wallSeconds takes --workers at its word, so that a laptop can plan for a node.
func (s *session) wallSeconds(e *Estimate) float64 {
	overhead := (experimentNanos + cellNanos*float64(e.Cells) + diskByteNanos*e.Disk) / 1e9
	return max(e.coreSeconds/float64(s.Workers), e.longest) + overhead
}

func (s *session) estimate(ctx context.Context, j *job, budget time.Duration) (Estimate, error) {
	e := Estimate{Name: j.Name, Kind: j.Kind.Name, Cells: len(j.cells), Until: j.rule != nil}
	for i := range j.cells {
		e.Done += j.cells[i].level
		e.Runs += j.cells[i].level + j.cells[i].missing.Count()
	}
	j.queueCells()
	var largest, batches float64
	for _, t := range newTrials(j) {
		if err := t.run(ctx, budget); err != nil {
			return e, err
		}
		for i, part := range t.parts {
			m, cost := t.nearest(i), part.cell.cost
			runs := t.expectedRuns(part, m)
			each := cost.Nanos * m.scale() / 1e9
			e.Left += runs
			e.coreSeconds += each * float64(runs)
			e.Disk += float64(runs) * t.diskPerRun(part, m)
			e.Rough = e.Rough || m.runs == 0

			// A batch uses only the cores that it can borrow, and memory limits
			// how many run at once.
			cores := float64(min(1+m.borrows, s.Workers))
			atOnce := float64(max(s.budget.free/(cost.Bytes+workerBytes), 1))
			e.longest = max(e.longest, each*float64(min(runs, int64(cost.Lanes)))/cores, e.coreSeconds/cores/atOnce)
			largest, batches = max(largest, t.memory(part, m)), batches+float64(runs)/float64(cost.Lanes)
		}
	}
	results := float64(len(j.Kind.Results))
	if e.Left > 0 {
		e.Disk += experimentDiskBytes + float64(len(j.queue))*(cellDiskBytes+resultDiskBytes*results)
	}
	atOnce := max(min(float64(s.Workers), batches, float64(s.budget.free)/(largest+workerBytes)), 1)
	e.Memory = programBytes + float64(e.Cells)*spec.CellBytes(j.Kind) + float64(int(atOnce))*(largest+workerBytes)
	e.Seconds = s.wallSeconds(&e)
	return e, nil
}
