package network

import (
	"unsafe"

	"github.com/neurosweep/neurosweep/experiments"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
)

// timing is rough nanoseconds on one core.
type timing struct{ build, step, total float64 }

func timingOf(c *experiments.Cell, m *model) timing {
	neurons, tiles := float64(kernel.Padded(m.Neurons)), float64(m.Tiles())
	indegree := float64(m.Indegree)
	perSynapse, perSpike, perNeuron := 4.0, float64(0.3*indegree)+float64(15*tiles), 0.12
	switch {
	case m.Dense():
		perSynapse, perSpike = 0.12*neurons/indegree, neurons/300
	case neurons > 5e5: // beyond the caches
		perSynapse, perSpike, perNeuron = 12, indegree+float64(50*tiles), 0.35
	}
	if !m.Dense() && !m.Fixed {
		perSynapse /= 3 // drawn in order
	}
	if m.driveMean > 0 {
		perNeuron += 0.15
	}
	spikes := neurons * roughRate(c) * m.dt / 1000
	t := timing{
		build: 2e4 + float64(neurons*(40+float64(perSynapse*indegree))),
		step:  float64(40*tiles) + float64(neurons*perNeuron) + float64(spikes*(15+perSpike)),
	}
	t.total = t.build + float64(t.step*float64(m.steps))
	return t
}

// arenaBytes is what the tiles and the wiring take from the arena.
func (m *model) arenaBytes() int64 {
	const perNeuron = int64(4*8 + 4 + 1 + unsafe.Sizeof(hold{}) + unsafe.Sizeof(train{}))
	wiring := m.Bytes()
	return wiring + wiring/512 + perNeuron*int64(m.Neurons) + int64(m.Tiles())*(8*m.sampleCount()+8192) + 8*int64(m.latency)
}

func cost(c *experiments.Cell) experiments.Cost {
	m := modelOf(c)
	// Outside the arena: the spikes under way if every neuron fires whenever it
	// can, with room for their slices to grow; in-degrees; recorded rows.
	held := min(int64(m.latency+min(m.latency, maxBlock)), m.steps)/(m.refractory+1) + 1
	perNeuron := 4*4*held + 8 + 16
	return experiments.Cost{Nanos: timingOf(c, m).total, Bytes: m.arenaBytes() + perNeuron*int64(m.Neurons) + 6<<20}
}
