package hopfield

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

func signs(s State, neurons int) *mat.VecDense {
	x := mat.NewVecDense(neurons, nil)
	for i := range neurons {
		x.SetVec(i, float64(s.sign(i)))
	}
	return x
}

// weights builds the full matrix by the rule's textbook definition.
func weights(rule string, p *Patterns) *mat.Dense {
	n := p.Neurons
	xi, w := mat.NewDense(n, p.Count, nil), mat.NewDense(n, n, nil)
	for mu := range p.Count {
		xi.SetCol(mu, signs(p.Pattern(nil, mu), n).RawVector().Data)
	}
	switch rule {
	case "storkey":
		for mu := range p.Count {
			x, old := mat.Col(nil, mu, xi), mat.DenseCopyOf(w)
			without := func(i, j int) (h float64) {
				for k, weight := range old.RawRowView(i) {
					if k != i && k != j {
						h += weight * x[k]
					}
				}
				return h
			}
			w.Apply(func(i, j int, v float64) float64 {
				return v + (x[i]*x[j]-x[i]*without(j, i)-without(i, j)*x[j])/float64(n)
			}, old)
		}
	case "projection":
		var svd mat.SVD
		var u mat.Dense
		svd.Factorize(xi, mat.SVDThinU)
		svd.UTo(&u)
		span := u.Slice(0, n, 0, svd.Rank(1e-10))
		w.Mul(span, span.T())
	default:
		w.Mul(xi, xi.T())
		w.Scale(1/float64(n), w)
	}
	for i := range n {
		w.Set(i, i, 0)
	}
	return w
}

func learn(rule string, p *Patterns) Network {
	switch rule {
	case "sliced":
		s := new(Sliced)
		s.Store(p)
		return s
	case "overlaps":
		o := new(Overlaps)
		o.Store(p)
		return o
	}
	f := new(Factored)
	f.Reset(p.Neurons, 2*p.Count)
	for mu := range p.Count {
		map[string]func(State){"storkey": f.LearnStorkey, "projection": f.LearnProjection}[rule](p.Pattern(nil, mu))
	}
	return f
}

// checkAgainstMatrix flips one unstable neuron at a time, from a random state.
func checkAgainstMatrix(t rapid.TB, rule string, neurons, count int, seed int64) {
	var bank rng.Bank
	var p, start Patterns
	bank.Seed(rng.Key(seed), 0)
	p.Draw(&bank, neurons, count)
	start.Draw(&bank, neurons, 1)
	w := weights(rule, &p)
	for level := range isa.Each() {
		network, state, marked := learn(rule, &p), start.Pattern(nil, 0), start.Pattern(nil, 0)
		network.Start(state)
		for last, flips := math.Inf(1), 0; flips < 8; flips++ {
			s, field := signs(state, neurons), new(mat.VecDense)
			field.MulVec(w, s)
			energy := network.Energy()
			if want := -mat.Dot(s, field) / 2; math.Abs(energy-want) > 1e-8*(1+math.Abs(want)) || energy >= last {
				t.Fatalf("%s on %s: energy %v after %v, want %v", rule, level, energy, last, want)
			}
			network.markUnstable(marked)
			unstable := -1
			for i := range len(marked) * tileSize {
				want := i < neurons && s.AtVec(i)*field.AtVec(i) < -1e-7
				if want != (marked.Bit(i) == 1) {
					t.Fatalf("%s on %s: neuron %d of %d should be unstable: %v", rule, level, i, neurons, want)
				}
				if want {
					unstable = i
				}
			}
			if unstable < 0 {
				break
			}
			network.flip(unstable)
			last = energy
		}
	}
}

var rules = []string{"sliced", "overlaps", "storkey", "projection"}

func TestEachFlipFollowsTheMatrixAndLowersTheEnergy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		neurons := rapid.IntRange(1, 40).Draw(t, "neurons")
		count := rapid.IntRange(1, 2*neurons).Draw(t, "patterns")
		checkAgainstMatrix(t, rapid.SampledFrom(rules).Draw(t, "rule"), neurons, count, rapid.Int64().Draw(t, "seed"))
	})
	for _, rule := range rules[:2] {
		for _, size := range [][2]int{{1025, 65}, {1024, 16}, {130, 700}} {
			checkAgainstMatrix(t, rule, size[0], size[1], 1)
		}
	}
}

func TestSweepsNeverRaiseTheEnergyAndMatchTheirTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, seed := rapid.SampledFrom(rules).Draw(t, "rule"), rapid.Int64().Draw(t, "seed")
		neurons, count := rapid.SampledFrom([]int{2, 63, 200, 1100}).Draw(t, "neurons"), rapid.IntRange(1, 33).Draw(t, "patterns")
		var twin []float64
		for level := range isa.Each() {
			var bank rng.Bank
			var p, start Patterns
			bank.Seed(rng.Key(seed), 0)
			p.Draw(&bank, neurons, count)
			start.Draw(&bank, neurons, 1)
			network, state := learn(rule, &p), start.Pattern(nil, 0)
			network.Start(state)
			energies := []float64{network.Energy()}
			for network.Sweep(&bank) {
				energies = slices.Insert(energies, 0, network.Energy())
			}
			if twin == nil {
				twin = energies
			}
			if !slices.IsSorted(energies) || !slices.Equal(energies, twin) || Step(network, start.Pattern(nil, 0)) {
				t.Fatalf("%s: energies %v, the twin's %v", level, energies, twin)
			}
		}
	})
}
