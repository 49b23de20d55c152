package backprop

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// Activation is the function that turns a unit's weighted sum into its output.
type Activation uint8

// The activations. With ReLU the output unit is linear.
const (
	Tanh Activation = iota
	Sigmoid
	Linear
	ReLU
)

// Of is a hidden unit's output for a weighted sum.
func (a Activation) Of(sum float64) float64 {
	sums := [laneStep]float64{sum}
	units[a].activate(sums[:])
	return sums[0]
}

// unit describes an activation. The targets are centre ± reach.
type unit struct {
	// A bounded output is centre + reach·tanh(gain·sum/2). Others have no gain.
	gain, centre, reach float64
	// The slope is this polynomial in the output, highest power first, up to 1.
	slopePoly [3]float64
	rectifies bool
}

var units = [...]unit{
	Tanh:    {gain: 2, reach: 1, slopePoly: [3]float64{-1, 0, 1}},
	Sigmoid: {gain: 1, centre: 0.5, reach: 0.5, slopePoly: [3]float64{-1, 1, 0}},
	Linear:  {reach: 1, slopePoly: [3]float64{0, 0, 1}},
	ReLU:    {rectifies: true, slopePoly: [3]float64{0, math.MaxFloat64, 0}},
}

var (
	// leastMargin is how far on its label's side an output must lie. Outputs
	// that are rounding noise around the boundary must not solve a set.
	leastMargin = 0x1p-30
	// velocityFloor is added and taken away, so that a velocity that decays
	// never becomes denormal.
	velocityFloor = 0x1p-400
)

// The vector forms of the kernels below take multiples of laneStep values.

func (u *unit) activate(x []float64) {
	if u.rectifies {
		rectify(x)
	} else if u.gain != 0 {
		squash(x, u)
	}
}

func (u *unit) slope(output float64) float64 {
	if slope := math.FMA(math.FMA(u.slopePoly[0], output, u.slopePoly[1]), output, u.slopePoly[2]); slope < 1 {
		return slope
	}
	return 1
}

func squashGo(x []float64, u *unit) {
	for i, sum := range x {
		grown := fmath.Expm1(float64(sum * u.gain))
		x[i] = math.FMA(grown/(grown+2), u.reach, u.centre)
	}
}

func rectifyGo(x []float64) {
	for i, sum := range x {
		if sum < 0 {
			x[i] = 0
		}
	}
}

func scaleBySlopeGo(deltas, outputs []float64, u *unit) {
	for i, output := range outputs[:len(deltas)] {
		deltas[i] *= u.slope(output)
	}
}

// tally adds up each lane's squared errors and mistakes.
type tally struct{ loss, mistakes [MostLanes]float64 }

// compareGo tallies the outputs, and replaces each with its delta: its error
// times its slope. A label of 0 marks padding.
func compareGo(outputs, labels []float64, u *unit, t *tally, lanes int) {
	for first := 0; first < len(outputs); first += lanes {
		for lane, label := range labels[first:][:lanes] {
			output, counts := outputs[first+lane], math.Abs(label)
			miss := (math.FMA(label, u.reach, u.centre) - output) * counts
			t.loss[lane] = math.FMA(miss, miss, t.loss[lane])
			if !((output-u.centre)*label > leastMargin) {
				t.mistakes[lane] += counts
			}
			outputs[first+lane] = u.slope(output) * miss
		}
	}
}

// descendGo is velocity = momentum·velocity + rate·pull, and weights += velocity.
func descendGo(weights, velocity, pull []float64, rate, momentum float64) {
	for i := range weights {
		velocity[i] = math.FMA(rate, pull[i], math.FMA(momentum, velocity[i], velocityFloor)) - velocityFloor
		weights[i] += velocity[i]
	}
}
