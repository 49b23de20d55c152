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
	// The most that a first batch allocated, and that one declared.
	allocated, declaredBytes float64
}

// part is missing runs of one cell, taken to be consecutive.
type part struct {
	cell *cellState
	seeds.Range
}

// sample is what timing a part showed.
type sample struct {
	part int
	usage
	finished bool
	// borrows is the most cores that the kind asked for.
	borrows int
	// stat is the result that `until` looks at, over so many runs.
	stat     experiments.Stat
	statRuns int64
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

// time runs ever larger batches from a part on, and then more of the largest at
// other seeds, whose cost may differ. It believes only the largest.
func (t *trial) time(ctx context.Context, i int, enough time.Duration) (sample, error) {
	cost := t.parts[i].cell.cost
	var sum, last usage
	for rows, draw := cost.Lanes, 1.0; ; draw++ {
		_, place := math.Modf(draw * math.Phi)
		spans, declared := t.gather(i, rows, place)
		t.batch.Reset(ctx, nil, spans)
		p := &probe{meter: t.meter}
		used, err := p.watch(ctx, t.batch, declared)
		if err != nil {
			return sample{}, err
		}
		sum.add(used)
		s := sample{part: i, usage: sum, finished: p.finished, borrows: int(p.borrows.Load())}
		if !p.finished {
			// The kind may still be using the old ones.
			t.batch, t.meter = new(experiments.Batch), store.NewMeter(t.job.Kind)
			return s, nil
		}
		if draw == 1 {
			t.allocated, t.declaredBytes = max(t.allocated, used.allocated), max(t.declaredBytes, float64(cost.Bytes))
		}
		// A short batch that is the first, or far slower than the last, may only
		// have been interrupted, so it is taken again.
		doubtful := used.nanos < float64(paceTime) && (draw == 1 || used.scale() > 8*last.scale())
		if last = used; doubtful {
			sum = usage{}
			continue
		}
		if sum.nanos >= float64(enough/2) || t.batch.Rows < rows {
			t.tally(&s, spans[0])
			return s, nil
		}
		if rows*slowStart <= maxBatchRows {
			rows, sum = rows*slowStart, usage{}
		}
	}
}

// gather makes a batch as a sweep would: from a part and, if that runs out, its
// neighbours. Place says where among the seeds, from 0 to 1.
func (t *trial) gather(i, rows int, place float64) (spans []experiments.Span, declared float64) {
	lanes, left := t.parts[i].cell.cost.Lanes, int64(rows)
	for _, step := range []int{1, -1} {
		for at := i + min(step, 0); at >= 0 && at < len(t.parts) && left > 0 && t.parts[at].cell.cost.Lanes == lanes; at += step {
			if step < 0 && int64(rows)-left >= int64(lanes) {
				break // earlier parts are dearer, and serve only to fill the lanes
			}
			p := t.parts[at]
			count := min(left, p.Len())
			seed := p.From + int64(float64(p.Len()-count)*place)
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
		s.stat, s.statRuns = tally.Stat(column.Type), int64(span.Count)
	}
}

// expectedRuns is how many of a part's runs `until` is likely to leave.
func (t *trial) expectedRuns(p part, s *sample) int64 {
	rule := t.job.rule
	if rule == nil || s.statRuns <= p.cell.level {
		return p.Len() // the stored runs tell more than the trial
	}
	return p.Intersect(seeds.Range{To: max(rule.expect(s.statRuns, s.stat), p.cell.look)}).Len()
}

// diskPerRun is the bytes that a run adds. Where the trial finished none, it
// goes by eight bytes a result, and by what was recorded or else declared.
func (t *trial) diskPerRun(p part, s *sample) (bytes float64) {
	kind := t.job.Kind
	switch {
	case t.job.SummaryOnly:
	case s.finished:
		bytes = s.runBytes / s.runs
	default:
		bytes = 8 * float64(len(kind.Results))
	}
	if s.finished || s.tableBytes > 0 && s.runs > 0 {
		return bytes + s.tableBytes/s.runs
	}
	for i, count := range t.record {
		if table := kind.Tables[i]; count > 0 && table.Rows != nil {
			bytes += table.Rows(p.cell.Cell, count) * 8 * float64(len(table.Columns))
		}
	}
	return bytes
}

// memory is the bytes that a batch of a part needs. A kind declares a bound, or
// nothing; what the trial's first batches allocated corrects it.
func (t *trial) memory(p part, s *sample) float64 {
	declared := float64(p.cell.cost.Bytes)
	switch {
	case !s.finished:
		return declared
	case t.declaredBytes == 0:
		return max(declared, t.allocated)
	}
	return declared * min(t.allocated/t.declaredBytes, 1)
}
