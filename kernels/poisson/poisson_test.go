package poisson

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

var means = []float64{0, 1e-12, 1e-3, 0.5, 2, 4, 9, 40, 300, 12345.6, 1e7}

func newBank() *rng.Bank {
	var bank rng.Bank
	bank.Seed(rng.NewKey("test"), 0)
	return &bank
}

// implied is the probability with which the table gives each count.
func implied(t *Table) map[int]float64 {
	n := int32(len(t.columns))
	picked, chances := make([]float64, n), map[int]float64{}
	for column, entry := range t.columns {
		kept := (float64(entry&^(n-1)) + 0x1p31) * 0x1p-32
		picked[column] += kept / float64(n)
		picked[entry&(n-1)] += (1 - kept) / float64(n)
	}
	for column, chance := range picked[:n-1] {
		chances[int(t.first)+column] = chance
	}
	below := 0.0
	for i, sum := range t.leftover {
		chances[int(t.lowest)+i] += picked[n-1] * (sum - below) / t.leftover[len(t.leftover)-1]
		below = sum
	}
	return chances
}

func checkProbabilities(t *testing.T, name string, table *Table, size float64, want func(float64) float64) {
	t.Helper()
	tolerance := 1e-14 * (100 + size) // gonum's logarithms of factorials lose digits
	total := 0.0
	for k, got := range implied(table) {
		total += want(float64(k))
		if want := want(float64(k)); !(math.Abs(got-want) <= 10*tolerance*want+0x1p-51) {
			t.Fatalf("%s: P(%d) = %g, want %g", name, k, got, want)
		}
	}
	if math.Abs(total-1) > tolerance {
		t.Errorf("%s: the table covers %v of the distribution", name, total)
	}
}

func TestProbabilitiesAreExact(t *testing.T) {
	for _, mean := range means[1:] {
		checkProbabilities(t, fmt.Sprint("mean ", mean), New(mean), mean, distuv.Poisson{Lambda: mean}.Prob)
	}
	for _, b := range []distuv.Binomial{{N: 1, P: 0.5}, {N: 14, P: 0.99}, {N: 3200, P: 0.02}, {N: 8e5, P: 1e-3}} {
		checkProbabilities(t, fmt.Sprint(b), Binomial(int(b.N), b.P), b.N, b.Prob)
	}
}

func TestCertainCounts(t *testing.T) {
	for table, want := range map[*Table]int32{New(0): 0, Binomial(0, 0.3): 0, Binomial(9, 0): 0, Binomial(900, 1): 900} {
		counts, s := make([]int32, 100), rng.NewKey("test").Stream()
		table.Fill(newBank(), counts)
		counts = append(counts, table.settle(&s), int32(table.Draw(&s)))
		if slices.Min(counts) != want || slices.Max(counts) != want {
			t.Errorf("got %v, want only %d", counts, want)
		}
	}
}

func TestDrawsFollowTheDistribution(t *testing.T) {
	counts := make([]int32, 1<<19)
	for _, mean := range []float64{1e-3, 2, 4, 40, 300} {
		table, s := New(mean), rng.NewKey("test").Stream()
		table.Fill(newBank(), counts)
		for i := range len(counts) / 4 {
			counts[i] = int32(table.Draw(&s))
		}
		seen, product := make([]float64, 1000), 0.0
		for i, count := range counts {
			seen[count]++
			product += (float64(count) - mean) * (float64(counts[i^1]) - mean) / mean
		}
		n := float64(len(counts))
		for k, got := range seen {
			if want := n * (distuv.Poisson{Lambda: mean}).Prob(float64(k)); math.Abs(got-want) > 5*math.Sqrt(want)+1 {
				t.Errorf("mean %v: %d came %v times, want about %.1f", mean, k, got, want)
			}
		}
		if math.Abs(product) > 5*math.Sqrt(2*n) {
			t.Errorf("mean %v: the halves of a word have correlation %v", mean, product/n)
		}
	}
}

func TestEveryInstructionSetAgrees(t *testing.T) {
	for _, mean := range means {
		table := New(mean)
		for _, n := range []int{0, 1, 31, 32, 33, 1025, 100_003} {
			var want []int32
			var wantBank rng.Bank
			for level := range isa.Each() {
				bank, got := newBank(), slices.Repeat([]int32{-7}, n+2)
				table.Fill(bank, got[1:n+1])
				if level == isa.Portable {
					want, wantBank = got, *bank
				}
				if !slices.Equal(got, want) || *bank != wantBank || got[0] != -7 || got[n+1] != -7 {
					t.Fatalf("mean %v, %d counts: %s differs", mean, n, level)
				}
			}
		}
	}
}

func BenchmarkFill(b *testing.B) {
	bank, counts := newBank(), make([]int32, 2048)
	for _, mean := range []float64{2, 9, 40, 1e4} {
		table := New(mean)
		for level := range isa.Each() {
			b.Run(fmt.Sprint(mean, "/", level), func(b *testing.B) {
				for b.Loop() {
					table.Fill(bank, counts)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(counts)), "ns/count")
			})
		}
	}
}
