package separability

import (
	"context"
	"iter"
	"math"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// conditioner rewrites a set in coordinates that suit floating point, without
// changing whether it is separable.
//
// It scales rows and columns by powers of two. From a column that nearly
// depends on earlier ones it subtracts their mix exactly, and rounds only the
// difference. That removes offsets, magnifies what a rounded total adds to its
// parts, and leaves nothing of a repeated column, which is then dropped.
//
// Points that nearly cancel can be put in focus. The others then count for so
// little that the columns seem to depend on each other as they do on those
// points, and the thin gap between them is magnified in the same way.
type conditioner struct {
	// set has no bias: that has become its first column.
	set dataset.Set
	// lossy says that a column was dropped which may have helped to separate.
	lossy bool
	// Entry (i, k) was divided by 2^(rowExponents[i] + columnExponents[k]).
	rowExponents, columnExponents []int

	points, height, weights, width int
	bias                           bool
	// These hold a row for each column of the set: as scaled, as kept, and made orthonormal.
	scaled, kept, orthonormal []float64
	// These hold the mixes of scaled that give kept, exactly, and orthonormal, roughly.
	keptMixes, orthonormalMixes []float64

	column, rest, mix, restMix, whole, overlaps []float64
	used                                        []int
	sum                                         expansion
}

// A column is independent enough if this share of its length is new.
const independent = 0x1p-10

// Points in focus weigh 2^focusBits times as much as the others.
const focusBits = 48

func (c *conditioner) condition(ctx context.Context, set *dataset.Set, focus []int) error {
	c.points, c.weights, c.bias, c.lossy = set.Points, set.Weights(), set.Bias, false
	c.height, c.width = linear.Padded[float64](c.points), linear.Padded[float64](c.weights)
	c.scale(set, focus)
	rank := min(c.points, c.weights)
	c.kept, c.orthonormal = linear.Resize(c.kept, rank*c.height)[:0], linear.Resize(c.orthonormal, rank*c.height)[:0]
	c.keptMixes, c.orthonormalMixes = c.keptMixes[:0], linear.Resize(c.orthonormalMixes, rank*c.width)[:0]
	for k := range c.weights {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(c.kept) == c.points*c.height {
			c.lossy = true
			break
		}
		c.add(k)
	}

	dims := max(len(c.kept)/c.height, 1) // one column of zeros stands for none
	c.set = dataset.Set{Points: c.points, Dims: dims, Reach: 1,
		X: linear.Zeroed(c.set.X, c.points*dims), Y: set.Y}
	for k := range len(c.kept) / c.height {
		for i, x := range c.kept[k*c.height:][:c.points] {
			c.set.X[i*dims+k] = x
		}
	}
	for i := range c.points {
		row := c.set.X[i*dims:][:dims]
		exponent := max(exponentOf(largestSize(row)), -2*focusBits)
		appendScaled(row[:0], row, shifted(1, -exponent))
		c.rowExponents[i] += exponent
	}
	return nil
}

// exponentOf is the e with 2^(e-1) ≤ |x| < 2^e.
func exponentOf(x float64) int {
	if biased := int(math.Float64bits(x) >> 52 & 0x7ff); biased != 0 {
		return biased - 1022
	}
	_, exponent := math.Frexp(x)
	return exponent
}

// shifted is x·2^shift, but not 0 unless x is.
func shifted(x float64, shift int) float64 {
	if shift > -1000 && shift < 1000 {
		if y := x * math.Float64frombits(uint64(shift+1023)<<52); y != 0 || x == 0 {
			return y
		}
	}
	if y := math.Ldexp(x, shift); y != 0 || x == 0 {
		return y
	}
	return math.Copysign(math.SmallestNonzeroFloat64, x)
}

// scale centres each column's exponents on 0, and then makes each row's largest 0.
func (c *conditioner) scale(set *dataset.Set, focus []int) {
	c.scaled = linear.Zeroed(c.scaled, c.weights*c.height)
	column := func(k int) []float64 { return c.scaled[k*c.height:][:c.points] }
	first := c.weights - set.Dims
	for i := range c.points {
		c.scaled[i] = 1
		for k, x := range set.X[i*set.Dims:][:set.Dims] {
			c.scaled[(first+k)*c.height+i] = x
		}
	}
	const none = math.MinInt32
	c.columnExponents, c.rowExponents = c.columnExponents[:0], c.rowExponents[:0]
	for range c.points {
		c.rowExponents = append(c.rowExponents, none)
	}
	for k := range c.weights {
		sum, count := 0, 0
		for _, x := range column(k) {
			if x != 0 {
				sum, count = sum+exponentOf(x), count+1
			}
		}
		mean := sum / max(count, 1)
		c.columnExponents = append(c.columnExponents, mean)
		for i, x := range column(k) {
			if x != 0 {
				c.rowExponents[i] = max(c.rowExponents[i], exponentOf(x)-mean)
			}
		}
	}
	for i, exponent := range c.rowExponents {
		if exponent == none {
			c.rowExponents[i] = 0
		}
	}
	if len(focus) > 0 {
		for i := range c.rowExponents {
			c.rowExponents[i] += focusBits
		}
		for _, i := range focus {
			c.rowExponents[i] -= focusBits
		}
	}
	for k, mean := range c.columnExponents {
		values := column(k)
		for i, x := range values {
			values[i] = shifted(x, -mean-c.rowExponents[i])
		}
	}
}

// add keeps what is new in column k. Its own share in the mix is never 0 and
// later columns have none, so the change of coordinates is regular.
func (c *conditioner) add(k int) {
	c.column = append(c.column[:0], c.scaled[k*c.height:][:c.height]...)
	c.mix = linear.Zeroed(c.mix, c.width)
	c.mix[k] = 1
	for range 5 {
		largest := largestSize(c.column)
		if largest == 0 {
			return
		}
		if !(largest > 0x1p-400) {
			break
		}
		newShare := c.project()
		if newShare > independent {
			c.keep(largest)
			return
		}
		if newShare < 0x1p-40 && c.vanishes(k) {
			return
		}
		copy(c.mix, c.restMix)
		for i, entry := range c.combination(c.mix) {
			c.column[i] = entry
		}
	}
	c.lossy = true
}

func largestSize(values []float64) (largest float64) {
	for _, x := range values {
		largest = max(largest, math.Abs(x))
	}
	return largest
}

// project takes the earlier columns out of column and mix, into rest and
// restMix, and returns the share of the column's length that is left.
func (c *conditioner) project() float64 {
	c.rest, c.restMix = append(c.rest[:0], c.column...), append(c.restMix[:0], c.mix...)
	c.overlaps = linear.Resize(c.overlaps, len(c.orthonormal)/c.height)
	length, left := norm(c.column), 0.0
	for range 2 { // Gram–Schmidt, repeated if much has cancelled
		linear.Margins(c.overlaps, c.orthonormal, c.rest, 0)
		linear.SubtractProduct(c.rest, c.orthonormal, c.overlaps, c.height, 1)
		left = norm(c.rest)
		for i, overlap := range c.overlaps {
			// A sparse mix is cheaper to sum exactly, and small overlaps do no harm.
			if left <= independent*length && math.Abs(overlap) < 4*left {
				c.overlaps[i] = 0
			}
		}
		linear.SubtractProduct(c.restMix, c.orthonormalMixes, c.overlaps, c.width, 1)
		if left > length/8 {
			break
		}
	}
	return left / length
}

func (c *conditioner) keep(largest float64) {
	unit, power := 1/norm(c.rest), math.Ldexp(1, -exponentOf(largest))
	c.kept, c.keptMixes = appendScaled(c.kept, c.column, power), appendScaled(c.keptMixes, c.mix, power)
	c.orthonormal, c.orthonormalMixes = appendScaled(c.orthonormal, c.rest, unit), appendScaled(c.orthonormalMixes, c.restMix, unit)
}

func appendScaled(dst, values []float64, factor float64) []float64 {
	for _, x := range values {
		dst = append(dst, factor*x)
	}
	return dst
}

// vanishes reports whether a tidier form of restMix gives exactly zero: without
// its tiny shares, or in small whole numbers.
func (c *conditioner) vanishes(k int) bool {
	largest := largestSize(c.restMix)
	c.whole = appendScaled(c.whole[:0], c.restMix, 1/largest)
	if roundToWhole(c.whole, 1e-12) && c.whole[k] != 0 && c.givesZero(c.whole) {
		return true
	}
	for i, share := range c.restMix {
		if c.whole[i] = share; i != k && math.Abs(share) < 0x1p-40*largest {
			c.whole[i] = 0
		}
	}
	return c.givesZero(c.whole)
}

func (c *conditioner) givesZero(mix []float64) bool {
	for _, entry := range c.combination(mix) {
		if entry != 0 {
			return false
		}
	}
	return true
}

// combination yields the entries of a mix of the scaled columns, each rounded
// from its exact value, or else NaN.
func (c *conditioner) combination(mix []float64) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		c.used = c.used[:0]
		for k, share := range mix[:c.weights] {
			if share != 0 {
				c.used = append(c.used, k)
			}
		}
		for i := range c.points {
			for _, k := range c.used {
				x := c.scaled[k*c.height+i]
				c.sum.addProduct(x, mix[k])
				c.sum.lost = c.sum.lost || x != 0 && math.Abs(x) < 0x1p-1021 // scaling has rounded it
			}
			if entry, _ := c.sum.take(); !yield(i, entry) {
				return
			}
		}
	}
}

// restore takes a plane back to the set's own coordinates.
func (c *conditioner) restore(p *plane) {
	c.mix, c.used, p.high, p.low = append(c.mix[:0], p.high...), c.used[:0], p.high[:0], p.low[:0]
	for k := range c.weights {
		if c.bias {
			k = (k + 1) % c.weights
		}
		for i, weight := range c.mix {
			c.sum.addProduct(c.keptMixes[i*c.width+k], weight)
		}
		high, low := c.sum.take()
		p.high, p.low, c.used = append(p.high, high), append(p.low, low), append(c.used, -c.columnExponents[k])
	}
	p.shift(c.used)
}
