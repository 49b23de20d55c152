package ode

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

//go:generate go run -C ../gen ./ode

// vectorRun is the multiple of values that the vector kernels take.
const vectorRun = 32

// addScaled sets dst to y + scale·slope.
func addScaled(dst, y, slope []float64, scale float64) {
	if len(dst)%vectorRun == 0 {
		addScaledRuns(dst, y[:len(dst)], slope[:len(dst)], scale)
	} else {
		addScaledRunsGo(dst, y, slope, scale)
	}
}

func addScaledRunsGo(dst, y, slope []float64, scale float64) {
	y, slope = y[:len(dst)], slope[:len(dst)]
	for i := range dst {
		dst[i] = math.FMA(scale, slope[i], y[i])
	}
}

// relax sets dst to y + slope·(1 - e^(-rate·h))/rate.
func relax(dst, y, slope, rate []float64, h float64) {
	if len(dst)%vectorRun == 0 {
		relaxRuns(dst, y[:len(dst)], slope[:len(dst)], rate[:len(dst)], h)
	} else {
		relaxRunsGo(dst, y, slope, rate, h)
	}
}

func relaxRunsGo(dst, y, slope, rate []float64, h float64) {
	for i := range dst {
		dst[i] = math.FMA(-slope[i]/rate[i], fmath.Expm1(-h*rate[i]), y[i])
	}
}

// damp sets dst to y + slope/(1/h + rate).
func damp(dst, y, slope, rate []float64, h float64) {
	if len(dst)%vectorRun == 0 {
		dampRuns(dst, y[:len(dst)], slope[:len(dst)], rate[:len(dst)], 1/h)
	} else {
		dampRunsGo(dst, y, slope, rate, 1/h)
	}
}

func dampRunsGo(dst, y, slope, rate []float64, frequency float64) {
	for i := range dst {
		dst[i] = slope[i]/(frequency+rate[i]) + y[i]
	}
}
