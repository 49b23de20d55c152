package separability

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// Cover is the chance that a set of the cell is separable, where Cover's count
// gives it: for points in general position with labels that are fair coins.
func Cover(c *experiments.Cell) float64 {
	inputs := c.Text("inputs")
	if inputs == "" || inputs == "binary" || c.Text("labels") != "random" && c.Float("label_noise") != 0.5 {
		return experiments.NoTheory()
	}
	shape := dataset.ShapeOf(c)
	return headsBelow(shape.Points-1, shape.Weights())
}

// headsBelow is 2^-n · Σ_{k<limit} C(n, k). It sums the smaller tail, so that
// it keeps its relative accuracy down to the smallest float64.
func headsBelow(n, limit int) float64 {
	switch {
	case limit <= 0:
		return 0
	case 2*limit == n+1:
		return 0.5
	case 2*limit > n+1:
		return 1 - headsBelow(n, n+1-limit)
	}
	// The term and the sum are held times 2^-exponent.
	term, sum, exponent := 1.0, 1.0, -n
	for k := 1; k < limit; k++ {
		term = float64(term*float64(n-k+1)) / float64(k)
		if sum += term; sum > 0x1p500 {
			term, sum, exponent = term*0x1p-500, sum*0x1p-500, exponent+500
		}
	}
	return math.Ldexp(sum, exponent)
}

// expectedPivots is a fit to searches on Gaussian points with random labels.
func expectedPivots(shape dataset.Shape) float64 {
	weights := float64(shape.Weights())
	load := min(float64(shape.Points)/weights/2, 1)
	return weights * load * (1 + float64(load*0.045*fmath.Pow(weights, 0.6)))
}

// Cost estimates the drawing and deciding of one run.
func Cost(c *experiments.Cell) experiments.Cost {
	shape, cost := dataset.ShapeOf(c), dataset.Cost(c)
	weights := float64(min(shape.Weights(), shape.Points+5))
	points := min(float64(shape.Points), float64(4*weights)+32)
	// The most is needed when a file has to be conditioned whole.
	held := points
	if !c.Has("inputs") {
		held = float64(shape.Points)
	}
	cost.Bytes += int64(24*weights*weights) + int64(48*held*weights)
	switch taught := c.Has("labels") && c.Text("labels") != "random" && c.Float("label_noise") == 0; {
	case taught:
	case shape.Dims == 2 && cost.Lanes > 1:
		cost.Nanos += min(float64(shape.Points), 20)
	case fitsSide(shape) && cost.Lanes > 1:
		cost.Nanos += 50 + float64(0.15*expectedPivots(shape)*points*weights)
	case dataset.Shared(c):
		cost.Nanos += 2
	default:
		perPivot := 80 + float64(0.5*weights) + float64(0.012*points*weights)
		cost.Nanos += 100 + float64(0.4*points*weights) + float64(expectedPivots(shape)*perPivot)
	}
	return cost
}
