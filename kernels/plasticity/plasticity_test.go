package plasticity

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

var song = Rule{Plus: 0.005, Minus: 0.00525, Decay: 0.1 / 20}

func (s *Synapses) wait(steps int) {
	for range steps {
		s.Tick()
	}
}

func TestPairTenMillisecondsApart(t *testing.T) {
	for _, start := range []int{1000, 10_000_000} { // 0.1 s and 1,000 s
		s := NewSynapses(3, song)
		copy(s.Weights, []float64{0.5, 0.5, 0.5})
		s.wait(start)
		s.Pre(0)
		s.wait(100)
		s.Pre(1)
		s.Post()
		s.wait(100)
		s.Pre(2)
		for i, want := range []float64{0.00303265, 0.005, -0.00318429} {
			if got := s.Weights[i] - 0.5; math.Abs(got-want) > 5e-9 {
				t.Errorf("after %d steps, synapse %d changed by %.9f, want %v", start, i, got, want)
			}
		}
	}
}

func TestTracesEqualTheSumOverAllPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 19).Draw(t, "synapses")
		rule := Rule{Plus: 0.2, Minus: 0.3, Decay: rapid.Float64Range(0.01, 1).Draw(t, "decay")}
		events := rapid.SliceOfN(rapid.IntRange(-n-3, n), 50, 400).Draw(t, "events") // below 0 waits; n is the output
		var twin []float64
		for level := range isa.Each() {
			s, want, times, now := NewSynapses(n, rule), make([]float64, n), make([][]int, n+1), 0
			pairs := func(with int) (sum float64) {
				for _, then := range times[with] {
					sum += math.Exp(-float64(now-then) * rule.Decay)
				}
				return sum
			}
			for _, e := range events {
				switch {
				case e < 0:
					s.wait(-e)
					now -= e
					continue
				case e == n:
					s.Post()
					for i := range want {
						want[i] = min(want[i]+rule.Plus*pairs(i), 1)
					}
				default:
					s.Pre(e)
					want[e] = max(want[e]-rule.Minus*pairs(n), 0)
				}
				times[e] = append(times[e], now)
			}
			if twin == nil {
				twin = s.Weights
			}
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-11 }
			if !slices.EqualFunc(s.Weights, want, near) || !slices.Equal(s.Weights, twin) {
				t.Fatalf("%s: weights %v, want %v, the twin's %v", level, s.Weights, want, twin)
			}
		}
	})
}

func TestInputsHaveTheirRateAndCorrelation(t *testing.T) {
	const perStep, correlation, steps = 0.1, 0.3, 300 * Chunk
	in := NewInputs(rng.NewKey("test"), 4, 2, perStep, correlation)
	var sums [4]float64
	var products [4]float64 // with input 0
	for step := range steps {
		if step%Chunk == 0 {
			in.drawChunk()
		}
		var counts [4]float64
		for _, i := range in.fire(nil, step%Chunk) {
			counts[i]++
		}
		for i, count := range counts {
			sums[i] += count
			products[i] += (count - perStep) * (counts[0] - perStep)
		}
	}
	for i, want := range []float64{1, correlation, 0, 0} {
		if rate, got := sums[i]/steps/perStep, products[i]/steps/perStep; math.Abs(rate-1) > 0.025 || math.Abs(got-want) > 0.025 {
			t.Errorf("input %d: relative rate %v, correlation %v, want %v", i, rate, got, want)
		}
	}
}
