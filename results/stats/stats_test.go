package stats

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
)

func statOf(values ...float64) experiments.Stat {
	var t Tally
	t.addNumbers(values)
	return t.Stat(experiments.Float)
}

// samples has values of one size, small integers, or any size and sign.
var samples = rapid.Custom(func(t *rapid.T) []float64 {
	value := rapid.SampledFrom([]*rapid.Generator[float64]{
		rapid.Float64Range(1e9, 1e9+1), rapid.Float64Range(-1e300, 1e300), rapid.Float64Range(-1e-308, 1e-308),
		rapid.Map(rapid.IntRange(-3, 300), func(n int) float64 { return float64(n) }),
	}).Draw(t, "values")
	n := rapid.IntRange(2, 3*fewValues).Draw(t, "n")
	return rapid.SliceOfN(value, n, n).Draw(t, "sample")
})

func TestAnyOrderAndGroupingGivesTheSameBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := samples.Draw(t, "values")
		var sum, part Totals
		var packed Sum
		for group := range slices.Chunk(rapid.Permutation(values).Draw(t, "order"), rapid.IntRange(1, 100).Draw(t, "group")) {
			part.Reset(1)
			part.Tallies[0].addNumbers(group)
			packed.Add(part.Append(nil), 1)
		}
		packed.Load(&sum, 1)
		if got, want := fmt.Sprint(sum.Tallies[0].Stat(experiments.Float)), fmt.Sprint(statOf(values...)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestMeanAndSDAgreeWithExactArithmetic(t *testing.T) {
	exact := func(v float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(v) }
	rapid.Check(t, func(t *rapid.T) {
		values := samples.Draw(t, "values")
		n, mean, squares := float64(len(values)), exact(0), exact(0)
		for _, v := range values {
			mean.Add(mean, exact(v))
		}
		mean.Quo(mean, exact(n))
		for _, v := range values {
			d := exact(v)
			squares.Add(squares, d.Mul(d.Sub(d, mean), d))
		}
		wantMean, _ := mean.Float64()
		wantSD, _ := new(big.Float).SetPrec(100).Sqrt(squares.Quo(squares, exact(n-1))).Float64()
		got := statOf(values...)
		if math.Abs(got.Mean-wantMean) > 5e-324 || math.Abs(got.SD-wantSD) > 3e-16*wantSD+5e-324 ||
			got.Min != slices.Min(values) || got.Max != slices.Max(values) {
			t.Fatalf("got %+v, want mean %v and SD %v", got, wantMean, wantSD)
		}
	})
}

func TestQuantilesAreWithinOnePercent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"heavy tail": func() float64 { return math.Floor(1 / random.Float64()) },
		"wide":       func() float64 { return math.Exp(100 * random.NormFloat64()) },
		"narrow":     func() float64 { return 21.65 + 1e-3*random.NormFloat64() },
		"negative":   func() float64 { return -65 + 20*random.NormFloat64() },
		"mostly 0":   func() float64 { return max(random.NormFloat64()-1, 0) },
	} {
		for _, n := range []int{11, 71, 1001, 20_001} {
			values := make([]float64, n)
			for i := range values {
				values[i] = draw()
			}
			s := statOf(values...)
			slices.Sort(values)
			for _, q := range [][2]float64{{s.Median, values[n/2]}, {s.Q90, values[(n-1)/10*9]}} {
				if math.Abs(q[0]-q[1]) > 0.008*math.Abs(q[1]) {
					t.Errorf("%s, %d values: got %v, want %v", name, n, q[0], q[1])
				}
			}
		}
	}
	if s := statOf(4, 1, 3, 2); s.Median != 2.5 || math.Abs(s.Q90-3.7) > 1e-15 {
		t.Errorf("a few values must give NumPy's quantiles: %+v", s)
	}
}

func TestFewerThanTwoValues(t *testing.T) {
	for got, want := range map[string]string{
		fmt.Sprint(statOf()):                     "{0 0 NaN NaN NaN NaN NaN NaN NaN NaN NaN}",
		fmt.Sprint(statOf(7)):                    "{1 0 7 NaN NaN NaN 7 7 7 7 NaN}",
		fmt.Sprint(statOf(math.Copysign(0, -1))): "{1 0 0 NaN NaN NaN 0 0 0 0 NaN}",
		fmt.Sprint(statOf(0.1, 0.1, 0.1)):        "{3 0 0.1 0.1 0.1 0 0.1 0.1 0.1 0.1 NaN}",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWilsonAgreesWithSciPy(t *testing.T) {
	// From scipy.stats.binomtest(k, n).proportion_ci(method="wilson").
	for _, c := range []struct {
		k, n   int64
		lo, hi float64
	}{
		{0, 10, 0.0, 0.27753279986288926},
		{10, 10, 0.7224672001371109, 1.0},
		{3, 20, 0.05236874589621662, 0.3604188647407569},
		{1, 1, 0.20654931437723745, 1.0},
		{687500, 1000000, 0.6865908135675659, 0.68840774589091},
	} {
		if lo, hi := wilson(c.k, c.n); math.Abs(lo-c.lo)+math.Abs(hi-c.hi) > 1e-14 {
			t.Errorf("%d of %d gives %v to %v", c.k, c.n, lo, hi)
		}
	}
}

func TestStudentAgreesWithGonum(t *testing.T) {
	for df := int64(1); df < 1e5; df += 1 + df/40*df {
		want := distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile(0.975)
		if got := student(df); math.Abs(got-want) > 2e-8*want {
			t.Errorf("%d degrees of freedom: got %v, want %v", df, got, want)
		}
	}
	if s := statOf(1, 3); math.Abs(s.Hi-2-math.Tan(0.475*math.Pi)) > 1e-10 { // Cauchy's quantile
		t.Errorf("the interval of two values ends at %v", s.Hi)
	}
}

func TestSumsDoNotOverflow(t *testing.T) {
	var total Tally
	total.addNumbers(slices.Repeat([]float64{math.MaxFloat64, math.MaxFloat64 / 2}, 64))
	for range 54 {
		var twin Tally
		twin.merge(&total)
		total.merge(&twin)
	}
	s := total.Stat(experiments.Float)
	if s.N != 1<<61 || s.Mean != 0.75*math.MaxFloat64 || math.Abs(s.SD/(math.MaxFloat64/4)-1) > 1e-15 || s.Q90 != math.MaxFloat64 {
		t.Errorf("got %+v", s)
	}
}
