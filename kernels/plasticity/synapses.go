// Package plasticity has one neuron whose inputs learn by spike timing.
package plasticity

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

//go:generate go run -C ../gen ./plasticity

const (
	block = 8 // synapses that the vector kernel takes at a time
	// negligible is where a decaying value is cut to zero, long before it is denormal.
	negligible = 1e-100
)

// Rule is the pair rule: an input Δt before an output spike gains
// Plus·exp(-Δt/tau), and one Δt after it loses Minus·exp(-Δt/tau). All pairs count.
type Rule struct {
	Plus, Minus float64
	// Decay is dt/tau, at most 1.
	Decay float64
}

// Synapses are weights in [0, 1] under a [Rule]. The traces of past spikes are
// held multiplied by a factor that grows with time, so a step touches none.
type Synapses struct {
	Weights []float64

	rule         Rule
	gains        []float64
	loss         float64
	grown, faded float64 // the factor and its inverse
	grow, fade   float64 // their change in a step
}

// NewSynapses makes synapses with weights of 0 and no past spikes.
func NewSynapses(n int, rule Rule) *Synapses {
	padded := (n + block - 1) / block * block
	return &Synapses{
		Weights: make([]float64, n, padded), rule: rule, gains: make([]float64, padded),
		grown: 1, faded: 1, grow: fmath.Exp(rule.Decay), fade: fmath.Exp(-rule.Decay),
	}
}

// Tick moves time on by a step.
func (s *Synapses) Tick() {
	s.grown, s.faded = s.grown*s.grow, s.faded*s.fade
	if s.grown > 0x1p200 {
		s.rescale()
	}
}

func (s *Synapses) rescale() {
	for i, gain := range s.gains {
		s.gains[i] = flushed(gain * s.faded)
	}
	s.loss, s.grown, s.faded = flushed(s.loss*s.faded), 1, 1
}

func flushed(x float64) float64 {
	if x < negligible {
		return 0
	}
	return x
}

// Pre is a spike of input i. It returns the weight that the spike carries,
// which is the one before its own change.
func (s *Synapses) Pre(i int) float64 {
	weight := s.Weights[i]
	s.Weights[i] = max(math.FMA(-s.loss, s.faded, weight), 0)
	s.gains[i] = math.FMA(s.rule.Plus, s.grown, s.gains[i])
	return weight
}

// Post is a spike of the neuron.
func (s *Synapses) Post() {
	strengthen(s.Weights[:len(s.gains)], s.gains, s.faded)
	s.loss = math.FMA(s.rule.Minus, s.grown, s.loss)
}

func strengthenGo(weights, gains []float64, scale float64) {
	for i, gain := range gains {
		weights[i] = min(math.FMA(gain, scale, weights[i]), 1)
	}
}
