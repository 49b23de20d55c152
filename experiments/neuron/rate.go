package neuron

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// Excess is how far above the threshold a constant current would settle v. It
// is 0 within rounding, so that 14.9 mV on -65 mV never passes -50.1 mV.
func (m *Membrane) Excess(current float64) float64 {
	excess := m.Rest + current - m.Threshold
	if math.Abs(excess) < 1e-15*(math.Abs(m.Rest)+math.Abs(m.Threshold)) {
		return 0
	}
	return excess
}

// Rise is the time that a constant current takes to lift v from a start to the
// threshold: 0 from above it, and infinite if it never gets there.
func (m Membrane) Rise(from, current float64) float64 {
	excess := m.Excess(current)
	switch {
	case from > m.Threshold:
		return 0
	case excess <= 0:
		return math.Inf(1)
	}
	return float64(m.Tau * fmath.Log1p((m.Threshold-from)/excess))
}

// Rate is the stationary rate of tau·dv/dt = -(v - rest) + current + noise·√tau·ξ.
// With noise it is Siegert's, whose mean time from reset to threshold is
// tau·√π·∫ e^(u²)·(1 + erf u) du, with u = (v - rest - current)/noise.
func (m Membrane) Rate(current, noise float64) float64 {
	top, width := -m.Excess(current)/noise, (m.Threshold-m.Reset)/noise
	switch {
	case noise == 0 || top < -1e100 || width > 1e100:
		return 1000 / (m.Refractory + m.Rise(m.Reset, current))
	case top > 27: // e^(-top²) underflows
		return 0
	}
	peak := max(top, 0)
	scale := fmath.Exp(-peak * peak)
	return 1000 * scale / (float64(m.Refractory*scale) + float64(m.Tau*passageIntegral(top, width)))
}

const panelNodes = 16

// The Gauss–Legendre rule on [0, 1].
var nodes, weights = func() (x, w [panelNodes]float64) {
	quad.Legendre{}.FixedLocations(x[:], w[:], 0, 1)
	return x, w
}()

// passageIntegral is Siegert's integral from top-width to top, over
// e^(max(top,0)²), in the form ∫₀^∞ e^(2·top·x - x²)·(1 - e^(-2·width·x))/x dx,
// where nothing cancels. Its panels shrink toward 0 until they resolve 1/width.
func passageIntegral(top, width float64) float64 {
	const reach = 6.5 // e^(-reach²) is below rounding
	peak := max(top, 0)
	hi := peak + reach
	if top < 0 {
		hi = reach * reach / (math.Sqrt(math.FMA(top, top, reach*reach)) - top)
	}
	sum := 0.0
	for panel := 0; hi > max(peak-reach, 0); panel++ {
		lo := max(hi/4, hi-3)
		if panel > 0 && hi < 3 && width*hi < 4 {
			lo = 0
		}
		var x, bell, onset [panelNodes]float64
		for i, node := range nodes {
			x[i] = math.FMA(node, hi-lo, lo)
			bell[i] = math.FMA(2*(top-peak), x[i], -(x[i]-peak)*(x[i]-peak))
			onset[i] = -2 * width * x[i]
		}
		fmath.ExpEach(bell[:])
		fmath.Expm1Each(onset[:])
		for i, weight := range weights {
			sum -= weight * (hi - lo) * bell[i] * onset[i] / x[i]
		}
		hi = lo
	}
	return sum
}
