package network

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

const sentinel = 777

// guarded is n values in [0, 1) at an odd address, and all of them between their sentinels.
func guarded(n int, purpose string) (values, whole []float64) {
	whole, s := slices.Repeat([]float64{sentinel}, n+2), rng.NewKey(purpose).Stream()
	for i := range n {
		whole[i+1] = s.Float64()
	}
	return whole[1 : n+1 : n+1], whole
}

// sameOnEveryLevel compares what a function prints, which shows every bit of a number.
func sameOnEveryLevel(t *testing.T, name string, compute func() []any) {
	t.Helper()
	var want string
	for level := range isa.Each() {
		got := fmt.Sprint(compute()...)
		if level == isa.Portable {
			want = got
		}
		if got != want {
			t.Fatalf("%s: %s differs from the portable kernel", name, level)
		}
	}
}

func TestStepAgreesWithItsTwin(t *testing.T) {
	for form := Jump; form <= Implicit; form++ {
		for _, groups := range []int{0, 1, 2, 7} {
			sameOnEveryLevel(t, fmt.Sprint("form ", form, ", groups ", groups), func() (seen []any) {
				v, allV := guarded(groups*Group, "v")
				exc, allExc := guarded(len(v), "exc")
				inh, allInh := guarded(len(v), "inh")
				n := Neurons{Membrane{0.9, 0.01, 0.3, -0.7, -0.4, -0.8, 0}, v, exc, inh, make([]Hit, groups), false}
				for i := 0; i < len(v); i += 3 {
					v[i] = math.NaN()
				}
				for i, threshold := range []float64{0.9, 0.5, 1e9, -1e9} {
					n.Threshold = threshold
					seen = append(seen, slices.Clone(n.Step(form, i%2 == 1)), n.Unstable)
					n.InhLeak -= 0.35
				}
				return append(seen, allV, allExc, allInh)
			})
		}
	}
}

func TestOnlyNeuronsAboveTheThresholdFire(t *testing.T) {
	for level := range isa.Each() {
		for i := range 2 * Group {
			n := Neurons{Keep: 1, Threshold: 5, V: slices.Repeat([]float64{5, math.NaN()}, Group),
				Exc: make([]float64, 2*Group), Hits: make([]Hit, 2)}
			n.V[i] = math.Nextafter(5, 6)
			if got, want := n.Step(Jump, i%3 == 0), (Hit{i &^ 63, 1 << (i % 64)}); len(got) != 1 || got[0] != want {
				t.Fatalf("%s: got %v, want %v", level, got, want)
			}
		}
	}
}

func TestSliceKernelsAgreeWithTheirTwins(t *testing.T) {
	for _, n := range []int{0, Group, 5 * Group} {
		sameOnEveryLevel(t, fmt.Sprint(n, " values"), func() []any {
			v, allV := guarded(n, "v")
			sums, allSums := guarded(n, "sums")
			counts := make([]int32, n)
			for i := range counts {
				if counts[i] = int32(i * i); i%7 == 0 {
					v[i] = math.NaN()
				}
			}
			AddCounts(v, counts, -0.1)
			total, squares := Sample(sums, v, 0.3)
			Fade(v, Tiny/100)
			return []any{total, squares, allV, allSums}
		})
	}
}

func TestFadeFlushesOnlyTinyValues(t *testing.T) {
	for level := range isa.Each() {
		values := make([]float64, Group)
		copy(values, []float64{-4, Tiny, -Tiny, 2 * Tiny, math.NaN()})
		Fade(values, 0.5)
		if !slices.Equal(values[:4], []float64{-2, 0, 0, Tiny}) || !math.IsNaN(values[4]) {
			t.Errorf("%s: got %v", level, values[:5])
		}
	}
}
