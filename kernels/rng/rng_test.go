package rng

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/kernels/isa"
)

// The first outputs of the authors' reference implementations.
func TestPublishedOutputs(t *testing.T) {
	if got, want := Key(1234567).Stream(), (Stream{6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431}); got != want {
		t.Errorf("SplitMix64: got %v, want %v", got, want)
	}
	s := Stream{1, 2, 3, 4}
	for _, want := range []uint64{41943041, 58720359, 3588806011781223, 3591011842654386, 9228616714210784205} {
		if got := s.Uint64(); got != want {
			t.Errorf("xoshiro256++: got %d, want %d", got, want)
		}
	}
}

func TestBankLanesAreStreams(t *testing.T) {
	key := NewKey("test")
	for level := range isa.Each() {
		for _, n := range []int{0, 1, 15, 16, 17, 63, 64, 65, 1001} {
			var bank Bank
			bank.Seed(key, 1<<40)
			words, uniform, normal := make([]uint64, n+1), make([]float64, n+1), make([]float64, n+1)
			bank.Words(words[:n])
			bank.Uniform(uniform[:n])
			bank.Normal(normal[:n])
			if words[n] != 0 || uniform[n] != 0 || normal[n] != 0 {
				t.Fatalf("%s wrote past %d values", level, n)
			}
			for lane := range Lanes {
				s := key.With(1<<40 + int64(lane)).Stream()
				same := laneIs(words[:n], lane, 1, func() []uint64 { return []uint64{s.Uint64()} }) &&
					laneIs(uniform[:n], lane, 1, func() []float64 { return []float64{s.Float64()} }) &&
					laneIs(normal[:n], lane, 4, func() []float64 { z := s.Normals(); return z[:] })
				if !same || bank.Stream(lane) != s {
					t.Fatalf("lane %d of %d values differs on %s", lane, n, level)
				}
			}
		}
	}
}

func laneIs[T comparable](filled []T, lane, rows int, draw func() []T) bool {
	for start := 0; start < len(filled); start += rows * Lanes {
		for row, want := range draw() {
			if i := start + row*Lanes + lane; i < len(filled) && filled[i] != want {
				return false
			}
		}
	}
	return true
}

// The radius takes 5·2^24 distinct values and the angle 2^23. The slow run
// visits them all.
func TestNormalPairMatchesTwinOnEveryInput(t *testing.T) {
	skip := uint64(257)
	if os.Getenv("NEUROSWEEP_SLOW_TESTS") != "" {
		skip = 1
	}
	rows := make([]float64, 1<<13)
	for next, count := uint64(0), uint32(0); next < 1<<32; {
		for four := range slices.Chunk(rows, 4*Lanes) {
			for i := range Lanes {
				var radius, angle uint64
				for range 2 {
					radius, angle = radius<<32|min(next, 1<<32-1), angle<<32|uint64(count*0x9e3779b1)
					next += skip * max(4, next>>24)
					count++
				}
				four[i], four[Lanes+i] = math.Float64frombits(radius), math.Float64frombits(angle)
			}
		}
		want := slices.Clone(rows)
		boxMullerGo(want)
		for level := range isa.Each() {
			if level == isa.Portable {
				continue
			}
			got := slices.Clone(rows)
			if boxMuller(got); !slices.Equal(got, want) {
				t.Fatalf("%s differs near radius %d", level, next)
			}
		}
	}
}

func TestNormalPairIsBoxMuller(t *testing.T) {
	s := NewKey("accuracy").Stream()
	for i := range 100000 {
		radius, angle := uint32(s.Uint64())>>(1+i%31), uint32(s.Uint64())>>1
		r := math.Sqrt(-2 * math.Log(float64(radius>>1|1)/(1<<31)))
		sin, cos := math.Sincos(math.Pi / 2 * (float64(angle&(1<<23-1)|1)/(1<<22) - 1))
		if a, b := NormalPair(radius, angle); math.Hypot(float64(a)-r*cos, float64(b)-r*sin) > 5e-7*r {
			t.Fatalf("NormalPair(%d, %d) = %v, %v, want %v, %v", radius, angle, a, b, r*cos, r*sin)
		}
	}
}

func within(t *testing.T, what string, got, want, deviation float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 4.5*deviation) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, deviation)
	}
}

func TestNormalMomentsAndTails(t *testing.T) {
	var bank Bank
	bank.Seed(NewKey("moments"), 0)
	const n = 1 << 25
	var powers [5]float64
	var halves [2][8]float64 // counts by sign and whole deviations
	z := make([]float64, 1<<12)
	for range n / len(z) {
		bank.Normal(z)
		for _, x := range z {
			powers[1], powers[2], powers[3], powers[4] = powers[1]+x, powers[2]+x*x, powers[3]+x*x*x, powers[4]+x*x*x*x
			halves[math.Float64bits(x)>>63][int(math.Abs(x))]++
		}
	}
	for k, moment := range map[int][2]float64{1: {0, 1}, 2: {1, 2}, 3: {0, 15}, 4: {3, 96}} {
		within(t, "a moment", powers[k]/n, moment[0], math.Sqrt(moment[1]/n))
	}
	for _, counts := range halves {
		for k, count := range counts[:6] {
			want := n * (math.Erfc(float64(k)/math.Sqrt2) - math.Erfc(float64(k+1)/math.Sqrt2)) / 2
			within(t, "a band's count", count, want, math.Sqrt(want))
		}
	}
}

// Lags up to 64 pair every lane with every other, and each with its own next draws.
func TestNormalsAreIndependentAcrossLanesDrawsAndSeeds(t *testing.T) {
	const banks, size = 4096, 4 * Lanes
	var bank Bank
	z := make([]float64, banks*size)
	for i := range banks {
		bank.Seed(NewKey("independence"), int64(i*Lanes))
		bank.Normal(z[i*size:][:size])
	}
	for lag := 1; lag <= size; lag++ {
		var values, squares float64
		for i, x := range z[lag:] {
			values += x * z[i]
			squares += (x*x - 1) * (z[i]*z[i] - 1)
		}
		within(t, "a covariance", values, 0, math.Sqrt(banks*size))
		within(t, "a covariance of squares", squares, 0, 2*math.Sqrt(banks*size))
	}
}

func TestIntNIsUniform(t *testing.T) {
	s := NewKey("dice").Stream()
	var counts [7]float64
	for range 70000 {
		counts[s.IntN(7)]++
	}
	for _, count := range counts {
		within(t, "a face's count", count, 10000, 93)
	}
}

func TestFillsAllocateNothing(t *testing.T) {
	var bank Bank
	z, words := make([]float64, 100), make([]uint64, 100)
	if n := testing.AllocsPerRun(10, func() { bank.Seed(1, 0); bank.Normal(z); bank.Uniform(z); bank.Words(words) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkNormal(b *testing.B) {
	for level := range isa.Each() {
		b.Run(level.String(), func(b *testing.B) {
			var bank Bank
			bank.Seed(1, 0)
			z := make([]float64, 2048)
			for b.Loop() {
				bank.Normal(z)
			}
			b.ReportMetric(float64(b.N*len(z))/b.Elapsed().Seconds(), "normals/s")
		})
	}
}
