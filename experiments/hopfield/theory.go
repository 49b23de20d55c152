package hopfield

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
)

// recallTheory is 1 for an intact cue under the projection rule, which makes
// every stored pattern a fixed point.
func recallTheory(cell *experiments.Cell) float64 {
	if cell.Text("rule") == "projection" && cell.Float("flip") == 0 {
		return 1
	}
	return experiments.NoTheory()
}

func overlapTheory(cell *experiments.Cell) float64 {
	if cell.Text("rule") == "hebb" && cell.Float("flip") == 0 {
		return retrievalOverlap(cell.Float("load"))
	}
	return recallTheory(cell)
}

// retrievalOverlap is erf(y) for the largest root of
// y·√(2α) = erf(y) - 2y·exp(-y²)/√π. Newton's method comes down to it from
// above, since the right side is concave there. Past capacity there is none.
func retrievalOverlap(load float64) float64 {
	slope := math.Sqrt(2 * load)
	for y := 1 / slope; y > 1; {
		bell := 2 / math.SqrtPi * math.Exp(-y*y)
		rise := slope - 2*y*y*bell
		if rise <= 0 {
			break
		}
		step := (y*slope - math.Erf(y) + y*bell) / rise
		if y -= step; step < 1e-12 {
			return math.Erf(y)
		}
	}
	return experiments.NoTheory()
}
