package perceptron

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// problem is one run's data and first weights.
type problem struct{ x, y, start []float64 }

// inputs are the kinds of data that the tests draw: smooth, full of ties, and
// beyond what the screen can tell apart or hold.
var inputs = map[string]func(s *rng.Stream) float64{
	"uniform":  func(s *rng.Stream) float64 { return s.Float64() - 0.5 },
	"gaussian": (*rng.Stream).Normal,
	"integers": func(s *rng.Stream) float64 { return float64(s.IntN(3) - 1) },
	"nearties": func(s *rng.Stream) float64 { return float64(s.IntN(3)-1) + 1e-9*s.Float64() },
	"tiny":     func(s *rng.Stream) float64 { return 1e-23 * s.Normal() },
	"huge":     func(s *rng.Stream) float64 { return 1e19 * s.Normal() },
	"extreme":  func(s *rng.Stream) float64 { return math.Ldexp(s.Normal(), []int{-530, -400, 0}[s.IntN(3)]) },
	"anysize":  func(s *rng.Stream) float64 { return math.Ldexp(s.Normal(), s.IntN(400)-200) },
}

func drawProblem(c Config, kind string, noise, startSize float64, seed int64) (p problem) {
	s := rng.NewKey("test").With(seed).Stream()
	teacher := make([]float64, c.Dims)
	for k := range teacher {
		teacher[k] = s.Normal()
	}
	for range c.Points {
		side := 0.0
		for _, w := range teacher {
			p.x = append(p.x, inputs[kind](&s))
			side += w * p.x[len(p.x)-1]
		}
		p.y = append(p.y, map[bool]float64{true: 1, false: -1}[side < 0 == (s.Float64() < noise)])
	}
	for range c.Width() {
		p.start = append(p.start, startSize*s.Float64())
	}
	return p
}

// textbook is the rule as one would first write it, on unsigned inputs.
type textbook struct {
	Config
	problem
	Outcome
	w []float64
}

func (b *textbook) input(i int) []float64 {
	return slices.Concat([]float64{1}[:count(b.Bias)], b.x[i*b.Dims:][:b.Dims])
}

func (b *textbook) wrong(i int) bool {
	h := 0.0
	for k, x := range b.input(i) {
		h += float64(b.w[k] * x)
	}
	if h != 0 {
		return h < 0 != (b.y[i] < 0)
	}
	return !b.Bias || b.Tie == TieMistake || b.y[i] > 0 != (b.Tie == TiePositive)
}

func (b *textbook) mistakes() (n int) {
	for i := range b.Points {
		n += count(b.wrong(i))
	}
	return n
}

func (b *textbook) visit(i int) bool {
	if !b.wrong(i) {
		return false
	}
	for k, x := range b.input(i) {
		b.w[k] += float64(b.Rate * b.y[i] * x)
	}
	b.Updates++
	return true
}

func trainTextbook(c Config, p problem, key rng.Key) *textbook {
	b := &textbook{Config: c, problem: p, w: slices.Clone(p.start)}
	for c.Visit == Cyclic && !b.Converged && b.Epochs < c.MaxEpochs {
		b.Converged, b.Epochs = true, b.Epochs+1
		for i := range c.Points {
			b.Converged = !b.visit(i) && b.Converged
		}
	}
	if c.Visit == Cyclic {
		return b
	}
	var streams [rng.Lanes]rng.Stream
	for i := range streams {
		streams[i] = key.With(int64(i)).Stream()
	}
	picks, points := int64(0), int64(c.Points)
	b.Converged = b.mistakes() == 0
	for n := 0; !b.Converged && picks < c.MaxEpochs*points; n++ {
		i, _ := bits.Mul64(streams[n%rng.Lanes].Uint64(), uint64(points))
		updated := b.visit(int(i))
		picks += int64(count(updated || c.Visit == Random))
		b.Converged = updated && b.mistakes() == 0
	}
	b.Epochs = (picks + points - 1) / points
	return b
}

func (b *textbook) check(t *rapid.T, how string, got Outcome, weights []float64, score Score) {
	if got != b.Outcome || !slices.Equal(weights, b.w) || score != (Score{Mistakes: b.mistakes()}) {
		t.Fatalf("%s on %s: got %+v %v %+v, want %+v %v and %d mistakes", how, isa.Current(), got, weights, score, b.Outcome, b.w, b.mistakes())
	}
}

func drawCase(t *rapid.T, mostPoints int, visits ...Visit) (Config, func(seed int64) problem) {
	c := Config{
		Points:    rapid.IntRange(1, mostPoints).Draw(t, "points"),
		Dims:      rapid.OneOf(rapid.IntRange(1, 9), rapid.IntRange(1, 70), rapid.IntRange(120, 170)).Draw(t, "dims"),
		Bias:      rapid.Bool().Draw(t, "bias"),
		Rate:      rapid.SampledFrom([]float64{1, 0.1}).Draw(t, "rate"),
		Tie:       rapid.SampledFrom([]Tie{TiePositive, TieNegative, TieMistake}).Draw(t, "tie"),
		Visit:     rapid.SampledFrom(visits).Draw(t, "visit"),
		MaxEpochs: rapid.OneOf(rapid.Int64Range(1, 12), rapid.Int64Range(33, 36)).Draw(t, "epochs"), // the scan may change after 32
	}
	kind := rapid.SampledFrom([]string{"uniform", "gaussian", "integers", "nearties", "tiny", "huge", "extreme", "anysize"}).Draw(t, "inputs")
	noise := rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "noise")
	startSize := rapid.SampledFrom([]float64{0, 0.01}).Draw(t, "start")
	first := rapid.Int64Range(0, 1<<40).Draw(t, "seed")
	return c, func(seed int64) problem { return drawProblem(c, kind, noise, startSize, first+seed) }
}

func TestTrainerFollowsTheTextbook(t *testing.T) {
	var trainer Trainer
	for range 3 {
		rapid.Check(t, func(t *rapid.T) {
			c, draw := drawCase(t, 70, Cyclic, Random, Misclassified)
			p, key := draw(0), rng.NewKey("picks")
			want := trainTextbook(c, p, key)
			for range isa.Each() {
				trainer.Configure(c)
				trainer.Load(p.x, p.y)
				for trainer.Start(p.start, Outcome{}, key); !trainer.Advance(); {
				}
				got, weights := trainer.Outcome()
				want.check(t, "trainer", got, weights, trainer.Score())
			}
		})
	}
}

// trainInLanes passes the problems through the lanes, refilling as runs end.
func trainInLanes(lanes *Lanes, problems []problem, ended func(run, lane int)) {
	var held [MostLanes]int
	for next := 0; next < len(problems) || lanes.Live() != 0; {
		for ; next < len(problems) && !lanes.Full(); next++ {
			held[lanes.Start(problems[next].x, problems[next].y, 1, problems[next].start)] = next
		}
		for done := lanes.Advance(); done != 0; done &= done - 1 {
			lane := bits.TrailingZeros64(done)
			ended(held[lane], lane)
		}
	}
}

func TestLanesFollowTheTextbook(t *testing.T) {
	var lanes Lanes
	rapid.Check(t, func(t *rapid.T) {
		c, draw := drawCase(t, 14, Cyclic)
		foreseen := rapid.SampledFrom([]int{1, 1000}).Draw(t, "foreseen")
		problems := make([]problem, rapid.SampledFrom([]int{1, 31, 55}).Draw(t, "runs"))
		want := make([]*textbook, len(problems))
		for i := range problems {
			problems[i] = draw(int64(i))
			want[i] = trainTextbook(c, problems[i], 0)
		}
		for range isa.Each() {
			lanes.Configure(c, foreseen)
			trainInLanes(&lanes, problems, func(run, lane int) {
				got, weights := lanes.Release(lane)
				want[run].check(t, fmt.Sprint("run ", run), got, weights, lanes.Score(lane))
			})
		}
	})
}

func TestScoreOfSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := Config{Bias: true, Tie: rapid.SampledFrom([]Tie{TiePositive, TieNegative, TieMistake}).Draw(t, "tie")}
		b := textbook{Dims: 1, Bias: true, Tie: c.Tie, w: []float64{0, 1}}
		b.x = rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, -1, 5e-324, -5e-324}), 1, 40).Draw(t, "sums")
		b.Points = len(b.x)
		b.y = rapid.SliceOfN(rapid.SampledFrom([]float64{1, -1}), b.Points, b.Points).Draw(t, "labels")
		spoiled := slices.Clone(b.x)
		spoiled[rapid.IntRange(0, b.Points-1).Draw(t, "at")] = rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}).Draw(t, "with")
		for level := range isa.Each() {
			if got := c.Score(Score{Mistakes: 2}, b.x, b.y); got != (Score{Mistakes: 2 + b.mistakes()}) || !c.Score(Score{}, spoiled, b.y).Overflow {
				t.Fatalf("%s: got %+v, want 2 + %d mistakes; or the overflow was missed", level, got, b.mistakes())
			}
		}
	})
}

func TestTrainingAllocatesNothing(t *testing.T) {
	for _, c := range []Config{{Dims: 2}, {Dims: 20}, {Dims: 2, Visit: Random}} {
		c.Points, c.Rate, c.MaxEpochs = 40, 1, 20
		var trainer Trainer
		trainer.Configure(c)
		p := drawProblem(c, "gaussian", 0, 0, 1)
		if n := testing.AllocsPerRun(3, func() {
			trainer.Load(p.x, p.y)
			for trainer.Start(p.start, Outcome{}, 1); !trainer.Advance(); {
			}
		}); n > 0 {
			t.Errorf("%+v: %v allocations a run", c, n)
		}
	}
}

// BenchmarkEngines shows where lanes beat a trainer, and by how much.
func BenchmarkEngines(b *testing.B) {
	for _, size := range [][2]int{{8, 2}, {100, 2}, {1000, 2}, {100, 6}, {60, 15}, {100, 30}, {500, 50}} {
		c := Config{Points: size[0], Dims: size[1], Bias: true, Rate: 1, MaxEpochs: 1000}
		problems := make([]problem, min(2000, 200_000/c.Points/c.Dims*4))
		for i := range problems {
			problems[i] = drawProblem(c, "gaussian", 0, 0.01, int64(i))
		}
		measure := func(engine string, train func() (steps int64)) {
			b.Run(fmt.Sprintf("%dx%d/%s", c.Points, c.Dims, engine), func(b *testing.B) {
				steps := int64(0)
				for b.Loop() {
					steps += train() * int64(c.Points)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(steps), "ns/visit")
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(problems)), "ns/run")
			})
		}
		var lanes Lanes
		lanes.Configure(c, len(problems))
		measure("lanes", func() (epochs int64) {
			trainInLanes(&lanes, problems, func(_, lane int) {
				outcome, _ := lanes.Release(lane)
				epochs += outcome.Epochs
			})
			return epochs
		})
		var trainer Trainer
		trainer.Configure(c)
		measure("trainer", func() (epochs int64) {
			for _, p := range problems {
				trainer.Load(p.x, p.y)
				for trainer.Start(p.start, Outcome{}, 0); !trainer.Advance(); {
				}
				epochs += trainer.epochs
			}
			return epochs
		})
	}
}
