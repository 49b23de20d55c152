package separability

import (
	"context"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability/exact"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

func names[T any](m map[string]T) *rapid.Generator[string] {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m)))
}

func hardSet(t *rapid.T, dims, points *rapid.Generator[int]) *dataset.Set {
	shape := dataset.Shape{Points: points.Draw(t, "points"), Dims: dims.Draw(t, "dims"), Bias: rapid.Bool().Draw(t, "bias")}
	b := build(rapid.Uint64().Draw(t, "seed"), shape, names(values).Draw(t, "values"), rapid.Bool().Draw(t, "taught"))
	for _, name := range rapid.SliceOfN(names(spoilers), 0, 3).Draw(t, "spoilers") {
		spoilers[name](b)
	}
	return b.finish()
}

// asBlock puts the set in every lane.
func asBlock(set *dataset.Set) *dataset.Block {
	b := &dataset.Block{Shape: set.Shape, Bounds: set.Bounds}
	for _, x := range set.X {
		b.X = append(b.X, slices.Repeat([]float64{x}, dataset.Lanes)...)
	}
	for _, y := range set.Y {
		b.Y = append(b.Y, slices.Repeat([]float64{y}, dataset.Lanes)...)
	}
	return b
}

func agreeWithOracle(t *testing.T, dims, points *rapid.Generator[int]) {
	var judge Judge
	ctx := context.Background()
	rapid.Check(t, func(t *rapid.T) {
		set := hardSet(t, dims, points)
		want := oracle(set)
		for level := range isa.Each() {
			if got, err := judge.Set(ctx, set); got != want || err != nil {
				t.Fatalf("%s: separable is %v (%v), want %v", level, got, err, want)
			}
			if !want && oracle(subset(new(dataset.Set), set, judge.support)) {
				t.Fatalf("%s: the support %v is separable", level, judge.support)
			}
			if got, err := judge.Block(ctx, asBlock(set), 4); got != map[bool]uint16{true: 15}[want] || err != nil {
				t.Fatalf("%s: a block gives %b (%v), want %v", level, got, err, want)
			}
		}
		if cold, err := exact.Decide(ctx, set, exact.Guess{Blocker: -1}); (cold.Support == nil) != want || err != nil {
			t.Fatalf("exact arithmetic alone gives %+v (%v), want %v", cold, err, want)
		}
	})
}

func TestAgreesWithAnIndependentSolver(t *testing.T) {
	t.Run("plane", func(t *testing.T) { agreeWithOracle(t, rapid.Just(2), rapid.IntRange(1, 9)) })
	t.Run("near capacity", func(t *testing.T) { agreeWithOracle(t, rapid.IntRange(1, 5), rapid.IntRange(2, 12)) })
	t.Run("tall", func(t *testing.T) { agreeWithOracle(t, rapid.IntRange(1, 2), rapid.IntRange(45, 70)) })
	t.Run("wide", func(t *testing.T) { agreeWithOracle(t, rapid.IntRange(10, 20), rapid.IntRange(1, 4)) })
}

// These are too large for the oracle, but their answers follow from how they are made.
func TestLargeDegenerateSets(t *testing.T) {
	var judge Judge
	for _, shape := range []dataset.Shape{{Points: 70, Dims: 24, Bias: true}, {Points: 3000, Dims: 13, Bias: true}} {
		for _, name := range []string{"nothing", "duplicate", "column scales", "many ulps", "thin layer"} {
			for seed := range uint64(3) {
				b := build(seed, shape, "gaussian", true)
				spoilers[name](b)
				if got, err := judge.Set(t.Context(), b.finish()); !got || err != nil {
					t.Errorf("%v, %s, seed %d: got %v (%v)", shape, name, seed, got, err)
				}
				copy(b.row(5), b.row(shape.Points-3))
				b.Y[5] = -b.Y[shape.Points-3]
				if got, err := judge.Set(t.Context(), b.finish()); got || err != nil {
					t.Errorf("%v, %s with a conflict, seed %d: got %v (%v)", shape, name, seed, got, err)
				}
			}
		}
	}
}

// With a rounded total, the labels are the sign of its rounding error.
func TestRoundingErrorsAreAnInputLikeAnyOther(t *testing.T) {
	b := build(1, dataset.Shape{Points: 2000, Dims: 3, Bias: true}, "gaussian", false)
	for i := range b.Points {
		row, lost := b.row(i), 0.0
		for lost == 0 {
			row[0] = b.NormFloat64()
			row[2], lost = twoSum(row[0], row[1])
		}
		b.Y[i] = math.Copysign(1, lost)
	}
	if got, err := new(Judge).Set(t.Context(), b.finish()); !got || err != nil {
		t.Errorf("got %v (%v)", got, err)
	}
}

func TestFivePointsHaveTwentyTwoSeparableLabellings(t *testing.T) {
	set := dataset.Set{Points: 5, Dims: 2, Bias: true, Reach: 1,
		X: []float64{0.1, 0.2, 0.9, 0.35, 0.55, 0.8, 0.3, 0.95, 0.47, 0.41}, Y: make([]float64, 5)}
	var judge Judge
	var found []int
	for labelling := range 32 {
		for i := range set.Y {
			set.Y[i] = float64(labelling>>i&1*2 - 1)
		}
		alone, _ := judge.Set(t.Context(), &set)
		if inBlock, _ := judge.Block(t.Context(), asBlock(&set), 1); alone != (inBlock == 1) {
			t.Errorf("labelling %05b is decided in two ways", labelling)
		}
		if alone {
			found = append(found, labelling)
		}
	}
	if len(found) != 22 || found[0] != 0 || found[21] != 31 {
		t.Errorf("separable labellings: %v", found)
	}
}

func TestOneAgainstTwoNeedsABias(t *testing.T) {
	for _, bias := range []bool{false, true} {
		set := dataset.Set{Points: 2, Dims: 1, Bias: bias, Reach: 2, X: []float64{1, 2}, Y: []float64{-1, 1}}
		if got, err := new(Judge).Set(t.Context(), &set); got != bias || err != nil {
			t.Errorf("bias %v: got %v (%v)", bias, got, err)
		}
	}
}

// countdown is a context that ends after so many looks.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestStoppingAnywhereGivesAnErrorAndNoWrongVerdict(t *testing.T) {
	var judge Judge
	for name, points := range map[string]int{"many ulps": 60, "one ulp": 7, "total": 14, "nothing": 300} {
		b := build(3, dataset.Shape{Points: points, Dims: 4, Bias: true}, "sparse", name != "total")
		spoilers[name](b)
		set := b.finish()
		want, _ := judge.Set(t.Context(), set)
		for looks := 0; ; looks += 1 + looks/20 {
			got, err := judge.Set(&countdown{t.Context(), looks}, set)
			if err == nil && (got != want || looks == 0) {
				t.Errorf("%s: stopped after %d looks, and got %v with no error", name, looks, got)
			}
			if err == nil {
				break
			}
		}
	}
}
