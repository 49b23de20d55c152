// Package exact decides separability in whole numbers, with no rounding at all.
//
// It is the simplex method of kernels/simplex, in revised form: each pivot
// solves two systems with the basis. It starts from the basis that floating
// point found, which is usually the last one or near it.
package exact

import (
	"context"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// Guess is where floating point left off. It affects only the speed.
type Guess struct {
	// Basis lists points that may be independent, and Blocker one that they may cancel, or -1.
	Basis   []int
	Blocker int
	// Exponents are the sizes of the points as powers of two, or nil.
	Exponents []int
}

// Verdict is a separating plane, or the proof that there is none.
type Verdict struct {
	// Weights times 2^Shifts separate the points. The bias comes last.
	Weights []*big.Int
	Shifts  []int
	// Support is nil, or points whose signed vectors have a positive mix that is zero.
	Support []int
}

type search struct {
	set *dataset.Set
	// Dividing each column by 2^grain leaves whole numbers, which rows holds once they are needed.
	grain []int
	rows  [][]big.Int
	// The basis is a regular square of the matrix. The other columns' weights are 0.
	basis, columns []int
	// active is the sorted rows that pivots choose from.
	active    []int
	exponents []int
	lowest    int
}

// Decide returns an error only when the context ends.
func Decide(ctx context.Context, set *dataset.Set, guess Guess) (Verdict, error) {
	s := newSearch(set, guess.Exponents)
	if err := s.start(ctx, guess.Basis); err != nil {
		return Verdict{}, err
	}
	entering := guess.Blocker
	if slices.Contains(s.basis, entering) {
		entering = -1
	}
	return s.run(ctx, entering, 50+10*min(set.Points, set.Weights()))
}

// run takes so many pivots by the greedy rule, which is fast, and the rest by Bland's, which is finite.
func (s *search) run(ctx context.Context, entering, greedy int) (Verdict, error) {
	for ; ; greedy, entering = greedy-1, -1 {
		if entering < 0 {
			w, err := s.weights(ctx)
			if err == nil {
				entering, err = s.violated(ctx, w, greedy > 0)
			}
			if err != nil {
				return Verdict{}, err
			}
			if entering < 0 {
				return s.plane(w), nil
			}
		}
		if support, err := s.pivot(ctx, entering, greedy > 0); support != nil || err != nil {
			return Verdict{Support: support}, err
		}
	}
}

// split writes x as an odd number times a power of two.
func split(x float64) (odd int64, exponent int) {
	fraction, exponent := math.Frexp(x)
	odd = int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(odd))
	return odd >> zeros, exponent - 53 + zeros
}

func newSearch(set *dataset.Set, exponents []int) *search {
	s := &search{set: set, grain: make([]int, set.Weights()), rows: make([][]big.Int, set.Points), exponents: exponents}
	if exponents != nil {
		s.lowest = slices.Min(exponents)
	}
	for k := range set.Dims {
		s.grain[k] = 1024
	}
	for i, x := range set.X {
		if x != 0 {
			_, exponent := split(x)
			s.grain[i%set.Dims] = min(s.grain[i%set.Dims], exponent)
		}
	}
	return s
}

// row is a signed point in whole numbers.
func (s *search) row(i int) []big.Int {
	if s.rows[i] == nil {
		s.rows[i] = s.convert(make([]big.Int, len(s.grain)), i)
	}
	return s.rows[i]
}

func (s *search) convert(row []big.Int, i int) []big.Int {
	for k := range row {
		x := s.set.Y[i]
		if k < s.set.Dims {
			x *= s.set.X[i*s.set.Dims+k]
		}
		odd, exponent := split(x)
		if row[k].SetInt64(odd); odd != 0 {
			row[k].Lsh(&row[k], uint(exponent-s.grain[k]))
		}
	}
	return row
}

// target is the margin that point i must reach. Any positive number would do.
func (s *search) target(i int) *big.Int {
	if s.exponents == nil {
		return big.NewInt(1)
	}
	return new(big.Int).Lsh(big.NewInt(1), uint(s.exponents[i]-s.lowest))
}

func (s *search) start(ctx context.Context, guess []int) error {
	entry := func(i, k int) *big.Int { return &s.row(guess[i])[k] }
	_, pivots, err := expand(firstPrime, len(guess), len(s.grain), entry).eliminate(ctx)
	for i, column := range pivots {
		if column >= 0 {
			s.basis, s.columns = append(s.basis, guess[i]), append(s.columns, column)
		}
	}
	s.active = slices.Sorted(slices.Values(s.basis))
	return err
}

// weights gives each point of the basis exactly its target.
func (s *search) weights(ctx context.Context) (fractions, error) {
	targets := make([]*big.Int, len(s.basis))
	for i, row := range s.basis {
		targets[i] = s.target(row)
	}
	return solve(ctx, func(i, k int) *big.Int { return &s.row(s.basis[i])[s.columns[k]] }, targets)
}

func (s *search) margin(row []big.Int, w fractions) *big.Int {
	var sum, term big.Int
	for k, column := range s.columns {
		sum.Add(&sum, term.Mul(w.numerators[k], &row[column]))
	}
	return &sum
}

// violated picks the point to bring into the basis, or -1 if w separates all.
func (s *search) violated(ctx context.Context, w fractions, greedy bool) (int, error) {
	worst, least := -1, big.NewInt(1)
	consider := func(i int, margin *big.Int) {
		if margin.Cmp(least) < 0 {
			worst, least = i, margin
		}
	}
	for _, i := range s.active {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if slices.Contains(s.basis, i) {
			continue
		}
		margin := s.margin(s.row(i), w)
		if !greedy && margin.Cmp(new(big.Int).Mul(s.target(i), w.denominator)) < 0 {
			return i, nil
		}
		consider(i, margin)
	}
	if worst >= 0 {
		return worst, nil
	}
	var found []int
	row := make([]big.Int, len(s.grain))
	for i := 0; i < s.set.Points && len(found) <= 2*len(s.grain)+len(s.active); i++ {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if _, known := slices.BinarySearch(s.active, i); known {
			continue
		}
		if margin := s.margin(s.convert(row, i), w); margin.Sign() <= 0 {
			found = append(found, i)
			consider(i, margin)
		}
	}
	s.active = append(s.active, found...)
	slices.Sort(s.active)
	return worst, nil
}

// pivot brings a point into the basis, unless the basis cancels it.
func (s *search) pivot(ctx context.Context, entering int, greedy bool) (support []int, err error) {
	row, point := s.row(entering), make([]*big.Int, len(s.columns))
	for k, column := range s.columns {
		point[k] = &row[column]
	}
	mix, err := solve(ctx, func(k, i int) *big.Int { return &s.row(s.basis[i])[s.columns[k]] }, point)
	if err != nil {
		return nil, err
	}
	if at, known := slices.BinarySearch(s.active, entering); !known {
		s.active = slices.Insert(s.active, at, entering)
	}
	if column := s.outsideSpan(row, mix); column >= 0 {
		s.basis, s.columns = append(s.basis, entering), append(s.columns, column)
		return nil, nil
	}
	leaving, support := -1, []int{entering}
	for i, share := range mix.numerators {
		switch {
		case share.Sign() < 0:
			support = append(support, s.basis[i])
		case share.Sign() == 0:
		case leaving < 0, greedy && share.Cmp(mix.numerators[leaving]) > 0, !greedy && s.basis[i] < s.basis[leaving]:
			leaving = i
		}
	}
	if leaving < 0 {
		return support, nil
	}
	s.basis[leaving] = entering
	return nil, nil
}

// outsideSpan finds a column in which the mix of the basis differs from the row, or -1.
func (s *search) outsideSpan(row []big.Int, mix fractions) int {
	var rest, term big.Int
	for k := range row {
		if slices.Contains(s.columns, k) {
			continue
		}
		rest.Mul(&row[k], mix.denominator)
		for i, share := range mix.numerators {
			rest.Sub(&rest, term.Mul(share, &s.row(s.basis[i])[k]))
		}
		if rest.Sign() != 0 {
			return k
		}
	}
	return -1
}

func (s *search) plane(w fractions) (v Verdict) {
	for _, grain := range s.grain {
		v.Weights, v.Shifts = append(v.Weights, new(big.Int)), append(v.Shifts, -grain)
	}
	for k, column := range s.columns {
		v.Weights[column] = w.numerators[k]
	}
	return v
}
