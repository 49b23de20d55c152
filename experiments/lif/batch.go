package lif

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/membrane"
)

const (
	// jobNanos is the least work that is worth handing to another core.
	jobNanos = 250e3
	// maxPieces bounds a run's partial sums, and so its memory.
	maxPieces = 1 << 13
)

// model is a span, prepared for its runs.
type model struct {
	population
	grid
	span *experiments.Span
	// recorded is how many neurons go into each table.
	recorded [tables]int64
}

// piece is consecutive neurons of one run. A run's pieces depend on its cell
// alone, which fixes the order of its sums.
type piece struct {
	*model
	run      int // in the span
	from, to int64
	totals
}

func (p *piece) seed() int64 { return p.span.Seed + int64(p.run) }

// schedule is a batch's work: jobs of pieces, whose neurons share vector lanes.
type schedule struct {
	models []model
	pieces []piece
	jobs   [][]piece

	batch *experiments.Batch
	nanos float64      // of the whole batch
	done  atomic.Int64 // the same, so far
}

// workers keeps the large buffers from one job to the next.
var workers = sync.Pool{New: func() any { return &worker{block: membrane.NewBlock()} }}

func runBatch(b *experiments.Batch) error {
	s := b.Scratch[schedule]()
	s.prepare(b)
	s.divide()
	err := b.ForEach(len(s.jobs), func(_, i int) error {
		w := workers.Get().(*worker)
		w.schedule = s
		if err := w.compute(s.jobs[i]); err != nil {
			return err
		}
		w.schedule = nil
		workers.Put(w)
		return nil
	})
	if err == nil {
		s.conclude()
	}
	return err
}

// prepare lists the pieces, with those that can share a block next to each other.
func (s *schedule) prepare(b *experiments.Batch) {
	s.batch, s.models, s.pieces = b, s.models[:0], s.pieces[:0]
	for i := range b.Spans {
		span := &b.Spans[i]
		m := model{population: populationOf(span.Cell), span: span}
		copy(m.recorded[:], span.Record)
		if err := m.prepareGrid(); err != nil {
			for run := range span.Count {
				b.Fail(span.Row+run, err)
			}
			continue
		}
		s.models = append(s.models, m)
	}
	order := make([]*model, len(s.models))
	for i := range order {
		order[i] = &s.models[i]
	}
	slices.SortStableFunc(order, func(a, b *model) int {
		return cmp.Or(cmp.Compare(a.engine(), b.engine()), cmp.Compare(b.steps, a.steps),
			cmp.Compare(a.hold, b.hold), cmp.Compare(a.decay, b.decay))
	})
	for _, m := range order {
		size := m.pieceSize()
		for run := range m.span.Count {
			for from := int64(0); from < m.neurons; from += size {
				s.pieces = append(s.pieces, piece{model: m, run: run, from: from, to: min(from+size, m.neurons)})
			}
		}
	}
}

// engine tells apart the ways to compute a neuron. A block has only one.
type engine int

const (
	byEvents engine = iota
	plainSteps
	sineSteps
	noisySteps
	noisySineSteps
)

func (p *population) engine() engine {
	switch sine := p.drive.Amplitude != 0; {
	case p.method == neuron.Event:
		return byEvents
	case p.noise > 0 && sine:
		return noisySineSteps
	case p.noise > 0:
		return noisySteps
	case sine:
		return sineSteps
	}
	return plainSteps
}

// pieceSize is whole blocks. It fixes the last bits of sums, so unlike the
// estimates of cost it must not be tuned within a version of the kind.
func (m *model) pieceSize() int64 {
	const neuronSteps, setupSteps = 1 << 22, 256
	neurons := max(neuronSteps/(m.steps+setupSteps), m.neurons/maxPieces)
	return (neurons/membrane.Lanes + 1) * membrane.Lanes
}

// divide cuts the pieces into jobs that are worth a core and leave few lanes empty.
func (s *schedule) divide() {
	s.jobs, s.nanos = s.jobs[:0], 0
	s.done.Store(0)
	start, neurons, nanos := 0, int64(0), 0.0
	for i := range s.pieces {
		p := &s.pieces[i]
		neurons += p.to - p.from
		nanos += float64(p.to-p.from) * p.nanosPerNeuron()
		empty := (membrane.Lanes - neurons%membrane.Lanes) % membrane.Lanes
		filled := empty == 0 || empty < neurons/8 && p.neurons > 1
		if i+1 == len(s.pieces) || s.pieces[i+1].engine() != p.engine() || filled && nanos >= jobNanos {
			s.jobs, s.nanos = append(s.jobs, s.pieces[start:i+1]), s.nanos+nanos
			start, neurons, nanos = i+1, 0, 0
		}
	}
}

// progress hears of work done, and says whether the batch was stopped.
func (s *schedule) progress(nanos float64) error {
	const reportEvery = 1 << 20
	if done := s.done.Add(int64(nanos)); done/reportEvery != (done-int64(nanos))/reportEvery {
		s.batch.Progress(min(float64(done)/s.nanos, 1))
	}
	return s.batch.Context.Err()
}

var errTooManySpikes = errors.New("over 10^18 spikes, or 10^15 from one neuron; add a refractory period or lower the current")

// conclude adds up each run's pieces, in order, and sets its results.
func (s *schedule) conclude() {
	var sum totals
	columns := s.batch.Columns
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.from == 0 {
			sum = p.totals
		} else {
			sum.merge(&p.totals)
		}
		if p.to < p.neurons {
			continue
		}
		row := p.span.Row + p.run
		if sum.spikes > maxCount {
			s.batch.Fail(row, errTooManySpikes)
			continue
		}
		mean, variance := sum.counts()
		columns[rateResult].Floats[row] = p.perSecond(mean)
		columns[rateErrorResult].Floats[row] = p.perSecond(math.Sqrt(variance / sum.n))
		columns[spikesResult].Ints[row] = sum.spikes
		columns[substepsResult].Ints[row] = p.substeps
		columns[cvResult].Floats[row], columns[intervalResult].Floats[row] = sum.cv.value(), sum.interval.value()
		if sum.spikes > 0 {
			columns[firstResult].Floats[row] = sum.first
		}
	}
}
