package lif

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// overshoot is how far, on average, a noisy neuron lies past a threshold at the
// end of the step in which it is first seen above it. A threshold lowered by
// that much fires when the continuous neuron does.
//
// A Gaussian walk with steps of deviation s and no drift overshoots by
// 0.5826·s. A drift m adds m/4 at first; once it dominates, the overshoot is
// m/2, the lag of half a step. The hyperbola joins these to within 0.02 steps.
// In place of the drift stands the speed 1/|T'| at the threshold, T(v) being
// the mean time to fire from v, which also holds below the rheobase.
func (p *population) overshoot(excess float64) float64 {
	const zeta = 0.5825971579390107 // -ζ(½)/√(2π)
	h := p.substep() / p.Tau
	quarter, spread := h*p.approach(excess)/4, zeta*p.noise
	return float64(quarter) + math.Sqrt(math.FMA(quarter, quarter, h*spread*spread))
}

// approach is that speed times tau: noise/(√π·erfcx(excess/noise)), within 6%.
func (p *population) approach(excess float64) float64 {
	above := (math.Abs(excess) + math.Sqrt(math.FMA(excess, excess, 4/math.Pi*p.noise*p.noise))) / 2
	if excess >= 0 {
		return above
	}
	z := excess / p.noise // erfcx(z) = 2·e^(z²) - erfcx(-z)
	return p.noise / math.FMA(2*math.SqrtPi, fmath.Exp(z*z), -p.noise/above)
}

// maxSubsteps is the finest that a step is split.
const maxSubsteps = 1e4

// substepsNeeded is into how many parts a step must be split for the lowered
// threshold to keep the rate within about 0.3%. The most strongly driven neuron decides.
func (p *population) substepsNeeded() float64 {
	if p.noise == 0 || !p.corrected || p.method != neuron.Exact {
		return 1
	}
	h, span, sine := p.dt/p.Tau, p.Threshold-p.Reset, math.Abs(p.drive.Amplitude)
	current := p.current(float64(p.neurons - 1))
	if p.drive.On > 0 || p.drive.Off < p.duration {
		current = max(current, 0)
	}
	// A step must be short beside tau, and its noise at most half the way from reset to threshold.
	n := max(1, 20*h, 4*h*p.noise*p.noise/(span*span))
	if length := p.drive.Off - p.drive.On; length > 0 && p.drive.Off < p.duration {
		n = max(n, 100*p.dt/length) // the threshold only settles within a long pulse
	}
	// The threshold does not follow a sine, which moves the overshoot by this much.
	excess := p.Excess(current)
	swing := h * (p.approach(excess+sine) - p.approach(excess)) / 2
	n = max(n, swing/(0.002*span))
	return p.substepsForInterval(excess+sine, math.Ceil(n-1e-9))
}

// substepsForInterval raises n until a regular neuron's interval is resolved.
// The overshoot is good to 0.02 steps. If noise jitters the interval by less
// than a step, it also locks to the grid, which moves it by up to half a step.
func (p *population) substepsForInterval(excess, n float64) float64 {
	if excess <= 0 {
		return n
	}
	span := p.Threshold - p.Reset
	interval := math.FMA(p.Tau, fmath.Log(1+span/max(excess, 1e-100)), p.Refractory)
	near, far := p.Tau*p.noise/excess, p.Tau*p.noise/(excess+span)
	variance := (near - far) * (near + far) / 2
	for ; n <= maxSubsteps; n = math.Ceil(n * 1.2) {
		step := p.dt / n
		locked := fmath.Exp(-min(2*math.Pi*math.Pi*variance/(step*step), 50))
		if step*math.FMA(0.5, locked, 0.02) <= 0.003*interval {
			break
		}
	}
	return n
}
