package gradient

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/backprop"
)

func isLinearUnit(cell *experiments.Cell) bool {
	return cell.Int("hidden") == 0 && cell.Text("activation") == "linear" && cell.Int("batch") == cell.Int("points")
}

// lossTheory is the mean least-squares loss on random labels. Those have the
// identity as their covariance, and the fit projects them onto as many
// dimensions as there are weights, so that points − weights is left. It holds
// only if the rate is stable for every set, and the budget lets runs settle.
func lossTheory(cell *experiments.Cell) float64 {
	if !isLinearUnit(cell) || cell.Text("stop") != "settled" || cell.Text("labels") != "random" || cell.Text("inputs") == "binary" {
		return experiments.NoTheory()
	}
	c := configOf(cell)
	// An epoch takes this share off the slowest part of the loss.
	decay := min(4*c.Rate*flattest(cell, &c)/(1-c.Momentum), 1-c.Momentum)
	if c.Rate*drawnScale(cell).steepest > 1+c.Momentum || decay*float64(cell.Int("max_epochs")) < 5 {
		return experiments.NoTheory()
	}
	return float64(max(0, c.Points-c.Width()))
}

// flattest is about the least eigenvalue of XᵀX above 0: the lower edge of the
// Marchenko–Pastur law, times the least mean square of the inputs in any direction.
func flattest(cell *experiments.Cell, c *backprop.Config) float64 {
	square := map[string]float64{"gaussian": 1, "centered": 1. / 3, "uniform": 1. / 12}[cell.Text("inputs")]
	if cell.Text("inputs") == "uniform" && c.Bias { // their mean nearly repeats the bias input
		square /= 1 + float64(float64(c.Dims)/4)
	}
	gap := math.Sqrt(float64(c.Points)) - math.Sqrt(float64(c.Width()))
	return square * gap * gap
}

// leastSquares is the least loss of a linear unit, and the rate past which
// whole-batch descent without momentum diverges. E has the curvature 2·XᵀX, so
// that is one over the largest eigenvalue of XᵀX.
func leastSquares(set *dataset.Set) (loss, limit float64) {
	x, bias := mat.NewDense(set.Points, set.Weights(), nil), set.Weights()-set.Dims
	for i := range set.Points {
		x.Set(i, 0, 1)
		copy(x.RawRowView(i)[bias:], set.X[i*set.Dims:])
	}
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThin) {
		return math.NaN(), math.NaN()
	}
	rank := svd.Rank(1e-14)
	if rank == 0 {
		return float64(set.Points), math.Inf(1)
	}
	var weights, miss mat.VecDense
	y := mat.NewVecDense(set.Points, set.Y)
	svd.SolveVecTo(&weights, y, rank)
	miss.MulVec(x, &weights)
	miss.SubVec(y, &miss)
	largest := svd.Values(nil)[0]
	return mat.Dot(&miss, &miss), 1 / (largest * largest)
}
