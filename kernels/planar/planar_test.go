package planar

import (
	"math/rand/v2"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
)

// hasEdge decides by brute force, for whole coordinates. If the differences lie
// in an open half-plane, one of them has all the others to its left or straight ahead.
func hasEdge(x, y []float64, lane int, bias bool) bool {
	var differences []vector
	point := func(i int) vector { return vector{x[2*i+lane], x[2*i+Lanes+lane]} }
	for i := 0; i < len(y); i += Lanes {
		p, label := point(i), y[i+lane]
		if !bias {
			differences = append(differences, vector{label * p.x, label * p.y})
		}
		for j := 0; bias && j < len(y); j += Lanes {
			if label > y[j+lane] {
				differences = append(differences, vector{p.x - point(j).x, p.y - point(j).y})
			}
		}
	}
edges:
	for _, edge := range differences {
		for _, d := range differences {
			if side := edge.cross(d); side < 0 || side == 0 && edge.dot(d) <= 0 {
				continue edges
			}
		}
		return true
	}
	return differences == nil
}

func TestEveryLaneIsDecidedRightly(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var s Search
	for trial := range 300 {
		points, bias, reach := 1+trial%9+trial%10/9*35, trial%4 > 0, []int{2, 1 << 22}[trial%7%2]
		x, y := make([]float64, 2*points*Lanes), make([]float64, points*Lanes)
		for i := range x {
			x[i] = float64(r.IntN(2*reach+1) - reach)
		}
		var want uint16
		for i := range y {
			if y[i] = float64(2*r.IntN(2) - 1); trial%20 == 19 && i%2 == 0 && x[2*i-i%Lanes]*y[i] < 0 {
				y[i] = -y[i] // so that some long sets are separable
			}
		}
		for lane := range Lanes {
			if hasEdge(x, y, lane, bias) {
				want |= 1 << lane
			}
		}
		for level := range isa.Each() {
			if yes, no := s.Decide(x, y, bias, float64(reach), reach == 2); yes != want || no != ^want {
				t.Fatalf("trial %d on %s: separable %016b, inseparable %016b, want %016b", trial, level, yes, no, want)
			}
		}
	}
}
