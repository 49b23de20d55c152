package membrane

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// history is what one neuron did.
type history struct {
	Spikes []int64
	Tally  Tally
	Gap    float64
}

// naive steps one neuron with a countdown, sharing no code with the kernels.
func naive(n Neuron, wave Wave, withNoise bool, steps int64) (h history) {
	stream, wait := n.Key.Stream(), int64(0)
	var z [4]float32
	h.Gap = n.Gap
	for k := range steps {
		if k%4 == 0 {
			word := stream.Uint64()
			z[0], z[1] = normalPair(uint32(word))
			z[2], z[3] = normalPair(uint32(word >> 32))
		}
		input := n.Drift
		if withNoise {
			input = math.FMA(n.Noise, float64(z[k%4]), input)
		}
		input += wave.Sine
		wave.Sine = math.FMA(wave.Turn, wave.Cosine, wave.Sine)
		wave.Cosine = math.FMA(-wave.Turn, wave.Sine, wave.Cosine)
		if wait--; wait >= 0 {
			continue
		}
		if h.Gap = math.FMA(n.Decay, h.Gap, input); h.Gap < 0 {
			h.Gap, wait, h.Spikes = n.Reset, n.Hold, append(h.Spikes, k+1)
		}
	}
	for i, time := range h.Spikes {
		interval := float64(time - h.Spikes[max(i-1, 0)])
		h.Tally = Tally{int64(i + 1), h.Spikes[0], time, h.Tally.Squares + interval*interval}
	}
	return h
}

func histories(b *Block, steps, limit int64) []history {
	all := make([]history, b.Len())
	for b.Now() < steps {
		start := b.Now()
		for k := range b.Advance(min(limit, steps-start), nil) {
			for lane := range all {
				if b.Spikes(lane)>>k&1 == 1 {
					all[lane].Spikes = append(all[lane].Spikes, start+int64(k)+1)
				}
			}
		}
	}
	for lane := range all {
		if all[lane].Gap = b.gap[lane]; b.count[lane] > 0 {
			all[lane].Tally = b.Take(lane)
		}
	}
	return all
}

func TestEveryPathMatchesANaiveNeuron(t *testing.T) {
	block := NewBlock() // reused, so that nothing may depend on what it held
	rapid.Check(t, func(t *rapid.T) {
		traits := rapid.IntRange(0, 7).Draw(t, "traits")
		steps, limit := rapid.Int64Range(1, 400).Draw(t, "steps"), rapid.SampledFrom([]int64{64, 64, 37, 1}).Draw(t, "limit")
		random := rng.Key(rapid.Uint64().Draw(t, "seed")).Stream()
		neurons := make([]Neuron, 1+random.IntN(Lanes))
		waves, want := make([]Wave, len(neurons)), make([]history, len(neurons))
		var n Neuron
		for i := range neurons {
			if i == 0 || traits&mixed != 0 {
				n.Decay, n.Reset = 1-random.Float64()/4, 5*random.Float64()
				n.Hold = []int64{0, 1, 2, 20, 62, 63, 64, 65, 150}[random.IntN(9)]
			}
			n.Gap, n.Drift, n.Noise, n.Key = 20*random.Float64()-1, 0.3-random.Float64(), random.Float64(), rng.Key(random.Uint64())
			if traits&wavy != 0 {
				waves[i] = Wave{random.Float64(), random.Float64(), random.Float64()}
			}
			neurons[i], want[i] = n, naive(n, waves[i], traits&noisy != 0, steps)
		}
		for level := range isa.Each() {
			block.Start(traits&noisy != 0)
			for i := range neurons {
				if block.Add(&neurons[i]); traits&wavy != 0 {
					block.SetWave(i, waves[i])
				}
			}
			for lane, got := range histories(block, steps, limit) {
				if !reflect.DeepEqual(got, want[lane]) {
					t.Fatalf("%s, lane %d, %+v: got %+v, want %+v", level, lane, neurons[lane], got, want[lane])
				}
			}
		}
	})
}

func TestAGapThatOnlyDecaysStaysNormalAndSilent(t *testing.T) {
	b := NewBlock()
	b.Start(false)
	b.Add(&Neuron{Gap: 15, Decay: 0.6, Reset: 15})
	if h := histories(b, 5000, Word)[0]; len(h.Spikes) > 0 || h.Gap < 0x1p-1022 {
		t.Errorf("got %+v", h)
	}
}

// The pairs of all radii up to u·2^32 are the normals beyond a circle, so
// within it they must be spread evenly over the angles, however small u is.
func TestLatticeCoversEveryAngleInTheTails(t *testing.T) {
	const sectors = 16
	for _, points := range []uint32{1 << 8, 1 << 12, 1 << 18} {
		var counts [sectors]float64
		for w := range points {
			a, b := normalPair(w)
			counts[int((math.Atan2(float64(b), float64(a))/math.Pi+1)/2*sectors)%sectors]++
		}
		for sector, count := range counts {
			if want := float64(points) / sectors; math.Abs(count-want) > math.Sqrt(want)+2 {
				t.Errorf("%d points: sector %d has %v", points, sector, count)
			}
		}
	}
}

func TestNormalsAreIndependentAndGaussian(t *testing.T) {
	const words, bins = 300, 12
	b := NewBlock()
	b.Start(true)
	for lane := range Lanes {
		b.Add(&Neuron{Key: rng.Key(1).With(int64(lane))})
	}
	bin := func(z float32) int { return int(distuv.UnitNormal.CDF(float64(z)) * bins) }
	neighbours := map[string][2]int{"pair": {1, 0}, "other half": {2, 0}, "lane": {0, 1}}
	counts, tail, n := map[string]*[bins][bins]float64{}, 0.0, float64(words*Word/4*Lanes/2)
	for name := range neighbours {
		counts[name] = new([bins][bins]float64)
	}
	for range words {
		drawNormals(b)
		for name, by := range neighbours {
			for k, table := 0, counts[name]; k < Word; k += 4 {
				for lane := 0; lane < Lanes; lane += 2 {
					table[bin(b.normals[k][lane])][bin(b.normals[k+by[0]][lane+by[1]])]++
				}
			}
		}
		for _, row := range b.normals {
			for _, z := range row {
				if z > 3.5 || z < -3.5 {
					tail++
				}
			}
		}
	}
	for name, table := range counts {
		chi := 0.0
		for _, row := range table {
			for _, count := range row {
				want := n / bins / bins
				chi += (count - want) * (count - want) / want
			}
		}
		if p := (distuv.ChiSquared{K: bins*bins - 1}).Survival(chi); p < 1e-3 {
			t.Errorf("%s: p = %v", name, p)
		}
	}
	if want := 2 * distuv.UnitNormal.CDF(-3.5) * words * Word * Lanes; math.Abs(tail-want) > 4*math.Sqrt(want) {
		t.Errorf("%v beyond 3.5 deviations, want about %v", tail, want)
	}
}

func BenchmarkAdvance(b *testing.B) {
	for level := range isa.Each() {
		for _, traits := range []int64{0, mixed, wavy, noisy} {
			b.Run(fmt.Sprintf("%s/%s", level, map[int64]string{0: "plain", mixed: "mixed", wavy: "sine", noisy: "noise"}[traits]), func(b *testing.B) {
				block := NewBlock()
				block.Start(traits == noisy)
				for lane := range Lanes {
					block.Add(&Neuron{Gap: 15, Decay: 0.99, Drift: -0.05 - float64(lane)/1e4, Noise: 0.5, Reset: 15, Hold: 20, Key: rng.Key(lane)})
				}
				block.traits |= traits
				for b.Loop() {
					block.Advance(Word, nil)
				}
				b.ReportMetric(float64(b.N)*Lanes*Word/b.Elapsed().Seconds()/1e9, "Gsteps/s")
			})
		}
	}
}

func normalPair(w uint32) (a, b float32) { return rng.NormalPair(w, w*lattice) }
