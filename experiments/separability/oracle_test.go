package separability

import (
	"math/big"

	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// oracle shares nothing with the judge. It asks whether the origin is a convex
// mix of the signed points, by phase one of the textbook primal simplex method
// with Bland's rule, on a tableau of rationals.
func oracle(set *dataset.Set) (isSeparable bool) {
	n, equations := set.Points, set.Weights()+1
	tableau, basis := make([][]big.Rat, equations+1), make([]int, equations)
	for k := range tableau {
		tableau[k] = make([]big.Rat, n+1)
	}
	objective := tableau[equations]
	for k, row := range tableau[:equations] {
		basis[k] = n + k
		for i := range n {
			switch {
			case k < set.Dims:
				row[i].SetFloat64(set.Y[i] * set.X[i*set.Dims+k])
			case k < equations-1:
				row[i].SetFloat64(set.Y[i])
			default:
				row[i].SetInt64(1)
			}
			objective[i].Add(&objective[i], &row[i])
		}
	}
	tableau[equations-1][n].SetInt64(1)
	objective[n].SetInt64(1)
	for {
		entering := 0
		for entering < n && objective[entering].Sign() <= 0 {
			entering++
		}
		if entering == n {
			return objective[n].Sign() > 0
		}
		leaving, least := -1, new(big.Rat)
		for k, row := range tableau[:equations] {
			if row[entering].Sign() <= 0 {
				continue
			}
			ratio := new(big.Rat).Quo(&row[n], &row[entering])
			if order := ratio.Cmp(least); leaving < 0 || order < 0 || order == 0 && basis[k] < basis[leaving] {
				leaving, least = k, ratio
			}
		}
		basis[leaving] = entering
		for k, row := range tableau {
			if k == leaving {
				continue
			}
			factor := new(big.Rat).Quo(&row[entering], &tableau[leaving][entering])
			for i := range row {
				row[i].Sub(&row[i], new(big.Rat).Mul(factor, &tableau[leaving][i]))
			}
		}
	}
}
