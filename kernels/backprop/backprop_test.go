package backprop

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

type problem struct {
	Config
	x, y, start []float64
}

func drawProblem(c Config, seed int64) problem {
	s := rng.NewKey("test").With(seed).Stream()
	normals := func(n int, scale float64) (values []float64) {
		for range n {
			values = append(values, scale*s.Normal())
		}
		return values
	}
	p := problem{c, normals(c.Points*c.Dims, 1), normals(c.Points, 1), normals(c.Weights(), 1/math.Sqrt(float64(c.Dims+c.Hidden)))}
	for i, y := range p.y {
		p.y[i] = math.Copysign(1, y)
	}
	return p
}

// score is the error of some points, straight from its definition.
func (p *problem) score(weights []float64, from, to int) (s Score) {
	unit := func(activation Activation, weights, inputs []float64) (sum float64) {
		for k, input := range slices.Concat([]float64{1}[:p.bias()], inputs) {
			sum += weights[k] * input
		}
		return [...]float64{Tanh: math.Tanh(sum), Sigmoid: 1 / (1 + math.Exp(-sum)), Linear: sum, ReLU: max(sum, 0)}[activation]
	}
	for i := from; i < min(to, p.Points); i++ {
		inputs := p.x[i*p.Dims:][:p.Dims]
		if p.Hidden > 0 {
			var activity []float64
			for h := range p.Hidden {
				activity = append(activity, unit(p.Activation, weights[h*p.Width():], inputs))
			}
			inputs = activity
		}
		output, target, centre := unit(min(p.Activation, Linear), weights[p.Hidden*p.Width():], inputs), p.y[i], 0.0
		if p.Activation == Sigmoid {
			target, centre = (target+1)/2, 0.5
		}
		s.Loss += (target - output) * (target - output)
		if (output-centre)*p.y[i] <= leastMargin {
			s.Mistakes++
		}
	}
	return s
}

// train starts the problem in a slot, and trains it for so many epochs.
func (p *problem) train(n *Net, runs, slot int, epochs int64) ([]float64, Score) {
	n.Configure(p.Config, runs)
	slot %= n.Slots()
	n.Load(slot, p.x, p.y)
	for n.Start(slot, p.start); n.Epochs(slot) < epochs; {
		_ = n.Epoch() // fails only through Pause
	}
	return n.Weights(slot, nil), n.Score(slot)
}

// shapes cover each use of the lanes, with and without padding, in one tile and several.
var shapes = []Config{
	{Points: 4, Dims: 2, Batch: 4}, {Points: 4, Dims: 2, Hidden: 3, Batch: 4}, {Points: 23, Dims: 5, Hidden: 4, Batch: 23},
	{Points: 32, Dims: 3, Batch: 32}, {Points: 50, Dims: 2, Hidden: 5, Batch: 50}, {Points: 1100, Dims: 2, Hidden: 2, Batch: 1100},
	{Points: 19, Dims: 300, Batch: 19}, {Points: 3, Dims: 7, Hidden: 32, Batch: 3}, {Points: 19, Dims: 2, Hidden: 95, Batch: 19},
	{Points: 5, Dims: 70, Hidden: 4, Batch: 5}, {Points: 45, Dims: 9, Hidden: 24, Batch: 45},
}

func TestStepsFollowFiniteDifferences(t *testing.T) {
	var n Net
	used := map[across]bool{}
	for _, c := range shapes {
		for c.Activation = Tanh; c.Activation <= ReLU; c.Activation++ {
			for _, c.Bias = range []bool{true, false} {
				c.Rate, used[c.across()] = 1, true
				p := drawProblem(c, 1)
				moved, _ := p.train(&n, 1, 0, 1)
				for i := 0; i < len(moved); i += 1 + min(len(moved)/20, (len(moved)-i)/2) {
					const h = 1e-6
					up, down := slices.Clone(p.start), slices.Clone(p.start)
					up[i], down[i] = up[i]+h, down[i]-h
					want := (p.score(up, 0, c.Points).Loss - p.score(down, 0, c.Points).Loss) / (2 * h)
					if got := p.start[i] - moved[i]; !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
						t.Fatalf("%+v: the gradient of weight %d is %v, and by differences %v", c, i, got, want)
					}
				}
			}
		}
	}
	if len(used) != 3 {
		t.Errorf("the shapes use the lanes only for %v", used)
	}
}

func drawConfig(t *rapid.T) Config {
	c := Config{
		Points:     rapid.IntRange(1, 70).Draw(t, "points"),
		Dims:       rapid.OneOf(rapid.IntRange(1, 4), rapid.IntRange(5, 100)).Draw(t, "dims"),
		Hidden:     rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(4, 70)).Draw(t, "hidden"),
		Bias:       rapid.Bool().Draw(t, "bias"),
		Activation: rapid.SampledFrom([]Activation{Tanh, Sigmoid, Linear, ReLU}).Draw(t, "activation"),
		Momentum:   rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "momentum"),
	}
	c.Batch = min(c.Points, rapid.IntRange(1, 100).Draw(t, "batch"))
	c.Rate = 0.1 / float64(c.Batch*(c.Dims+c.Hidden))
	return c
}

// Each batch's gradient is taken from a net of just that batch, which the finite differences vouch for.
func TestEpochsAreBatchesInTurnWithMomentum(t *testing.T) {
	var n Net
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(drawConfig(t), 2)
		want, velocity := slices.Clone(p.start), make([]float64, len(p.start))
		for range 2 {
			for first := 0; first < p.Points; first += p.Batch {
				batch := problem{p.Config, p.x[first*p.Dims:], p.y[first:], want}
				batch.Points = min(p.Batch, p.Points-first)
				batch.Batch = batch.Points
				moved, _ := batch.train(&n, 1, 0, 1)
				for i := range want {
					velocity[i] = p.Momentum*velocity[i] + moved[i] - want[i]
					want[i] += velocity[i]
				}
			}
		}
		got, score := p.train(&n, 1, 0, 2)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if plain := p.score(got, 0, p.Points); score.Mistakes != plain.Mistakes || !(math.Abs(score.Loss-plain.Loss) < 1e-11) {
			t.Fatalf("got %+v, want %+v", score, plain)
		}
	})
}

func TestSameBitsOnEveryLevelAndInEverySlot(t *testing.T) {
	var n Net
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(drawConfig(t), 3)
		want, wantScore := p.train(&n, 1, 0, 2)
		runs := rapid.IntRange(1, 40).Draw(t, "runs")
		for level := range isa.Each() {
			if got, score := p.train(&n, runs, runs-1, 2); !slices.Equal(got, want) || score != wantScore {
				t.Fatalf("%s: got %v %+v, want %v %+v", level, got, score, want, wantScore)
			}
		}
	})
}

func TestADivergedRunLeavesNothingBehind(t *testing.T) {
	var n Net
	for _, c := range shapes {
		c.Activation, c.Bias, c.Rate, c.Momentum = Linear, true, 1e-4, 0.5
		p := drawProblem(c, 4)
		want, _ := p.train(&n, 1, 0, 2)
		wild := problem{c, p.x, p.y, slices.Repeat([]float64{math.Inf(1)}, c.Weights())}
		wild.train(&n, 1, 0, 2)
		for n.Start(0, p.start); n.Epochs(0) < 2; {
			_ = n.Epoch()
		}
		if got := n.Weights(0, nil); !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", c, got, want)
		}
	}
}

// Dead and saturated units have no gradient, so momentum only decays their velocity.
func TestNothingBecomesDenormal(t *testing.T) {
	var n Net
	for _, activation := range []Activation{Tanh, Sigmoid, ReLU} {
		p := drawProblem(Config{Points: 4, Dims: 2, Bias: true, Hidden: 3, Batch: 4, Activation: activation, Rate: 30, Momentum: 0.5}, 5)
		if activation == ReLU {
			p.Rate = 0.2
		}
		p.train(&n, 1, 0, 1)
		for range 1500 {
			_ = n.Epoch()
			for _, x := range slices.Concat(n.weights, n.velocity, n.pull, n.activity, n.deltas, n.outputs) {
				if x != 0 && math.Abs(x) < 0x1p-1022 {
					t.Fatalf("activation %d, epoch %d: %v", activation, n.Epochs(0), x)
				}
			}
		}
	}
}

func TestEpochsAllocateNothing(t *testing.T) {
	var n Net
	for _, c := range shapes {
		p := drawProblem(c, 6)
		p.train(&n, 1, 0, 1)
		if allocations := testing.AllocsPerRun(2, func() { _ = n.Epoch() }); allocations > 0 {
			t.Errorf("%+v: %v allocations an epoch", c, allocations)
		}
	}
}
