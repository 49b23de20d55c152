package lif

import (
	"math"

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
	h := p.dt / p.Tau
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
