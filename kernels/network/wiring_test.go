package network

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

func wire(s Shape, seed int64, size int) Wiring {
	w, _ := s.Wire(new(Arena), rng.NewKey("test").With(seed), size, func(int) error { return nil })
	return w
}

// arrivals counts each target's synapses from a range of sources.
func arrivals(w Wiring, size, from, to int) []float64 {
	dst, sources := make([]float64, Padded(size)), make([]uint32, 0, to-from)
	for source := from; source < to; source++ {
		sources = append(sources, uint32(source))
	}
	w.Deliver(dst, sources, 1)
	return dst
}

func TestFixedIndegreeIsExactAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 700).Draw(t, "neurons")
		s := Shape{n, rapid.IntRange(0, n).Draw(t, "excitatory"), rapid.IntRange(0, n).Draw(t, "indegree"), true}
		w, total := wire(s, 1, n), make([]float64, Padded(n))
		for source := range n {
			degree := 0
			for target, count := range arrivals(w, n, source, source+1) {
				if total[target] += count; count > 1 || count > 0 && target >= n {
					t.Fatalf("%v synapses from %d to %d", count, source, target)
				}
				degree += int(count)
			}
			if w.OutDegree(source) != degree {
				t.Fatalf("source %d reaches %d, but its out-degree is %d", source, degree, w.OutDegree(source))
			}
		}
		exc, _ := s.Inputs()
		for target, count := range arrivals(w, n, 0, s.Excitatory)[:n] {
			if count != exc || total[target] != float64(s.Indegree) {
				t.Fatalf("target %d has %v sources, of which %v excite; want %d and %v", target, total[target], count, s.Indegree, exc)
			}
		}
	})
}

// Each pair is linked with chance p, so a source's out-degree is binomial, and
// so is a target's in-degree unless it is fixed.
func TestDegreesAreBinomial(t *testing.T) {
	for _, s := range []Shape{{2000, 1600, 40, false}, {2000, 1600, 40, true}, {2000, 1600, 500, false}, {2000, 1600, 500, true}} {
		n, k, w := s.Neurons, float64(s.Indegree), wire(s, 2, s.Neurons)
		out := make([]float64, n)
		for source := range out {
			out[source] = float64(w.OutDegree(source))
		}
		degrees := map[string][]float64{"out": out, "early out": out[:200], "late out": out[1400:1600], "inhibitory out": out[1600:]}
		if !s.Fixed {
			degrees["in"] = arrivals(w, n, 0, n)[:n]
		}
		for name, values := range degrees {
			count, variance, sum, squares := float64(len(values)), k*(1-k/float64(n)), 0.0, 0.0
			for _, x := range values {
				sum, squares = sum+(x-k), squares+(x-k)*(x-k)
			}
			if math.Abs(sum) > 4*math.Sqrt(count*variance) || math.Abs(squares/count/variance-1) > 4*math.Sqrt(2/count) {
				t.Errorf("%+v: %s-degree has mean %v and variance %v; want %v and %v", s, name, k+sum/count, squares/count, k, variance)
			}
		}
	}
}

// Most lists are empty here, so a skip often passes several sources.
func TestIndependentLinksAreDistinctAndEven(t *testing.T) {
	const size, seeds = 7, 300
	s := Shape{1000, 800, 20, false}
	var onto [size]float64
	lists := map[int]float64{}
	for seed := range int64(seeds) {
		w := wire(s, seed, size)
		for source := range s.Neurons {
			lists[w.OutDegree(source)]++
			for target, count := range arrivals(w, size, source, source+1) {
				if count > 1 || count > 0 && target >= size {
					t.Fatalf("%v synapses from %d to %d", count, source, target)
				}
				onto[target%size] += count
			}
		}
	}
	got := append(onto[:], lists[0], lists[2])
	want := append(slices.Repeat([]float64{20 * seeds}, size), 1000*seeds*math.Pow(0.98, 7), 1000*seeds*21*0.02*0.02*math.Pow(0.98, 5))
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 4*math.Sqrt(b) }) {
		t.Errorf("got %v, want about %v", got, want)
	}
}

func TestWiringIsTheSameOnEveryLevel(t *testing.T) {
	for _, s := range []Shape{{1300, 1000, 130, true}, {600, 77, 600, false}, {3000, 2400, 30, false}, {17, 14, 9, true}} {
		sameOnEveryLevel(t, fmt.Sprint(s), func() (seen []any) {
			size := min(s.Neurons, 1100)
			w := wire(s, 3, size)
			for _, spikes := range []int{1, 14, 15, 16, 255, 256, s.Neurons} {
				dst, whole := guarded(Padded(size), "dst")
				sources := make([]uint32, min(spikes, s.Neurons))
				for i := range sources {
					sources[i] = uint32(s.Neurons - len(sources) + i)
				}
				w.Deliver(dst, sources, -0.1)
				seen = append(seen, whole)
			}
			return seen
		})
	}
}

func TestCountsDoNotOverflow(t *testing.T) {
	s := Shape{70_000, 70_000, 70_000, true}
	for level := range isa.Each() {
		if level == isa.Portable && testing.Short() {
			continue
		}
		if got := arrivals(wire(s, 4, Group), Group, 0, s.Neurons); slices.Min(got) != 70_000 || slices.Max(got) != 70_000 {
			t.Errorf("%s: got %v arrivals", level, got)
		}
	}
}

func TestTilesBeyondTwoBytes(t *testing.T) {
	s := Shape{200_000, 160_000, 3, true}
	if s.TileSize() != s.Neurons {
		t.Fatalf("the tile holds %d neurons", s.TileSize())
	}
	if got := arrivals(wire(s, 5, s.Neurons), s.Neurons, 0, s.Neurons); slices.Min(got) != 3 || slices.Max(got) != 3 {
		t.Errorf("in-degrees run from %v to %v", slices.Min(got), slices.Max(got))
	}
}

func TestSynapsesTakeAtMostFourBytes(t *testing.T) {
	for n := 1; n <= MaxNeurons; n += n/3 + 1 {
		for k := 1; k <= min(n, MaxIndegree); k += k/3 + 1 {
			s, synapses := Shape{Neurons: n, Indegree: k}, int64(n)*int64(k)
			// Any wiring has its buffers, and a start and a counter for each neuron in each of the largest tiles.
			if s.Bytes() > 4*synapses+5*int64(n*ceilDiv(n, wideTile))+8192 || int64(s.TileSize())*int64(k) > 3<<30 {
				t.Fatalf("%+v takes %d bytes, in tiles of %d", s, s.Bytes(), s.TileSize())
			}
		}
	}
	for _, s := range []Shape{{20000, 16000, 160, false}, {5000, 4000, 500, true}} {
		var arena Arena
		arena.Reset(s.Bytes())
		for first := 0; first < s.Neurons; first += s.TileSize() {
			_, _ = s.Wire(&arena, rng.NewKey("test"), min(s.TileSize(), s.Neurons-first), func(int) error { return nil })
		}
		if used := float64(arena.used.Load()); math.Abs(used/float64(s.Bytes())-1) > 0.01 {
			t.Errorf("%+v took %v bytes, not %d", s, used, s.Bytes())
		}
	}
}

func TestDrawingStopsOnRequest(t *testing.T) {
	stop := errors.New("stop")
	for _, s := range []Shape{{100_000, 80_000, 1000, true}, {12500, 10000, 1250, true}} {
		ticks := 0
		if _, err := s.Wire(new(Arena), 0, 2048, func(int) error { ticks++; return stop }); !errors.Is(err, stop) || ticks != 1 {
			t.Errorf("%+v: got %v after %d ticks", s, err, ticks)
		}
	}
}
