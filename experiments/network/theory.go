package network

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

// meanFieldRate is the rate ν that reproduces itself through Siegert's formula,
// for delta synapses (Brunel 2000). Where there are several, it is the lowest:
// the one that a network reaches from silence.
func meanFieldRate(c *experiments.Cell) float64 {
	if c.Text("synapse") != delta {
		return experiments.NoTheory()
	}
	m, weight, g, steady := neuron.MembraneOf(c), c.Float("weight"), c.Float("g"), c.Float("current")
	exc, inh := shapeOf(c).Inputs()
	external := driveMean(c) / c.Float("dt")
	return lowestFixedPoint(func(rate float64) float64 {
		// Spikes that arrive within one time constant.
		up, down := float64(m.Tau*math.FMA(exc, rate/1000, external)), float64(m.Tau*inh*rate/1000)
		return m.Rate(math.FMA(weight, math.FMA(-g, down, up), steady), weight*math.Sqrt(math.FMA(g*g, down, up)))
	})
}

// lowestFixedPoint climbs until the response falls below the rate, and then
// bisects. It is NaN if the rate runs away.
func lowestFixedPoint(response func(rate float64) float64) float64 {
	const ceiling, climb = 1e7, 1.25
	lo, hi := 0.0, min(response(0), 0.01)
	if hi == 0 {
		return 0
	}
	for response(hi) > hi {
		if lo, hi = hi, hi*climb; hi > ceiling {
			return experiments.NoTheory()
		}
	}
	for range 45 {
		if middle := (lo + hi) / 2; response(middle) > middle {
			lo = middle
		} else {
			hi = middle
		}
	}
	return hi
}

// roughRate guesses the rate in Hz, for estimates of time and disk.
func roughRate(c *experiments.Cell) float64 {
	ceiling := 1000 / (c.Float("refractory") + c.Float("dt"))
	m, shape := neuron.MembraneOf(c), shapeOf(c)
	exc, inh := shape.Inputs()
	// The mean input that one spike a millisecond from every source gives.
	up, down := c.Float("weight")*m.Tau, c.Float("weight")*m.Tau
	switch c.Text("synapse") {
	case current:
		up, down = c.Float("weight")*c.Float("tau_exc"), c.Float("weight")*c.Float("tau_inh")
	case conductance:
		up = c.Float("conductance") * (c.Float("e_exc") - m.Threshold) * c.Float("tau_exc")
		down = c.Float("conductance") * (m.Threshold - c.Float("e_inh")) * c.Float("tau_inh")
	}
	// Far above the threshold, rate·tau·(threshold - reset) is about the input.
	gain := float64(exc*up) - float64(c.Float("g")*inh*down)
	input := c.Float("current") + float64(c.Float("eta")*(m.Threshold-m.Rest)) + m.Rest - float64((m.Threshold+m.Reset)/2)
	if resistance := float64(m.Tau*(m.Threshold-m.Reset)) - gain; resistance > 0 {
		return min(ceiling, max(5, 1000*input/resistance))
	}
	return ceiling
}
