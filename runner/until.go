package runner

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/runner/spec"
)

const (
	// minValues is the fewest values that an interval is trusted from, and the
	// least gap between looks.
	minValues = 32
	// minEqualValues is the fewest values that show a number to be constant.
	minEqualValues = 1000
	// unseenEvents bounds, at 97.5%, the expected count of an event never seen.
	unseenEvents = 3.69
)

// stopRule is an experiment's `until`. It is asked only at looks: seed counts
// that depend on nothing, reached with no later run started.
type stopRule struct {
	spec.Until
	isBool bool
	seeds  seeds.Range
}

func newStopRule(until *spec.Until, kind *experiments.Kind, wanted seeds.Range) *stopRule {
	if until == nil {
		return nil
	}
	return &stopRule{*until, kind.Results[until.Result].Type == experiments.Bool, wanted}
}

// lookFrom is the end of the first look that reaches the seed. Looks come after
// 32, 64, … 256, 320, 384, 448, 512, 640, … seeds: four to each doubling.
func (r *stopRule) lookFrom(seed int64) int64 {
	count := max(seed-r.seeds.From, 1)
	step := max(int64(1)<<bits.Len64(uint64(count))>>3, minValues)
	return r.seeds.From + min(roundUp(count, step), r.seeds.Len())
}

// resume is the look at which a cell's stored runs are next judged. Earlier
// looks have passed: no run beyond one starts until it says to go on.
func (r *stopRule) resume(stored seeds.Set) int64 {
	stored = stored.Intersect(seeds.Set{r.seeds})
	if len(stored) == 0 {
		return r.lookFrom(r.seeds.From)
	}
	return r.lookFrom(stored[len(stored)-1].To)
}

// stopped reports whether the stored runs end at a look that met the rule.
func (r *stopRule) stopped(stored seeds.Set, stat experiments.Stat) bool {
	return len(seeds.Set{{From: r.seeds.From, To: r.resume(stored)}}.Minus(stored)) == 0 && r.met(stat)
}

func (r *stopRule) met(stat experiments.Stat) bool { return r.shortfall(stat) <= 1 }

// shortfall is how many times the present runs the rule is likely to need.
func (r *stopRule) shortfall(stat experiments.Stat) float64 {
	least := math.Inf(1)
	if r.Events > 0 && stat.Events > 0 {
		least = float64(r.Events) / float64(stat.Events)
	}
	if r.Halfwidth > 0 && stat.N > 1 {
		least = min(least, max(r.widthShortfall(stat), minValues/float64(stat.N)))
	}
	return least
}

func (r *stopRule) widthShortfall(stat experiments.Stat) float64 {
	n, halfwidth := float64(stat.N), (stat.Hi-stat.Lo)/2
	if r.isBool {
		return square(halfwidth / r.Halfwidth)
	}
	if stat.Min == stat.Max {
		// A zero width proves nothing: a rare other value may not have come yet.
		return max(minEqualValues, unseenEvents/r.Halfwidth) / n
	}
	// Stopping when the sample variance happens to be low would make intervals
	// too narrow, so judge as if one more extreme value had come.
	extra := 2 * (stat.Max - stat.Min) / n
	return square(halfwidth/r.Halfwidth) + square(extra/r.Halfwidth)
}

// expect guesses the look at which a cell will stop, given the statistics of
// so many runs. It serves estimates only.
func (r *stopRule) expect(runs int64, stat experiments.Stat) int64 {
	needed := float64(r.seeds.Len())
	if r.isBool && r.Halfwidth > 0 {
		needed = min(needed, square(0.98/r.Halfwidth)) // enough at p = 1/2
	}
	if guess := float64(runs) * r.shortfall(stat); guess < needed {
		needed = guess
	}
	return r.lookFrom(r.seeds.From + int64(needed))
}

// square rounds its product, which no CPU may then fuse into a sum.
func square(x float64) float64 { return float64(x * x) }

func roundUp(n, step int64) int64 { return (n + step - 1) / step * step }
