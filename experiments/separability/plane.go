package separability

import (
	"context"
	"iter"
	"math"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// plane holds n weights, with the bias last. Each is high + low, to within
// n·2^-100 of the true weight or else below the smallest float64.
type plane struct {
	high, low []float64
	margins   []float64
}

// set takes weights that are exact as they stand.
func (p *plane) set(weights []float64) { p.high, p.low = weights, linear.Zeroed(p.low, len(weights)) }

// shift multiplies each weight by 2^shift, and all by a power of two that puts
// the largest and the smallest equally far from 1, short of overflow.
func (p *plane) shift(shifts []int) {
	least, most := math.MaxInt32, math.MinInt32
	for k, weight := range p.high {
		if weight != 0 {
			exponent := exponentOf(weight) + shifts[k]
			least, most = min(least, exponent), max(most, exponent)
		}
	}
	common := min(-(least+most)/2, 1000-most)
	for k, shift := range shifts {
		p.high[k], p.low[k] = math.Ldexp(p.high[k], shift+common), math.Ldexp(p.low[k], shift+common)
	}
}

// roundingBound is more than the error of a sum of n products, relative to the
// sum of their sizes: twice n·2^-53, and a margin for factors that are
// themselves off by 2^-51. It holds in any order of summation, fused or not.
func roundingBound(n int) float64 { return float64(n+8) * 0x1p-52 }

// underflow makes up for all that can be lost below the smallest normal number.
const underflow = 0x1p-900

// separates proves that the plane gets every point right.
func (p *plane) separates(ctx context.Context, set *dataset.Set, rounded bool) bool {
	for range p.doubtful(ctx, set, rounded) {
		return false
	}
	return ctx.Err() == nil
}

// doubtful yields, with their computed margins, the points that the plane is
// not proved to get right, which includes any NaN or overflow. If the set is
// rounded, its inputs may be off by 2^-51 of its Reach. It ends early if the context does.
func (p *plane) doubtful(ctx context.Context, set *dataset.Set, rounded bool) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		dims, bias, size := set.Dims, 0.0, 0.0
		if set.Bias {
			bias = p.high[dims]
		}
		for _, weight := range p.high[:dims] {
			size += math.Abs(weight) + underflow
		}
		// Doubling makes the bound overflow before a margin can.
		safe := float64(2*(size*set.Reach+math.Abs(bias)+underflow)) * roundingBound(dims)
		piece := min(1<<16/dims+1, 1024)
		for first := 0; first < set.Points && ctx.Err() == nil; first += piece {
			labels := set.Y[first:min(first+piece, set.Points)]
			p.margins = linear.Resize(p.margins, len(labels))
			linear.Margins(p.margins, set.X[first*dims:], p.high[:dims], bias)
			for i, margin := range p.margins {
				if margin *= labels[i]; margin > safe {
					continue
				}
				if !rounded && !(margin < -safe) {
					precise, bound := p.preciseMargin(set.X[(first+i)*dims:][:dims])
					if margin = precise * labels[i]; margin > bound {
						continue
					}
				}
				if !yield(first+i, margin) {
					return
				}
			}
		}
	}
}

// preciseMargin is w·x in twice the precision: the rounding errors of its
// products and sums are kept, and added at the end. Beyond the bound, its sign is right.
func (p *plane) preciseMargin(x []float64) (margin, bound float64) {
	var sum, rest, size float64
	if n := len(x); n < len(p.high) {
		sum, rest, size = p.high[n], p.low[n], math.Abs(p.high[n])
	}
	high, low := p.high[:len(x)], p.low[:len(x)]
	for k, input := range x {
		product := float64(high[k] * input)
		next, lost := twoSum(sum, product)
		sum, rest = next, rest+(lost+math.FMA(high[k], input, -product)+low[k]*input)
		size += (math.Abs(high[k]) + underflow) * math.Abs(input)
	}
	factor := roundingBound(len(x))
	return sum + rest, float64(16*(size+underflow)) * factor * factor
}
