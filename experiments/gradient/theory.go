package gradient

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// inputPower is the mean of |x|² over the cell's inputs, the bias included.
// It sets the scale of the first weights and of the default rate.
func inputPower(cell *experiments.Cell) (power float64, err error) {
	dims := float64(cell.Int("dims"))
	switch inputs := cell.Text("inputs"); {
	case cell.Has("data"):
		power, err = filePower(cell)
	case cell.Has("gate"):
		power = dims / 2
	case inputs == "uniform" || inputs == "centered":
		power = dims / 3
	default:
		power = dims
	}
	if cell.Bool("bias") || power == 0 {
		power++
	}
	if err == nil && !(power > 1e-80 && power < 1e80) {
		err = experiments.ParamErrorf("data", "the inputs in %s have a length of about %.1g; rescale them to between 1e-40 and 1e40, best near 1",
			cell.Format("data"), math.Sqrt(power))
	}
	return power, err
}

// filePower looks at every row of the file, however many a run draws.
func filePower(cell *experiments.Cell) (float64, error) {
	type powerKey struct{ labelColumn string }
	file := cell.File("data")
	return experiments.Derived(file, powerKey{cell.Text("label_column")}, func() (float64, error) {
		whole := &experiments.Cell{Kind: cell.Kind, Values: slices.Clone(cell.Values)}
		rows := len(file.Columns[0].Numbers)
		whole.Values[cell.Kind.ParamIndex("points")] = int64(rows)
		var drawer dataset.Drawer
		if err := drawer.Use(whole); err != nil {
			return 0, err
		}
		x := drawer.Set(0).X
		return linear.Dot(x, x) / float64(rows), nil
	})
}

func isLinearUnit(cell *experiments.Cell) bool {
	return cell.Int("hidden") == 0 && cell.Text("activation") == "linear" && cell.Int("batch") == cell.Int("points")
}

// lossTheory is the mean least-squares loss on random labels. Those have the
// identity as their covariance, and the fit projects them onto as many
// dimensions as there are weights, so that points − weights is left.
func lossTheory(cell *experiments.Cell) float64 {
	if !isLinearUnit(cell) || cell.Text("stop") != "settled" || cell.Text("labels") != "random" || cell.Text("inputs") == "binary" {
		return experiments.NoTheory()
	}
	shape := dataset.ShapeOf(cell)
	return float64(max(0, shape.Points-shape.Weights()))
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
