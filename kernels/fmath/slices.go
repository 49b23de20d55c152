package fmath

// The vector kernels take a multiple of this many values.
const block = 8

// ExpEach replaces each value with its [Exp].
func ExpEach(x []float64) { inBlocks(x, expEach, expEachGo) }

// Expm1Each replaces each value with its [Expm1].
func Expm1Each(x []float64) { inBlocks(x, expm1Each, expm1EachGo) }

// LogEach replaces each value, which is finite and at least 2^-1022, with its [Log].
func LogEach(x []float64) { inBlocks(x, logEach, logEachGo) }

func inBlocks(x []float64, vector, twin func([]float64)) {
	whole := len(x) &^ (block - 1)
	vector(x[:whole])
	twin(x[whole:])
}

func expEachGo(x []float64)   { each(x, Exp) }
func expm1EachGo(x []float64) { each(x, Expm1) }
func logEachGo(x []float64)   { each(x, Log) }

func each(x []float64, function func(float64) float64) {
	for i := range x {
		x[i] = function(x[i])
	}
}
