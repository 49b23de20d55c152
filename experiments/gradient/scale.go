package gradient

import (
	"math"
	"slices"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/backprop"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// scale is the size of a cell's inputs, the bias included. It sets the first
// weights and the default rate.
type scale struct {
	// power is the mean of |x|².
	power float64
	// steepest bounds the largest eigenvalue of XᵀX over the batches of all runs.
	steepest float64
}

func scaleOf(cell *experiments.Cell) (scale, error) {
	if !cell.Has("data") {
		return drawnScale(cell), nil
	}
	s, err := fileScale(cell)
	if err == nil && !(s.power > 1e-80 && s.power < 1e80) {
		err = experiments.ParamErrorf("data", "the inputs in %s have a length of about %.1g; rescale them to between 1e-40 and 1e40, best near 1",
			cell.Format("data"), math.Sqrt(s.power))
	}
	return s, err
}

// drawnScale has bounds that fail for fewer than one set in 10^5.
func drawnScale(cell *experiments.Cell) scale {
	shape, batch, inputs := dataset.ShapeOf(cell), float64(cell.Int("batch")), cell.Text("inputs")
	width, power := float64(shape.Weights()), float64(shape.Dims)
	if cell.Has("gate") {
		power = float64(power / 2)
	} else if inputs == "uniform" || inputs == "centered" {
		power /= 3
	}
	power += width - float64(shape.Dims)

	steepest := float64(2*batch*power) + 42 // the trace, far into the tail of χ²
	if inputs != "gaussian" {
		steepest = min(steepest, batch*width)
	}
	if inputs != "uniform" && !cell.Has("gate") { // the top singular value, for inputs of mean 0
		edge := math.Sqrt(batch) + math.Sqrt(width) + 5
		steepest = min(steepest, edge*edge)
	}
	return scale{power, steepest}
}

// fileScale looks at every row of the file, however many a run draws.
func fileScale(cell *experiments.Cell) (scale, error) {
	type (
		squaresKey struct{ labelColumn string }
		squares    struct{ total, largest float64 }
	)
	file := cell.File("data")
	rows := len(file.Columns[0].Numbers)
	sums, err := file.Derived(squaresKey{cell.Text("label_column")}, func() (sums squares, err error) {
		whole := &experiments.Cell{Kind: cell.Kind, Values: slices.Clone(cell.Values)}
		whole.Values[cell.Kind.ParamIndex("points")] = int64(rows)
		var drawer dataset.Drawer
		if err := drawer.Use(whole); err != nil {
			return sums, err
		}
		for x := range slices.Chunk(drawer.Set(0).X, drawer.Dims) {
			square := linear.Dot(x, x)
			sums = squares{sums.total + square, max(sums.largest, square)}
		}
		return sums, nil
	})
	batch := float64(cell.Int("batch"))
	s := scale{sums.total / float64(rows), min(batch*sums.largest, sums.total)}
	if cell.Bool("bias") || s.power == 0 {
		s = scale{s.power + 1, s.steepest + batch}
	}
	return s, err
}

// stableRate is half of what the mean trace of XᵀX, batch·power, allows a linear
// unit. Each hidden unit adds about 1 to that power, and a sigmoid has a
// sixteenth of the curvature. An output that can diverge must also bear the
// steepest batch, even after the rate is rounded to two digits.
func stableRate(c *backprop.Config, s scale) float64 {
	rate := 1 / (2 * float64(max(c.Batch, 4)) * (s.power + float64(c.Hidden)))
	switch c.Activation {
	case backprop.Sigmoid:
		rate *= 16
	case backprop.Linear, backprop.ReLU:
		rate = min(rate, 0.9/s.steepest)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'e', 1, 64), 64)
	return rounded
}

// firstReach gives a hidden unit's first sums a variance of 1, or of 4 for the
// flatter sigmoid, and keeps the output unit's well short of saturation.
func firstReach(c *backprop.Config, power, factor float64) (hidden, output float64) {
	if c.Activation == backprop.Sigmoid {
		factor *= 2
	}
	hidden = factor * math.Sqrt(3/power)
	if c.Hidden == 0 {
		return 0, hidden / 10
	}
	return hidden, factor / math.Sqrt(float64(c.Hidden+1))
}
