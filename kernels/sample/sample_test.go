package sample

import (
	"math"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

func TestKernelsMatchTheirTwins(t *testing.T) {
	for _, rows := range []int{1, 3, 64, 131} {
		n := rows * Lanes
		var bank rng.Bank
		bank.Seed(rng.NewKey("sample"), int64(rows))
		x := make([]float64, 4*n+4*Lanes)
		bank.Normal(x)
		x[0], x[1] = 0, math.Copysign(0, -1)
		for name, kernel := range map[string]func(dst []float64){
			"signs":    func(dst []float64) { own := bank; Signs(dst[:n], &own) },
			"centre":   func(dst []float64) { Centre(dst[:n]) },
			"margins":  func(dst []float64) { Margins(dst[:n], x[1:], x[:4*Lanes]) },
			"classify": func(dst []float64) { Classify(dst[:n], (*[Lanes]float64)(dst[2*n:])) },
			"flip":     func(dst []float64) { Flip(dst[:n], x[1:], 0.1) },
		} {
			var want []float64
			for level := range isa.Each() {
				got := slices.Clone(x)
				if kernel(got); want == nil {
					want = got
				}
				if !slices.Equal(got, want) || slices.Equal(got, x) || !slices.Equal(got[n:2*n], x[n:2*n]) {
					t.Errorf("%s on %d rows differs on %s", name, rows, level)
				}
			}
		}
	}
}
