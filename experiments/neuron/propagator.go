package neuron

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

// The values of `method` that kernels/ode does not have.
const (
	Auto  = "auto"
	Event = "event"
	Exact = "exact"
)

// Propagator is one step of a method. The membrane is linear, so whatever
// stages the method has add up to
//
//	v += Gain·(rest + current - v) + amplitude·(Sine·sin φ + Cosine·cos φ) + noise·Noise·z
//
// where φ is the sine's phase at the start of the step and z a standard normal.
type Propagator struct{ Gain, Sine, Cosine, Noise float64 }

// Propagate is the step dt of [Exact] or a method of kernels/ode, under a sine
// of so many cycles per ms.
func Propagate(method string, tau, dt, cycles float64) Propagator {
	if method == Exact {
		return propagateExactly(tau, dt, cycles)
	}
	var rest, response [3]float64
	ode.NewStepper(ode.Named(method), probes{tau, cycles}, len(rest)).Step(0, dt, rest[:], response[:])
	// The method sees the noise as a current that is held for the step.
	return Propagator{response[0], response[1], response[2], math.Abs(response[0]) * math.Sqrt(tau/dt)}
}

// Stable reports whether a step shrinks errors.
func (p Propagator) Stable() bool { return p.Gain > 0 && p.Gain < 2 }

// propagateExactly follows the periodic solution (sin φ - q·cos φ)/(1 + q²),
// with q = ω·tau, plus a difference from it that decays.
func propagateExactly(tau, dt, cycles float64) Propagator {
	gain := -fmath.Expm1(-dt / tau)
	p := Propagator{Gain: gain, Noise: math.Sqrt(gain * (2 - gain) / 2)}
	if cycles != 0 {
		q := 2 * math.Pi * cycles * tau
		halfSin, halfCos := fmath.SincosTurns(float64(cycles * dt / 2))
		// These are sin ω·dt, and cos ω·dt less the decay.
		sin, cos := float64(2*halfSin*halfCos), math.FMA(-2*halfSin, halfSin, gain)
		p.Sine, p.Cosine = math.FMA(q, sin, cos)/math.FMA(q, q, 1), math.FMA(-q, cos, sin)/math.FMA(q, q, 1)
	}
	return p
}

// probes is three membranes at rest, driven by 1, cos ωt and sin ωt.
type probes struct{ tau, cycles float64 }

func (probes) Variables() int { return 1 }

func (p probes) Derive(t float64, v, slope, rate []float64) {
	input := [3]float64{1, 1, 0}
	if p.cycles != 0 {
		input[2], input[1] = fmath.SincosTurns(float64(p.cycles * t))
	}
	for i := range input {
		slope[i] = (input[i] - v[i]) / p.tau
	}
	for i := range rate {
		rate[i] = 1 / p.tau
	}
}
