// Package hh is the Hodgkin–Huxley model of the squid axon at 6.3 °C, with the
// resting potential at -65 mV. Units are ms, mV, µA/cm² and mS/cm², and the
// capacitance is 1 µF/cm².
package hh

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

//go:generate go run -C ../gen ./hh

// The resting and reversal potentials, and the conductances.
const (
	Rest = -65.0

	ENa, EK, ELeak = 50.0, -77.0, -54.387
	GNa, GK, GLeak = 120.0, 36.0, 0.3
)

// Variables is the count of v and the gates m, h and n.
const Variables = 4

// Run is the multiple of neurons that takes the vector path.
const Run = 32

const e25, e30 = 12.182493960703473, 20.085536923187668 // e^2.5 and e^3

var constants = [...]float64{Rest, ENa, EK, ELeak, GNa, GK, GLeak, e25, e30} //nolint:unused // read by the assembly

// System is neurons that all receive one current, as an [ode.System].
type System struct {
	Current func(t float64) float64
	spare   []float64
}

// Variables is [Variables].
func (*System) Variables() int { return Variables }

// Derive sets the slopes and rates of the state y.
func (s *System) Derive(t float64, y, slope, rate []float64) {
	if rate == nil {
		if len(s.spare) < len(y) {
			s.spare = ode.Aligned(len(y))
		}
		rate = s.spare
	}
	if len(y)%(Variables*Run) == 0 {
		derive(y, slope[:len(y)], rate[:len(y)], s.Current(t))
	} else {
		deriveGo(y, slope, rate, s.Current(t))
	}
}

// Resting is the state of so many neurons at [Rest], with their gates settled.
func Resting(neurons int) []float64 {
	var slope, rate [Variables]float64
	one := [Variables]float64{Rest}
	deriveGo(one[:], slope[:], rate[:], 0)
	for gate := 1; gate < Variables; gate++ {
		one[gate] = slope[gate] / rate[gate]
	}
	y := ode.Aligned(Variables * neurons)
	for i := range y {
		y[i] = one[i/neurons]
	}
	return y
}

// ramp is x/(e^x - 1), given e^x - 1. Where that reads 0/0 it is its series.
func ramp(x, expm1 float64) float64 {
	if math.Abs(x) < 1./16 {
		return math.FMA(math.FMA(math.FMA(x*x, -1./720, 1./12), x, -0.5), x, 1)
	}
	return x / expm1
}

// deriveGo takes one exponential a neuron. With u = v - Rest, the model needs
// e^(-u/d) for d = 10, 18, 20 and 80, which are all powers of e^(-u/720).
func deriveGo(y, slope, rate []float64, current float64) {
	size := len(y) / Variables
	roots := rate[:size] // until v's rates take their place
	for i := range roots {
		roots[i] = (y[i] - Rest) * (-1. / 720)
	}
	fmath.ExpEach(roots)
	for i, root := range roots {
		gate := func(which int, opening, closing, scale float64) float64 {
			at := which*size + i
			rate[at] = math.FMA(closing, scale, opening)
			slope[at] = math.FMA(-rate[at], y[at], opening)
			return y[at]
		}
		v := y[i]
		u := v - Rest
		fourth := root * root * (root * root)
		by80 := fourth * fourth * root
		by20 := by80 * by80 * (by80 * by80)
		by10 := by20 * by20

		m := gate(1, ramp(math.FMA(u, -0.1, 2.5), math.FMA(by10, e25, -1)), by20*fourth, 4)
		h := gate(2, 0.07*by20, 1/math.FMA(by10, e30, 1), 1)
		n := gate(3, 0.1*ramp(math.FMA(u, -0.1, 1), math.FMA(by10, math.E, -1)), by80, 0.125)

		sodium, potassium := float64(m*m*(m*h)*GNa), float64(n*n*(n*n)*GK)
		slope[i] = math.FMA(sodium, ENa-v, math.FMA(potassium, EK-v, math.FMA(ELeak-v, GLeak, current)))
		rate[i] = sodium + potassium + GLeak
	}
}
