package separability

import (
	"context"
	"math/big"
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability/exact"
	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/planar"
	"github.com/neurosweep/neurosweep/kernels/simplex"
)

// verdict is what an attempt has proved.
type verdict uint8

const (
	unknown verdict = iota
	separable
	inseparable
)

// Judge decides whether some w has y·(w·x) > 0 for every point, exactly for
// the doubles given. Its errors are those of the context. The zero value is
// ready, and serves one goroutine.
type Judge struct {
	// Progress, if set, hears roughly which share of a long search is done.
	Progress func(share float64)

	// The last proof: a separating plane, or the points whose signed vectors surround the origin.
	plane   plane
	support []int

	side        simplex.Side
	inPlane     planar.Search
	single      solver[float32]
	double      solver[float64]
	conditioner conditioner
	checker     checker

	lane, working, narrow, few dataset.Set
	rows, suspects, focus      []int
	isWorking                  []bool
	worst                      []doubt

	shared          *dataset.Set
	sharedSeparable bool
}

// Block decides the first so many runs of a block, and sets the bits of the separable ones.
func (j *Judge) Block(ctx context.Context, b *dataset.Block, runs int) (uint16, error) {
	wanted := uint16(1<<runs - 1)
	proved, open := b.Taught, wanted&^b.Taught
	var yes, no uint16
	switch {
	case open == 0:
	case b.Dims == 2:
		yes, no = j.inPlane.Decide(b.X, b.Y, b.Bias, b.Reach, b.Whole)
	case fitsSide(b.Shape) && runs >= 4 && isa.Current() != isa.Portable:
		yes, no = j.side.Decide(b.X, b.Y, b.Bias, b.Reach)
	}
	proved, open = proved|yes, open&^(yes|no)
	for ; open != 0; open &= open - 1 {
		lane := bits.TrailingZeros16(open)
		yes, err := j.Set(ctx, b.Lane(lane, &j.lane))
		if err != nil {
			return 0, err
		}
		if yes {
			proved |= 1 << lane
		}
	}
	return proved & wanted, nil
}

// fitsSide reports whether 16 sets and their bases stay near the first-level cache.
func fitsSide(shape dataset.Shape) bool {
	return shape.Weights() <= min(2*shape.Points+4, 24) && shape.Points*shape.Weights() <= 1024
}

// Set decides one set.
func (j *Judge) Set(ctx context.Context, set *dataset.Set) (bool, error) {
	switch {
	case set.Taught:
		return true, nil
	case set == j.shared:
		return j.sharedSeparable, nil
	}
	v, err := j.prove(ctx, set)
	if set.Shared && err == nil {
		j.shared, j.sharedSeparable = set, v == separable
	}
	return v == separable, err
}

// attempt searches the set as it is, in single precision where that is usually
// enough: up to 512 weights, and with bits to spare beside a point's index.
func (j *Judge) attempt(ctx context.Context, set *dataset.Set) (verdict, *blockage, error) {
	if min(set.Points, set.Weights()) <= 512 && set.Points <= 1<<16 {
		v, err := j.single.attempt(ctx, j, set)
		return v, &j.single.blockage, err
	}
	v, err := j.double.attempt(ctx, j, set)
	return v, &j.double.blockage, err
}

// solve tries the set as it is, then equivalent sets that are well conditioned,
// and then whole numbers.
func (j *Judge) solve(ctx context.Context, set *dataset.Set) (verdict, error) {
	if len(j.focus) == 0 {
		v, blockage, err := j.attempt(ctx, set)
		if v == unknown && err == nil {
			v, err = j.proveDegenerate(ctx, set, blockage, nil)
		}
		if v != unknown || err != nil {
			return v, err
		}
	}
	for {
		if v, err := j.solveConditioned(ctx, set, j.focus); v != unknown || err != nil {
			return v, err
		}
		guess := exact.Guess{Blocker: j.double.blocker, Exponents: slices.Clone(j.conditioner.rowExponents)}
		guess.Basis = slices.DeleteFunc(slices.Clone(j.double.tableau.Basis), func(point int) bool { return point < 0 })
		before := len(j.focus)
		j.focus = j.double.thinPoints(ctx, j.focus, &j.conditioner.set)
		slices.Sort(j.focus)
		j.focus = slices.Compact(j.focus)
		if v, err := j.proveDegenerate(ctx, set, &j.double.blockage, guess.Exponents); v != unknown || err != nil {
			return v, err
		}
		if len(j.focus) == before {
			return j.solveExactly(ctx, set, guess)
		}
	}
}

// proveDegenerate looks for a proof among the few points that blocked a
// search. They may span fewer dimensions than the set, where error bounds
// settle nothing. Each was divided by 2^exponent for the search.
func (j *Judge) proveDegenerate(ctx context.Context, set *dataset.Set, b *blockage, exponents []int) (verdict, error) {
	if len(b.points) == 0 {
		return unknown, nil
	}
	if j.checker.cancelsExactly(set, b, exponents) {
		j.support = append(j.support[:0], b.points...)
		return inseparable, nil
	}
	if len(b.points) == set.Points {
		return unknown, nil
	}
	j.suspects = append(j.suspects[:0], b.points...)
	v, err := j.solveConditioned(ctx, subset(&j.few, set, j.suspects), nil)
	if v != inseparable {
		return unknown, err
	}
	j.renumberSupport(v, j.suspects)
	return v, nil
}

func (j *Judge) solveConditioned(ctx context.Context, set *dataset.Set, focus []int) (verdict, error) {
	c := &j.conditioner
	if err := c.condition(ctx, set, focus); err != nil {
		return unknown, err
	}
	v, err := j.double.attempt(ctx, j, &c.set)
	switch {
	case v == separable:
		c.restore(&j.plane)
	case c.lossy:
		v = unknown
	}
	return v, err
}

func (j *Judge) solveExactly(ctx context.Context, set *dataset.Set, guess exact.Guess) (verdict, error) {
	proof, err := exact.Decide(ctx, set, guess)
	switch {
	case err != nil:
		return unknown, err
	case proof.Support != nil:
		j.support = proof.Support
		return inseparable, nil
	}
	p := &j.plane
	p.high, p.low = p.high[:0], p.low[:0]
	for k, weight := range proof.Weights {
		mantissa := new(big.Float).SetInt(weight)
		proof.Shifts[k] += mantissa.MantExp(mantissa)
		high, _ := mantissa.Float64()
		low, _ := mantissa.Sub(mantissa, big.NewFloat(high)).Float64()
		p.high, p.low = append(p.high, high), append(p.low, low)
	}
	p.shift(proof.Shifts)
	return separable, nil
}
