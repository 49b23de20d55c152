package fmath

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
)

func samples(n int, draw func(u float64) float64) []float64 {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	x := make([]float64, n)
	for i := range x {
		x[i] = draw(2*random.Float64() - 1)
	}
	return x
}

func wide(u float64) float64     { return 700 * u * u * u * u * u }
func positive(u float64) float64 { return math.Exp(wide(u)) }

func TestAgreesWithPackageMath(t *testing.T) {
	for name, c := range map[string]struct {
		got, want, draw func(float64) float64
	}{
		"Exp":   {Exp, math.Exp, wide},
		"Expm1": {Expm1, math.Expm1, wide},
		"Log":   {Log, math.Log, positive},
		"Log1p": {Log1p, math.Log1p, func(u float64) float64 { return math.Expm1(30 * u * u * u) }},
	} {
		for _, x := range samples(20000, c.draw) {
			if got, want := c.got(x), c.want(x); !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
				t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
			}
		}
	}
	for _, turns := range samples(20000, func(u float64) float64 { return u }) {
		sin, cos := SincosTurns(turns)
		if wantSin, wantCos := math.Sincos(2 * math.Pi * turns); !(math.Hypot(sin-wantSin, cos-wantCos) < 2e-15) {
			t.Fatalf("SincosTurns(%v) = %v, %v, want %v, %v", turns, sin, cos, wantSin, wantCos)
		}
	}
}

func TestEdges(t *testing.T) {
	inf := math.Inf(1)
	for i, c := range [][2]float64{
		{Exp(0), 1}, {Exp(-inf), 0}, {Exp(-800), 0}, {Exp(800), inf}, {Expm1(0), 0}, {Expm1(-800), -1},
		{Log(1), 0}, {Log(0), -inf}, {Log(inf), inf}, {Log1p(-1), -inf}, {Log1p(1e-300), 1e-300},
		{math.Round(Log(0x1p-1070) / math.Ln2), -1070}, {math.Round(Pow(2, 10) * 1e9), 1024e9},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	if !math.IsNaN(Exp(math.NaN())) || !math.IsNaN(Log(-1)) {
		t.Error("NaN was lost")
	}
}

func TestVectorsMatchTwins(t *testing.T) {
	beyond := func(u float64) float64 { return 1.1 * wide(u) }
	for name, c := range map[string]struct {
		each       func([]float64)
		twin, draw func(float64) float64
	}{"Exp": {ExpEach, Exp, beyond}, "Expm1": {Expm1Each, Expm1, beyond}, "Log": {LogEach, Log, positive}} {
		for level := range isa.Each() {
			for _, n := range []int{0, 1, 7, 8, 9, 31, 10007} {
				got := samples(n+2, c.draw)
				want := slices.Clone(got)
				each(want[1:n+1], c.twin)
				if c.each(got[1 : n+1]); !slices.Equal(got, want) {
					t.Errorf("%s of %d values differs on %s", name, n, level)
				}
			}
		}
	}
}
