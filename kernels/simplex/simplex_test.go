package simplex

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

func drawn[T linear.Float](n int, draw func() float64) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(draw())
	}
	return values
}

func coin(r *rand.Rand) func() float64 { return func() float64 { return float64(2*r.IntN(2) - 1) } }

// sameEverywhere runs a kernel on small whole numbers, on which no path rounds,
// and compares all that it returns and leaves in memory with its twin's.
func sameEverywhere[T linear.Float](t *testing.T, name string, kernel func(a, b, c []T, r *rand.Rand) any) {
	var want string
	for level := range isa.Each() {
		r := rand.New(rand.NewPCG(7, 8))
		whole := func() float64 { return float64(1 + r.IntN(99)) }
		a, b, c := drawn[T](2048, whole), drawn[T](2048, whole), drawn[T](2048, whole)
		if got := fmt.Sprint(kernel(a, b, c, r), a, b, c); want == "" {
			want = got
		} else if got != want {
			t.Errorf("%s differs on %s", name, level)
		}
	}
}

func testSteps[T linear.Float](t *testing.T) {
	for _, n := range []int{16, 48, 272} {
		sameEverywhere(t, "steepest", func(a, b, c []T, r *rand.Rand) any {
			k := r.IntN(n)
			a[k], b[k] = -1e8, -1
			return steepest(a[:n], b[:n], c[:n])
		})
		sameEverywhere(t, "advance", func(a, b, c []T, r *rand.Rand) any {
			a[r.IntN(n)] = -1000
			return advance(a[:n], b[:n], c[:n], 3)
		})
		sameEverywhere(t, "reprice", func(a, b, c []T, _ *rand.Rand) any { reprice(a[:n], b[:n], c[:n], 3, 0.5, 7); return nil })
	}
	for _, size := range [][2]int{{1, 9}, {4, 4}, {7, 5}, {13, 3}, {16, 11}} {
		sameEverywhere(t, "transposeSigned", func(a, _, _ []T, r *rand.Rand) any {
			transposeSigned(a, drawn[float64](size[0]*size[1], r.NormFloat64), drawn[float64](size[0], coin(r)), size[1], 32)
			return nil
		})
	}
}

func TestStepsMatchTheirTwins(t *testing.T) {
	t.Run("float32", testSteps[float32])
	t.Run("float64", testSteps[float64])
}

func TestRowKernelsMatchTheirTwins(t *testing.T) {
	for _, n := range []int{1, 2, 5, 7, 10, 11} {
		for name, kernel := range map[string]func(a, b, c []row, r *rand.Rand) any{
			"multiply":      func(a, b, c []row, _ *rand.Rand) any { multiply(a[:n], b, c[:5], 5, 1, 1); return nil },
			"transposed":    func(a, b, c []row, _ *rand.Rand) any { multiply(a[:n], b, c[:7], 1, n, 3); return nil },
			"subtractOuter": func(a, b, c []row, _ *rand.Rand) any { subtractOuter(a, b[:n], c[:3]); return nil },
			"sign": func(a, _, _ []row, r *rand.Rand) any {
				sign(a, drawn[float64](3*n*Lanes, r.NormFloat64), drawn[float64](3*Lanes, coin(r)), n, n+n%2)
				return nil
			},
			"largest": func(a, b, _ []row, r *rand.Rand) any {
				var index [Lanes]int32
				for lane := range index {
					k := r.IntN(n)
					a[k][lane], b[k][lane] = -1e5, -1
				}
				largest(&index, a[:n], b)
				return index
			},
		} {
			sameEverywhere(t, name, func(a, b, c []float32, r *rand.Rand) any { return kernel(rows(a), rows(b), rows(c), r) })
		}
	}
}

// search solves one set with a bias, and checks the answer to within rounding.
func search[T linear.Float](t *testing.T, tableau *Tableau[T], x, y []float64) Outcome {
	dims := len(x) / len(y)
	point := func(i int) []float64 { return append(slices.Clone(x[i*dims:][:dims]), 1) }
	tableau.Load(x, y, true)
	outcome := tableau.Search(20*dims+20, 1e-6)
	switch outcome {
	case Feasible:
		for i, label := range y {
			if margin := label * linear.Dot(point(i), tableau.Weights(nil)); margin < 0.1 {
				t.Fatalf("point %d has the margin %v", i, margin)
			}
		}
	case Blocked:
		shares, points := append(tableau.Mix(nil), 1), append(slices.Clone(tableau.Basis), tableau.Blocker)
		for k := range dims + 1 {
			sum := 0.0
			for j, i := range points {
				sum += shares[j] * y[i] * point(i)[k]
			}
			if math.Abs(sum) > 1e-3*slices.Max(shares) || slices.Min(shares) < -1e-6 {
				t.Fatalf("the shares %v leave %v", shares, sum)
			}
		}
	default:
		t.Fatal("the search did not end")
	}
	return outcome
}

func TestSearchesAgreeAndLanesSettleNearlyAll(t *testing.T) {
	var single Tableau[float32]
	var double Tableau[float64]
	var side Side
	for level := range isa.Each() {
		r, sets, settled := rand.New(rand.NewPCG(9, 10)), 0, 0
		for _, dims := range []int{1, 2, 3, 7, 10, 15, 16, 19} {
			points := 2*dims + 2
			x, y := drawn[float64](points*dims*Lanes, r.NormFloat64), drawn[float64](points*Lanes, coin(r))
			yes, no := side.Decide(x, y, true, 7)
			for lane := range Lanes {
				pick := func(values []float64) (own []float64) {
					for row := range slices.Chunk(values, Lanes) {
						own = append(own, row[lane])
					}
					return own
				}
				want := search(t, &double, pick(x), pick(y))
				if wrong := map[Outcome]uint16{Feasible: no, Blocked: yes}[want]; wrong>>lane&1 == 1 || search(t, &single, pick(x), pick(y)) != want {
					t.Fatalf("lane %d of %d dims on %s disagrees", lane, dims, level)
				}
				sets, settled = sets+1, settled+int((yes|no)>>lane&1)
			}
		}
		if settled < sets*9/10 {
			t.Errorf("lanes settled %d of %d sets on %s", settled, sets, level)
		}
	}
}
