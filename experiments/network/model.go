package network

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
)

// model is a cell in the engine's terms. Times are in steps, and step t runs
// from time t-1 to time t.
type model struct {
	kernel.Shape
	steps, warmup, refractory int64
	// latency is the steps from a spike to the first step that feels it.
	latency int
	dt      float64

	form                 kernel.Form
	membrane             kernel.Membrane
	rest, reset          float64
	uniformStart         bool
	excWeight, inhWeight float64
	excDecay, inhDecay   float64 // in a step
	driveMean            float64
	// epoch is the steps after which decay is applied to the stored state.
	epoch int
}

func shapeOf(c *experiments.Cell) kernel.Shape {
	n := c.Int("neurons")
	return kernel.Shape{Neurons: n, Excitatory: experiments.CountOf(c.Float("excitatory_fraction"), n),
		Indegree: c.Int("indegree"), Fixed: c.Text("connectivity") == "fixed"}
}

func modelOf(c *experiments.Cell) *model {
	m := &model{
		Shape: shapeOf(c), dt: c.Float("dt"), latency: int(neuron.Steps(c, "delay")),
		steps: neuron.Steps(c, "duration"), warmup: neuron.Steps(c, "warmup"), refractory: neuron.Steps(c, "refractory"),
		rest: c.Float("v_rest"), reset: c.Float("v_reset"), uniformStart: c.Text("initial") == "uniform",
		excWeight: c.Float("weight"), inhWeight: -c.Float("g") * c.Float("weight"), excDecay: 1, inhDecay: 1,
		driveMean: driveMean(c),
	}
	method, target := c.Text("method"), m.rest+c.Float("current")
	h := m.dt / c.Float("tau")
	keep := decay(method, h)
	m.membrane = kernel.Membrane{Keep: keep, Drift: (1 - keep) * target}
	if c.Text("synapse") != delta {
		m.latency++ // the jump comes at the end of a step, and moves v in the next
		hExc, hInh := m.dt/c.Float("tau_exc"), m.dt/c.Float("tau_inh")
		m.excDecay, m.inhDecay = decay(method, hExc), decay(method, hInh)
		m.form, m.membrane.ExcPush, m.membrane.InhPush = kernel.Linear, coupling(method, h, hExc), coupling(method, h, hInh)
	}
	if c.Text("synapse") == conductance {
		m.excWeight, m.inhWeight = c.Float("conductance"), c.Float("g")*c.Float("conductance")
		m.conduct(method, h, target, c.Float("e_exc"), c.Float("e_inh"))
	}
	m.membrane.Threshold = c.Float("threshold")
	m.epoch = epochOf(min(keep, m.excDecay, m.inhDecay))
	return m
}

func (m *model) conduct(method string, h, target, eExc, eInh float64) {
	if method == euler {
		m.form, m.membrane = kernel.Explicit, kernel.EulerConductance(h, target, eExc, eInh)
		return
	}
	exc, inh := h*m.excDecay, h*m.inhDecay // conductances count at the end of the step
	m.form = kernel.Implicit
	m.membrane = kernel.Membrane{Keep: 1 + h, Drift: h * target, ExcPush: exc * eExc, InhPush: inh * eInh, ExcLeak: exc, InhLeak: inh}
}

// decay is the share that a step of h time constants leaves.
func decay(method string, h float64) float64 {
	switch method {
	case euler:
		return 1 - h
	case backwardEuler:
		return 1 / (1 + h)
	}
	if share := fmath.Exp(-h); share >= kernel.Tiny {
		return share
	}
	return 0
}

// coupling is the change of v in a step that starts with a synaptic current of
// 1. The step is h membrane and hSyn synaptic time constants long.
func coupling(method string, h, hSyn float64) float64 {
	switch method {
	case euler:
		return h
	case backwardEuler:
		return h / (1 + h) / (1 + hSyn)
	}
	// h·(e^-hSyn - e^-h)/(h - hSyn), in a form that holds where the two meet.
	gap, peak := math.Abs(h-hSyn), h*decay(exact, min(h, hSyn))
	if gap == 0 {
		return peak
	}
	return peak * -fmath.Expm1(-gap) / gap
}

// epochOf is the most steps in which the fastest decay stays above [kernel.Tiny].
func epochOf(fastest float64) int {
	const longest = 1024
	if fastest >= 1 {
		return longest
	}
	return int(max(1, min(longest, fmath.Log(kernel.Tiny)/fmath.Log(fastest))))
}

// window is the steps after the warm-up.
func (m *model) window() int64 { return m.steps - m.warmup }

// rate is the rate in Hz of so many spikes in the window among so many neurons.
func (m *model) rate(spikes int64, neurons int) float64 {
	return 1000 * float64(spikes) / float64(neurons) / (float64(m.window()) * m.dt)
}
