// Package poisson draws Poisson and binomial counts, with the same bits on
// every CPU and at a cost that does not depend on the mean.
//
// 32 random bits pick a count by Walker's alias method, with each probability
// rounded down to a multiple of 2^-32. What the rounding and the far tails
// leave over is one more outcome, the escape, which is settled by inversion in
// float64. So no probability is cut off or approximated beyond float64.
package poisson

import (
	"math/bits"
	"slices"
)

// MaxMean is the largest mean that a table can have.
const MaxMean = 1e8

const (
	negligible = 0x1p-80 // of the likeliest count's probability
	rareEscape = 0x1p-16
	minColumns = 16
)

// Table is one distribution. It is safe for concurrent use.
type Table struct {
	// A word's low bits choose a column, which stands for the count first +
	// column, or the escape if it is the last. A column's entry holds its alias
	// in those bits, and above them the signed cut below which it keeps the draw.
	columns []int32
	first   int32
	// leftover is the cumulative weight, within the escape, of the counts from lowest up.
	leftover []float64
	lowest   int32
}

// New is the Poisson distribution with a mean from 0 to [MaxMean].
func New(mean float64) *Table {
	if !(mean >= 0 && mean <= MaxMean) {
		panic("poisson: mean out of range")
	}
	return build(int(mean), func(k int) float64 { return mean / float64(k) })
}

// Binomial is the distribution of successes in n ≤ [MaxMean] trials of chance p.
func Binomial(n int, p float64) *Table {
	if !(p >= 0 && p <= 1) || n < 0 || n > MaxMean {
		panic("poisson: trials or chance out of range")
	}
	return build(min(int(float64(n+1)*p), n), func(k int) float64 {
		if k > n {
			return 0
		}
		return float64(n-k+1) * p / (float64(k) * (1 - p))
	})
}

// build tabulates a distribution from its mode and the ratio P(k)/P(k-1).
func build(mode int, ratio func(k int) float64) *Table {
	lowest, chances := probabilities(mode, ratio)
	from, to := bulk(chances, mode-lowest)
	shares := make([]int64, max(minColumns, 1<<bits.Len(uint(to-from))))
	escape := int64(1 << 32)
	for i := range min(len(shares)-1, len(chances)-from) {
		// One part less keeps the sum below 1 however the probabilities were rounded.
		shares[i] = max(int64(chances[from+i]*0x1p32)-1, 0)
		chances[from+i] -= float64(float64(shares[i]) * 0x1p-32)
		escape -= shares[i]
	}
	shares[len(shares)-1] = escape
	for i := 1; i < len(chances); i++ {
		chances[i] += chances[i-1]
	}
	return &Table{columns: aliases(shares), first: int32(lowest + from), leftover: chances, lowest: int32(lowest)}
}

// probabilities lists P(lowest), P(lowest+1) and so on, as far as they matter.
func probabilities(mode int, ratio func(k int) float64) (lowest int, chances []float64) {
	chances = append(make([]float64, 0, 64), 1)
	for lowest = mode; lowest > 0 && chances[len(chances)-1] > negligible; lowest-- {
		chances = append(chances, chances[len(chances)-1]/ratio(lowest))
	}
	slices.Reverse(chances)
	for k := mode + 1; chances[len(chances)-1] > negligible; k++ {
		chances = append(chances, chances[len(chances)-1]*ratio(k))
	}
	sum := 0.0
	for _, chance := range chances {
		sum += chance
	}
	for i := range chances {
		chances[i] /= sum
	}
	return lowest, chances
}

// bulk is the shortest range around the mode outside which draws are rare.
func bulk(chances []float64, mode int) (from, to int) {
	from, to = mode, mode+1
	for outside := 1 - chances[mode]; outside > rareEscape; {
		if from > 0 && (to == len(chances) || chances[from-1] > chances[to]) {
			from--
			outside -= chances[from]
		} else {
			outside -= chances[to]
			to++
		}
	}
	return from, to
}

// aliases spreads shares, which add up to 2^32, over equal columns.
func aliases(shares []int64) []int32 {
	n := len(shares)
	full, columns := int64(1<<32)/int64(n), make([]int32, n)
	short, tall := make([]int, 0, n), make([]int, 0, n)
	sort := func(i int) {
		if columns[i] = int32(i); shares[i] < full {
			short = append(short, i)
		} else {
			tall = append(tall, i)
		}
	}
	for i := range shares {
		sort(i)
	}
	for len(short) > 0 {
		taker, giver := short[len(short)-1], tall[len(tall)-1]
		short, tall = short[:len(short)-1], tall[:len(tall)-1]
		columns[taker] = int32(shares[taker]*int64(n)-1<<31) | int32(giver)
		shares[giver] -= full - shares[taker]
		sort(giver)
	}
	return columns
}
