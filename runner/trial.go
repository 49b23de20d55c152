package runner

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/stats"
	"github.com/neurosweep/neurosweep/results/store"
)

const (
	// A trial times the cells found at so many points of the sweep's cost.
	trialPoints = 255
	// maxPointTime is enough to time a cell of short runs.
	maxPointTime = 20 * time.Millisecond
)

// trial times a sample of a job's missing runs, all recorded or none.
type trial struct {
	job    *job
	record []int64
	parts  []part
	// samples are sorted by their part.
	samples []sample

	batch *experiments.Batch
	meter *store.Meter
	// The meter has had so many runs and recorded rows.
	meteredRuns, meteredRows int64
}

// part is missing runs of one cell, taken to be consecutive.
type part struct {
	cell *cellState
	seeds.Range
}

// sample is what timing a part showed.
type sample struct {
	part int
	// scale is the measured cost over the declared one.
	scale float64
	rough bool
	// borrows is the most cores that the kind asked for.
	borrows int
	// tableRows is the recorded rows of a run.
	tableRows float64
	// stat is the result that `until` looks at, over so many runs.
	stat experiments.Stat
	runs int64
}

func newTrials(j *job) []*trial {
	plain, recorded := &trial{job: j}, &trial{job: j, record: j.Record}
	for _, c := range j.queue {
		from := c.missing[0].From
		split := from + min(countWithin(c.missing, j.recorded()), c.left)
		if split > from {
			recorded.parts = append(recorded.parts, part{c, seeds.Range{From: from, To: split}})
		}
		if from+c.left > split {
			plain.parts = append(plain.parts, part{c, seeds.Range{From: split, To: from + c.left}})
		}
	}
	return slices.DeleteFunc([]*trial{plain, recorded}, func(t *trial) bool { return len(t.parts) == 0 })
}

// run times parts at 1/2, 1/4, 3/4, 1/8, … of the declared cost, so that the
// sample is even whenever the time runs out.
func (t *trial) run(ctx context.Context, budget time.Duration) error {
	t.batch, t.meter = new(experiments.Batch), store.NewMeter(t.job.Kind)
	costs, total := make([]float64, len(t.parts)), 0.0
	for i, p := range t.parts {
		total += p.cell.cost.Nanos * float64(p.Len())
		costs[i] = total
	}
	each := min(budget/time.Duration(2*min(len(t.parts), trialPoints)), maxPointTime)
	deadline := time.Now().Add(budget)
	for point := uint8(1); point > 0 && (point == 1 || time.Now().Before(deadline)); point++ {
		i, _ := slices.BinarySearch(costs, total*float64(bits.Reverse8(point))/256)
		at, timed := t.find(i)
		if timed {
			continue
		}
		s, err := t.time(ctx, i, each)
		if err != nil {
			return err
		}
		t.samples = slices.Insert(t.samples, at, s)
	}
	t.batch = nil
	return nil
}

func (t *trial) find(part int) (int, bool) {
	return slices.BinarySearchFunc(t.samples, part, func(s sample, part int) int { return cmp.Compare(s.part, part) })
}

// nearest is the sample that stands for a part.
func (t *trial) nearest(part int) *sample {
	at, _ := t.find(part)
	if at == len(t.samples) || at > 0 && part-t.samples[at-1].part < t.samples[at].part-part {
		at--
	}
	return &t.samples[at]
}

// time runs ever larger batches from a part on, and believes the last.
func (t *trial) time(ctx context.Context, i int, enough time.Duration) (sample, error) {
	for rows := t.parts[i].cell.cost.Lanes; ; rows *= slowStart {
		spans, declared := t.gather(i, rows)
		t.batch.Reset(ctx, nil, spans)
		got := t.batch.Rows
		p := &probe{meter: t.meter}
		taken, share, err := p.watch(ctx, t.batch)
		if err != nil {
			return sample{}, err
		}
		s := sample{part: i, scale: float64(taken) / declared, borrows: int(p.borrows.Load())}
		if share > 0 {
			s.tableRows = float64(p.tableRows.Load()) / share / float64(got)
		} else {
			s.scale, s.rough = max(s.scale, 1), true
		}
		if !p.finished {
			t.batch = new(experiments.Batch) // the kind may still be using the old one
			return s, nil
		}
		t.meteredRuns, t.meteredRows = t.meteredRuns+int64(got), t.meteredRows+p.tableRows.Load()
		if taken >= enough/2 || got < rows || rows >= maxBatchRows/2 {
			t.tally(&s, spans[0])
			return s, nil
		}
	}
}

// gather makes a batch as a sweep would: from a part and, if that runs out, its
// neighbours. It takes seeds from the middle, in case the first are special.
func (t *trial) gather(i, rows int) (spans []experiments.Span, declared float64) {
	lanes, left := t.parts[i].cell.cost.Lanes, int64(rows)
	for _, step := range []int{1, -1} {
		for at := i + min(step, 0); at >= 0 && at < len(t.parts) && left > 0 && t.parts[at].cell.cost.Lanes == lanes; at += step {
			if step < 0 && int64(rows)-left >= int64(lanes) {
				break // earlier parts are dearer, and serve only to fill the lanes
			}
			p := t.parts[at]
			count := min(left, p.Len())
			seed := p.From + int64(float64(p.Len()-count)*(math.Phi-1))
			spans = append(spans, experiments.Span{Cell: p.cell.Cell, Seed: seed, Count: int(count), Record: t.record})
			left, declared = left-count, declared+p.cell.cost.Nanos*float64(count)
		}
	}
	return spans, declared
}

func (t *trial) tally(s *sample, span experiments.Span) {
	if rule := t.job.rule; rule != nil && len(t.batch.Failures) == 0 {
		var tally stats.Tally
		column := &t.batch.Columns[rule.Result]
		new(stats.Counter).Add(&tally, column, nil, span.Row, span.Row+span.Count)
		s.stat, s.runs = tally.Stat(column.Type), int64(span.Count)
	}
}

// expectedRuns is how many of a part's runs `until` is likely to leave.
func (t *trial) expectedRuns(p part, s *sample) int64 {
	rule := t.job.rule
	if rule == nil || s.runs <= p.cell.level {
		return p.Len() // the stored runs tell more than the trial
	}
	return p.Intersect(seeds.Range{To: max(rule.expect(s.runs, s.stat), p.cell.look)}).Len()
}

// bytesPerRun is the disk that a run takes. Where the trial finished none, it
// goes by the declared rows, at eight bytes a value.
func (t *trial) bytesPerRun(p part, s *sample) (bytes float64) {
	runs, recorded := t.meter.Bytes()
	kind := t.job.Kind
	switch {
	case t.job.SummaryOnly:
	case t.meteredRuns > 0:
		bytes = float64(runs) / float64(t.meteredRuns)
	default:
		bytes = 8 * float64(len(kind.Results))
	}
	if t.meteredRows > 0 {
		return bytes + s.tableRows*float64(recorded)/float64(t.meteredRows)
	}
	for i, count := range t.record {
		if table := kind.Tables[i]; count > 0 && table.Rows != nil && t.meteredRuns == 0 {
			bytes += table.Rows(p.cell.Cell, count) * 8 * float64(len(table.Columns))
		}
	}
	return bytes
}
