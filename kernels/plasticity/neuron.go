package plasticity

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/network"
)

// Neuron is a leaky integrate-and-fire neuron with plastic conductance synapses.
type Neuron struct {
	network.Membrane
	Synapses *Synapses
	Inputs   *Inputs
	// V is the potential, and Reset its value after a spike for Refractory steps.
	V, Reset   float64
	Refractory int64
	// Strength is the conductance of a weight of 1, and Fade what a step leaves of it.
	Strength, Fade float64
	// Peak is the largest conductance so far.
	Peak float64

	conductance float64
	held        int64
	firing      []int32
}

// Advance takes up to [Chunk] steps, and appends to spikes the number, from 1,
// of each that ends in one. Inputs that spike in the same step count as earlier.
func (n *Neuron) Advance(spikes []int, steps int) []int {
	n.Inputs.drawChunk()
	v, g := n.V, n.conductance
	for step := range steps {
		if n.held > 0 {
			n.held--
		} else {
			v = n.Conduct(v, g, 0)
		}
		n.Synapses.Tick()
		arrived := 0.0
		n.firing = n.Inputs.fire(n.firing[:0], step)
		for _, i := range n.firing {
			arrived += n.Synapses.Pre(int(i))
		}
		if g = flushed(math.FMA(g, n.Fade, arrived*n.Strength)); g > n.Peak {
			n.Peak = g
		}
		if v > n.Threshold {
			v, n.held = n.Reset, n.Refractory
			n.Synapses.Post()
			spikes = append(spikes, step+1)
		}
	}
	n.V, n.conductance = math.Copysign(flushed(math.Abs(v)), v), g
	return spikes
}
