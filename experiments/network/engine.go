package network

import (
	"context"
	"sync/atomic"

	"github.com/neurosweep/neurosweep/experiments"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
	"github.com/neurosweep/neurosweep/kernels/poisson"
)

const (
	// maxBlock is the most steps that a tile takes while it is in cache.
	maxBlock = 32
	// A long run reports, and looks for idle cores, about this often.
	reportNanos = 3e6
	// A core is worth borrowing for this much work in each block.
	shareNanos = 2500
)

// engine is one run. It advances in blocks no longer than the latency, so that
// all spikes that arrive in a block are known at its start.
type engine struct {
	*model
	run     experiments.Run
	arena   *kernel.Arena
	cost    timing
	drive   *poisson.Table
	samples []int64 // the steps after which v is sampled
	tiles   []*tile
	stopped atomic.Bool

	// The present block starts at time now, and has a volley for each step.
	now      int64
	arriving []volley
	line     delayLine

	spectrum *spectrum
	recorder *recorder
}

func simulate(run experiments.Run) error {
	e := newEngine(run)
	defer context.AfterFunc(run.Context(), func() { e.stopped.Store(true) })()
	if err := e.build(); err != nil {
		return err
	}
	if err := e.loop(); err != nil {
		return err
	}
	e.recorder.finish(e)
	e.report()
	return nil
}

func newEngine(run experiments.Run) *engine {
	m := modelOf(run.Cell)
	e := &engine{model: m, run: run, arena: run.Batch.Scratch[kernel.Arena](), cost: timingOf(run.Cell, m),
		samples: sampleSteps(m, run.Seed), tiles: make([]*tile, m.Tiles()),
		spectrum: run.Batch.Scratch[spectrum](), recorder: newRecorder(run)}
	e.spectrum.reset(m.window(), m.dt)
	if m.driveMean > 0 {
		e.drive = poisson.New(m.driveMean)
	}
	return e
}

func (e *engine) build() error {
	const clearing = 0.2 // of the time to build
	progress := func(share float64) {
		if e.cost.build > reportNanos {
			e.run.Progress(min(share, 1) * e.cost.build / e.cost.total)
		}
	}
	pieces := e.arena.Reset(e.arenaBytes())
	err := e.run.Batch.ForEach(pieces, func(_, i int) error {
		progress(clearing * float64(i) / float64(pieces))
		e.arena.Clear(i)
		return nil
	})
	if err != nil {
		return err
	}

	e.line.sizes = e.arena.Take[volleySize](e.latency)
	var drawn atomic.Int64
	tick := func(synapses int) error {
		share := float64(drawn.Add(int64(synapses))) / max(1, float64(e.Neurons)*float64(e.Indegree))
		progress(clearing + (1-clearing)*share)
		return e.run.Context().Err()
	}
	return e.run.Batch.ForEach(len(e.tiles), func(_, i int) (err error) {
		e.tiles[i], err = e.newTile(i, tick)
		return err
	})
}

func (e *engine) loop() error {
	block := min(e.latency, maxBlock, e.recorder.longestBlock())
	cores := min(len(e.tiles), int(min(e.cost.step*float64(block)/shareNanos, 1e6)))
	crew := newCrew(e.run.Batch, e.tiles)
	defer crew.dismiss()

	e.recorder.addVoltages(e.tiles, 0, 0)
	volleys, nextReport := make([]volley, block), int64(0)
	for e.now < e.steps {
		if e.now >= nextReport {
			nextReport = e.now + int64(reportNanos/e.cost.step)
			crew.growTo(cores)
			e.run.Progress((e.cost.build + float64(e.now)*e.cost.step) / e.cost.total)
		}
		e.arriving = volleys[:min(int64(block), e.steps-e.now)]
		e.line.arrivals(e.arriving)
		crew.advance()
		if err := e.collect(); err != nil {
			return err
		}
	}
	return nil
}

// collect takes in what the tiles did in the block.
func (e *engine) collect() error {
	if e.stopped.Load() {
		return e.run.Context().Err()
	}
	for _, t := range e.tiles {
		if t.err != nil {
			return t.err
		}
	}
	for k := range e.arriving {
		e.now++
		spikes := e.line.send(e.tiles, k, e.Excitatory)
		if e.now > e.warmup {
			e.spectrum.add(len(spikes))
		}
		if e.recorder.on {
			e.recorder.addSpikes(spikes, e.now)
			e.recorder.addVoltages(e.tiles, k, e.now)
		}
	}
	return nil
}
