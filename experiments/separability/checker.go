package separability

import (
	"context"
	"math"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// checker proves sets inseparable. Every test fails on NaN and on overflow.
type checker struct {
	basis, inverse, residual, defect []float64
	correction, shares               []float64
	sum                              expansion
}

// norm is at least Frobenius' norm, up to rounding.
func norm(values []float64) float64 { return math.Sqrt(linear.Dot(values, values) + underflow) }

// surrounds proves that a positive mix of the basis points cancels the blocker.
//
// Let B hold the signed basis points, a be the signed blocker, and R be a guess
// at B's inverse. If G = I - R·B has ‖G‖ ≤ 1/2, then B⁻¹ = (I - G)⁻¹·R. So for any
// guess λ, share j of the true solution of λ·B + a = 0 is within
// 2·‖λ·B + a‖·‖column j of R‖ of λ[j].
func (c *checker) surrounds(ctx context.Context, set *dataset.Set, basis []int, blocker int, mix []float64,
	inverse func(dst []float64, width int)) bool {
	n := len(basis)
	width := linear.Padded[float64](n)
	c.basis, c.inverse = linear.Resize(c.basis, (n+1)*width), linear.Resize(c.inverse, n*width)
	c.shares, c.correction = linear.Resize(c.shares, n+1), linear.Resize(c.correction, n)
	inverse(c.inverse, width)
	for j, point := range basis {
		signedPoint(c.basis[j*width:][:width], set, point)
	}
	signedPoint(c.basis[n*width:], set, blocker)
	copy(c.shares, mix)
	c.shares[n] = 1

	basisNorm, inverseNorm := norm(c.basis), norm(c.inverse)
	for refinements := 0; ; refinements++ {
		c.residual = linear.Zeroed(c.residual, width)
		linear.SubtractProduct(c.residual, c.basis, c.shares, width, 1)
		residualNorm := norm(c.residual) + roundingBound(n)*basisNorm*norm(c.shares)
		reach := 2.5 * residualNorm // for 2, to cover the rounding of the norms
		positive := true
		for j := 0; j < n && positive; j++ {
			positive = c.shares[j] > reach*inverseNorm || c.shares[j] > reach*norm(c.inverse[j*width:][:width])
		}
		if positive {
			break
		}
		if refinements == 3 {
			return false
		}
		linear.Margins(c.correction, c.inverse, c.residual, 0)
		for j, correction := range c.correction {
			c.shares[j] += correction
		}
	}
	return c.defectNorm(ctx, n, width)+roundingBound(n)*(basisNorm*inverseNorm+float64(n)) < 0.49
}

// defectNorm is the computed ‖I - R·B‖, or infinite if the context ends.
func (c *checker) defectNorm(ctx context.Context, n, width int) float64 {
	const piece = 64
	squares := 0.0
	for first := 0; first < n; first += piece {
		if ctx.Err() != nil {
			return math.Inf(1)
		}
		rows := min(piece, n-first)
		c.defect = linear.Zeroed(c.defect, rows*width)
		for i := range rows {
			c.defect[i*width+first+i] = 1
		}
		linear.SubtractProduct(c.defect, c.basis[:n*width], c.inverse[first:], width, width)
		squares += linear.Dot(c.defect, c.defect)
	}
	return math.Sqrt(squares)
}

// signedPoint writes y·(x, 1), or y·x without a bias, and pads it with zeros.
func signedPoint(dst []float64, set *dataset.Set, point int) {
	label := set.Y[point]
	for k, x := range set.X[point*set.Dims:][:set.Dims] {
		dst[k] = label * x
	}
	clear(dst[set.Dims:])
	if set.Bias {
		dst[set.Dims] = label
	}
}

// cancelsExactly rounds the shares to small whole numbers, and proves that
// with those the signed points sum to exactly zero. That settles duplicates,
// midpoints and most sets of binary inputs.
func (c *checker) cancelsExactly(set *dataset.Set, b *blockage, exponents []int) bool {
	c.shares = append(c.shares[:0], b.shares...)
	if !roundToWhole(c.shares, b.noise) {
		return false
	}
	for i, point := range b.points {
		if exponents != nil {
			c.shares[i] = math.Ldexp(c.shares[i], exponents[b.points[0]]-exponents[point])
		}
		if !(c.shares[i] > 0) {
			return false
		}
		c.shares[i] *= set.Y[point]
	}
	for k := range set.Weights() {
		for i, point := range b.points {
			if k < set.Dims {
				c.sum.addProduct(set.X[point*set.Dims+k], c.shares[i])
			} else {
				c.sum.addProduct(1, c.shares[i])
			}
		}
		if sum, _ := c.sum.take(); sum != 0 {
			return false
		}
	}
	return true
}
