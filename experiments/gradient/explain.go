package gradient

import (
	"fmt"
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/internal/rerun"
	"github.com/neurosweep/neurosweep/experiments/separability"
	"github.com/neurosweep/neurosweep/kernels/backprop"
)

// mostFitted bounds points·weights² for the direct least-squares fit, to about a second.
const mostFitted = 1e9

func pictures(run experiments.Recorded) []experiments.Figure {
	curve := run.Tables["curve"]
	if len(curve) == 0 || curve[0].Len() == 0 {
		return nil
	}
	epochs := make([]float64, curve[0].Len())
	for i, epoch := range curve[0].Ints {
		epochs[i] = float64(epoch)
	}
	return []experiments.Figure{{
		Name: "learning-curve", Title: "Learning curve",
		X: experiments.Axis{Label: "epoch"}, Y: experiments.Axis{Label: "summed squared error"},
		Series: []experiments.Series{{Mark: experiments.Line, X: epochs, Y: curve[1].Floats}},
	}}
}

// explain shows whether one unit could solve the set, and what was learned.
func explain(cell *experiments.Cell, seed int64) (experiments.Detail, error) {
	table, err := rerun.Table(cell, seed, "weights")
	if err != nil {
		return experiments.Detail{}, err
	}
	var weights, plane []float64
	if table != nil {
		weights = table[2].Floats
	}
	config := configOf(cell)
	if config.Hidden == 0 {
		plane = weights
	}
	detail, err := separability.Explain(cell, seed, plane)
	if err != nil {
		return detail, err
	}
	if config.Hidden > 0 && config.Dims == 2 && weights != nil && len(detail.Figures) > 0 {
		figure := &detail.Figures[0]
		figure.Series = append(figure.Series, boundary(figure.X, figure.Y, func(x, y float64) float64 { return outputSum(&config, weights, x, y) }))
	}
	if isLinearUnit(cell) && float64(config.Points)*math.Pow(float64(config.Width()), 2) <= mostFitted {
		var drawer dataset.Drawer
		if err := drawer.Use(cell); err != nil {
			return detail, err
		}
		loss, limit := leastSquares(drawer.Set(seed))
		detail.Findings = append(detail.Findings, experiments.Finding{
			Title: "A linear unit on this set", Header: []string{"least-squares loss", "diverges above a learning_rate of"},
			Rows: [][]string{{fmt.Sprintf("%.8g", loss), fmt.Sprintf("%.6g", limit*(1+config.Momentum))}},
		})
	}
	return detail, nil
}

// outputSum is the weighted sum of the output unit at a point of the plane.
func outputSum(c *backprop.Config, weights []float64, x, y float64) (sum float64) {
	top := weights[c.Hidden*c.Width():]
	if c.Bias {
		sum, top = top[0], top[1:]
	}
	for h, weight := range top {
		unit := weights[h*c.Width():][:c.Width()]
		drive := x*unit[len(unit)-2] + y*unit[len(unit)-1]
		if c.Bias {
			drive += unit[0]
		}
		sum += weight * c.Activation.Of(drive)
	}
	return sum
}

// boundary traces where a function changes sign, by marching squares.
func boundary(across, up experiments.Axis, f func(x, y float64) float64) experiments.Series {
	const squares = 100
	type corner struct{ x, y, value float64 }
	var grid [squares + 1][squares + 1]corner
	for i := range grid {
		for j := range grid[i] {
			x, y := across.Min+(across.Max-across.Min)*float64(i)/squares, up.Min+(up.Max-up.Min)*float64(j)/squares
			grid[i][j] = corner{x, y, f(x, y)}
		}
	}
	line := experiments.Series{Label: "learned boundary", Mark: experiments.Line, Colour: 3}
	for i := range squares {
		for j := range squares {
			around, crossings := [5]corner{grid[i][j], grid[i+1][j], grid[i+1][j+1], grid[i][j+1], grid[i][j]}, 0
			for k, a := range around[:4] {
				if b := around[k+1]; a.value < 0 != (b.value < 0) {
					share := a.value / (a.value - b.value)
					line.X, line.Y = append(line.X, a.x+share*(b.x-a.x)), append(line.Y, a.y+share*(b.y-a.y))
					if crossings++; crossings%2 == 0 {
						line.X, line.Y = append(line.X, math.NaN()), append(line.Y, math.NaN())
					}
				}
			}
		}
	}
	return line
}
