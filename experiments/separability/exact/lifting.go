package exact

import (
	"context"
	"math/big"
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

// fractions is a vector of rationals over one positive denominator.
type fractions struct {
	numerators  []*big.Int
	denominator *big.Int
}

// solve finds x with A·x = b for a regular matrix of whole numbers, by Dixon's
// p-adic lifting: one inverse modulo p gives the digits of x in base p, and
// enough digits give the fractions. It stops as soon as they are determined, so
// a simple answer is cheap however long the entries are.
func solve(ctx context.Context, entry func(i, k int) *big.Int, b []*big.Int) (fractions, error) {
	n := len(b)
	if n == 0 {
		return fractions{denominator: big.NewInt(1)}, nil
	}
	l, err := startLifting(ctx, entry, b)
	if err != nil {
		return fractions{}, err
	}
	// By Hadamard's bound, so many steps are enough.
	ample := (2*n*(l.bits+bits.Len(uint(n))/2+1)+2*l.slack())/59 + 2
	for steps, check := 1, 2; ; steps++ {
		if err := ctx.Err(); err != nil {
			return fractions{}, err
		}
		if l.step(); steps < check {
			continue
		}
		if x, ok := l.reconstruct(ctx); ok {
			return x, nil
		}
		if check *= 3; steps < ample && 2*check > ample {
			check = ample
		}
	}
}

type lifting struct {
	*expanded
	inverse []float64
	pivots  []int
	// residual is (b - A·x)/modulus, place by place. A place may exceed p.
	residual []int64
	x        []big.Int
	modulus  *big.Int

	low, found, digit, products []float64
}

func startLifting(ctx context.Context, entry func(i, k int) *big.Int, b []*big.Int) (l *lifting, err error) {
	n := len(b)
	l = &lifting{x: make([]big.Int, n), modulus: big.NewInt(1), found: make([]float64, n), pivots: []int{-1}}
	for p := firstPrime; slices.Contains(l.pivots, -1); {
		if l.expanded != nil { // p divides the determinant
			p = p.next()
		}
		l.expanded = expand(p, n, n, entry)
		if l.inverse, l.pivots, err = l.eliminate(ctx); err != nil {
			return nil, err
		}
	}
	l.low, l.digit, l.products = make([]float64, l.width), make([]float64, l.width), make([]float64, len(l.places)/l.width)
	for _, value := range b {
		l.bits = max(l.bits, value.BitLen())
	}
	l.residual = make([]int64, n*(l.bits/max(bits.Len(uint(l.p))-1, 1)+5))
	for i, value := range b {
		l.p.digits(value, func(place int, digit int64) { l.residual[place*n+i] = digit })
	}
	return l, nil
}

// step adds three digits to x, which fill a machine word.
func (l *lifting) step() {
	n, p, power := l.rows, int64(l.p), int64(1)
	words := make([]int64, n)
	for range 3 {
		for i, pivot := range l.pivots {
			l.low[pivot] = float64(l.residual[i] % p)
		}
		linear.Margins(l.found, l.inverse, l.low, 0)
		for i, pivot := range l.pivots {
			l.digit[pivot] = l.p.reduce(l.found[i])
			words[pivot] += int64(l.digit[pivot]) * power
		}
		linear.Margins(l.products, l.places, l.digit, 0)
		for i, product := range l.products {
			l.residual[i] -= int64(product)
		}
		for i := range n {
			l.residual[n+i] += l.residual[i] / p
		}
		clear(l.residual[copy(l.residual, l.residual[n:]):])
		power *= p
	}
	var word, term big.Int
	for i := range l.x {
		l.x[i].Add(&l.x[i], term.Mul(l.modulus, word.SetInt64(words[i])))
	}
	l.modulus.Mul(l.modulus, word.SetInt64(power))
}

// slack is how many bits longer than the fractions A·numerators - b·denominator can be.
func (l *lifting) slack() int { return l.bits + bits.Len(uint(l.rows+1)) + 2 }

// reconstruct finds short fractions that equal x modulo the modulus. Then
// A·numerators - b·denominator is a multiple of the modulus and smaller than
// it, and so is zero.
func (l *lifting) reconstruct(ctx context.Context) (x fractions, ok bool) {
	limit := min(l.modulus.BitLen()/2-1, l.modulus.BitLen()-l.slack())
	x.denominator = big.NewInt(1)
	half := new(big.Int).Rsh(l.modulus, 1)
	for i := range l.x {
		if ctx.Err() != nil {
			return x, false
		}
		value := new(big.Int).Mul(&l.x[i], x.denominator)
		if value.Mod(value, l.modulus); value.Cmp(half) > 0 {
			value.Sub(value, l.modulus)
		}
		if value.BitLen() > limit {
			var factor *big.Int
			value, factor = shortFraction(value, l.modulus, max(limit, 0))
			if x.denominator.Mul(x.denominator, factor).BitLen() > limit {
				return x, false
			}
			for _, earlier := range x.numerators {
				earlier.Mul(earlier, factor)
			}
		}
		x.numerators = append(x.numerators, value)
	}
	return x, limit > 0 && !slices.ContainsFunc(x.numerators, func(n *big.Int) bool { return n.BitLen() > limit })
}

// shortFraction runs Euclid's algorithm until value·denominator, modulo the
// modulus, is a numerator of at most so many bits.
func shortFraction(value, modulus *big.Int, limit int) (numerator, denominator *big.Int) {
	r0, r1 := new(big.Int).Set(modulus), new(big.Int).Mod(value, modulus)
	t0, t1 := new(big.Int), big.NewInt(1)
	var q, product big.Int
	for r1.BitLen() > limit {
		q.QuoRem(r0, r1, r0)
		t0.Sub(t0, product.Mul(&q, t1))
		r0, r1, t0, t1 = r1, r0, t1, t0
	}
	if t1.Sign() < 0 {
		return r1.Neg(r1), t1.Neg(t1)
	}
	return r1, t1
}
