package separability

import (
	"context"
	"iter"
	"math"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// checker turns guesses into proofs. Each bound holds in any order of
// summation, fused or not, and also for inputs and weights that are themselves
// off by a factor of 1 ± 2^-51. Every test fails on NaN and on overflow.
type checker struct {
	margins                          []float64
	basis, inverse, residual, defect []float64
	correction, shares               []float64
	sum                              expansion
}

// roundingBound is more than the error of a sum of n products, relative to the
// sum of their sizes: twice n·2^-53, and a margin for the factors' own errors.
func roundingBound(n int) float64 { return float64(n+8) * 0x1p-52 }

// underflow is more than all that can be lost below the smallest normal number.
const underflow = 0x1p-960

// doubtful yields, with their computed margins, the points that the weights are
// not proved to get right. It ends early if the context does.
func (c *checker) doubtful(ctx context.Context, set *dataset.Set, weights []float64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		dims, bias, total := set.Dims, 0.0, 0.0
		if set.Bias {
			bias = weights[dims]
		}
		weights := weights[:dims]
		for _, weight := range weights {
			total += math.Abs(weight) + underflow
		}
		// Doubling makes the bound overflow before a margin can.
		bound := func(size float64) float64 { return float64(2*(size+math.Abs(bias)+underflow)) * roundingBound(dims) }
		safe, piece := bound(total*set.Reach), min(1<<16/dims+1, 1024)
		for first := 0; first < set.Points && ctx.Err() == nil; first += piece {
			labels := set.Y[first:min(first+piece, set.Points)]
			c.margins = linear.Resize(c.margins, len(labels))
			linear.Margins(c.margins, set.X[first*dims:], weights, bias)
			for i, margin := range c.margins {
				if margin *= labels[i]; margin > safe {
					continue
				}
				if margin > 0 && margin > bound(sizeOfProducts(set.X[(first+i)*dims:], weights)) {
					continue
				}
				if !yield(first+i, margin) {
					return
				}
			}
		}
	}
}

func sizeOfProducts(x, weights []float64) (size float64) {
	for k, weight := range weights {
		size += (math.Abs(weight) + underflow) * math.Abs(x[k])
	}
	return size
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
		if c.sum.take() != 0 {
			return false
		}
	}
	return true
}
