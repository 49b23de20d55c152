package runner

import (
	"math"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/rng"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/runner/spec"
)

func TestLooksComeAtFixedCounts(t *testing.T) {
	rule := stopRule{seeds: seeds.Range{From: 7, To: 1507}}
	var counts []int64
	for seed := rule.seeds.From; seed < rule.seeds.To; {
		seed = rule.lookFrom(seed + 1)
		counts = append(counts, seed-rule.seeds.From)
		if again := rule.resume(seeds.Set{{From: 7, To: seed}}); again != seed {
			t.Errorf("a cell stored to its look at %d resumes at %d", seed, again)
		}
	}
	want := []int64{32, 64, 96, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768, 896, 1024, 1280, 1500}
	if !slices.Equal(counts, want) {
		t.Errorf("looks after %v, want %v", counts, want)
	}
}

// drawing is a kind whose result is a function of one uniform number.
func drawing(value func(u float64) float64) *experiments.Kind {
	return testKind(nil, experiments.EachRun(func(r experiments.Run) error {
		stream := rng.NewKey("until").With(int64(r.Int("size"))).With(r.Seed).Stream()
		r.SetFloat("x", value(stream.Float64()))
		return nil
	}))
}

func TestIntervalsStillCoverAfterStopping(t *testing.T) {
	rarely := func(chance, value, otherwise float64) func(float64) float64 {
		return func(u float64) float64 {
			if u < chance {
				return value
			}
			return otherwise
		}
	}
	for name, c := range map[string]struct {
		value           func(float64) float64
		mean, halfwidth float64
	}{
		"uniform":     {func(u float64) float64 { return u }, 0.5, 0.08},
		"exponential": {func(u float64) float64 { return -math.Log(1 - u) }, 1, 0.2},
		"mostly zero": {rarely(0.02, 1, 0), 0.02, 0.008},
		"mostly null": {func(u float64) float64 { return rarely(0.05, u*20, math.NaN())(u) }, 0.5, 0.2},
	} {
		const cells = 400
		sweep := sweepOf(t, drawing(c.value), 1e6, spec.Range{From: 1, To: cells}, &spec.Until{Halfwidth: c.halfwidth})
		covered := 0
		for _, s := range mustRun(t, sweep, Options{}).Summaries {
			x := s.Stat("x")
			if x.N < minValues || (x.Hi-x.Lo)/2 > c.halfwidth || s.Runs > 1e4 {
				t.Fatalf("%s: stopped after %d runs at %+v", name, s.Runs, x)
			}
			if x.Lo <= c.mean && c.mean <= x.Hi {
				covered++
			}
		}
		// Three standard errors below 95%.
		if covered < cells*917/1000 {
			t.Errorf("%s: %d of %d intervals hold the true mean", name, covered, cells)
		}
	}
}

func TestConstantResultsStopAndNullOnesDoNot(t *testing.T) {
	for want, value := range map[int64]float64{1024: 3, 5000: math.NaN()} {
		sweep := sweepOf(t, drawing(func(float64) float64 { return value }), 5000, 1, &spec.Until{Halfwidth: 0.1})
		if results := mustRun(t, sweep, Options{}); results.Summaries[0].Runs != want || results.IsUnfinished(0) {
			t.Errorf("always %v: %d runs, want %d", value, results.Summaries[0].Runs, want)
		}
	}
}
