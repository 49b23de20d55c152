package separability

import (
	"context"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/simplex"
)

// solver searches in one precision. Its tolerances only steer the search.
type solver[T linear.Float] struct {
	tableau simplex.Tableau[T]
	blockage
	mix []float64
}

// blockage is where a search ended if it was blocked without a proof.
type blockage struct {
	// blocker is the point that could not be brought to its side, or -1.
	blocker int
	// The signed points seem to cancel with these shares, of which the largest is 1.
	points []int
	shares []float64
	// noise is the error to expect in a share.
	noise float64
}

// attempt searches and checks what it finds, leaving a proof in the judge.
func (s *solver[T]) attempt(ctx context.Context, j *Judge, set *dataset.Set) (verdict, error) {
	s.blocker, s.points, s.shares, s.noise = -1, s.points[:0], s.shares[:0], 1e-12
	if linear.Single[T]() {
		s.noise = 1e-5
	}
	s.tableau.Load(set.X, set.Y, set.Bias)
	switch s.search(ctx, set, j.Progress) {
	case simplex.Feasible:
		j.plane.set(s.tableau.Weights(j.plane.high[:0]))
		if j.plane.separates(ctx, set, set == &j.conditioner.set) {
			return separable, nil
		}
	case simplex.Blocked:
		t := &s.tableau
		s.mix = t.Mix(s.mix[:0])
		if t.Complete() && j.checker.surrounds(ctx, set, t.Basis, t.Blocker, s.mix, t.Inverse) {
			j.support = append(append(j.support[:0], t.Basis...), t.Blocker)
			return inseparable, nil
		}
		s.noteBlockage()
	}
	return unknown, ctx.Err()
}

func (s *solver[T]) search(ctx context.Context, set *dataset.Set, progress func(float64)) simplex.Outcome {
	rank := min(set.Points, set.Weights())
	limit := 50 + 30*rank // rounding errors or ties can make a search cycle
	between := min(1<<25/(set.Points*set.Weights())+1, limit)
	for pivots := between; ; pivots += between {
		outcome := s.tableau.Search(between, T(s.noise))
		if outcome != simplex.Searching || pivots >= limit || ctx.Err() != nil {
			return outcome
		}
		if progress != nil {
			progress(min(float64(pivots)/expectedPivots(set.Shape), 1))
		}
	}
}

// thinPoints appends the points of the blockage, and searches on past it for
// other groups that nearly cancel within fewer dimensions than the set has.
func (s *solver[T]) thinPoints(ctx context.Context, dst []int, set *dataset.Set) []int {
	first := s.blockage
	s.blockage, dst = blockage{noise: first.noise}, append(dst, first.points...)
	for found := 0; first.blocker >= 0 && found < set.Weights(); found++ {
		if s.tableau.Skip(); s.search(ctx, set, nil) != simplex.Blocked || ctx.Err() != nil {
			break
		}
		s.mix = s.tableau.Mix(s.mix[:0])
		if s.noteBlockage(); len(s.points) > set.Weights() {
			break
		}
		dst = append(dst, s.points...)
	}
	s.blockage = first
	return dst
}

func (s *solver[T]) noteBlockage() {
	largest := max(1, slices.Max(s.mix))
	s.blocker = s.tableau.Blocker
	s.points, s.shares = append(s.points[:0], s.blocker), append(s.shares[:0], 1/largest)
	for k, point := range s.tableau.Basis {
		if share := s.mix[k] / largest; point >= 0 && share > s.noise {
			s.points, s.shares = append(s.points, point), append(s.shares, share)
		}
	}
}
