// Package sample turns random numbers into the inputs and labels of data sets.
// Every slice holds whole rows of [Lanes] values.
package sample

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

//go:generate go run -C ../gen ./sample

// Lanes is the length of a row.
const Lanes = rng.Lanes

// Signs fills dst with ±1, using each stream's bits from the top down.
func Signs(dst []float64, bank *rng.Bank) {
	var words [Lanes]uint64
	for len(dst) > 0 {
		n := min(len(dst), 64*Lanes)
		bank.Words(words[:])
		signs(dst[:n], &words)
		dst = dst[n:]
	}
}

func signsGo(dst []float64, words *[Lanes]uint64) {
	for i := range dst {
		dst[i] = math.Float64frombits(words[i%Lanes]<<(i/Lanes&63)&(1<<63) | 0x3ff<<52)
	}
}

// Centre maps [0, 1) onto [-1, 1).
func Centre(x []float64) { centre(x) }

func centreGo(x []float64) {
	for i, u := range x {
		x[i] = u + u - 1
	}
}

// Margins gives each lane its own plane. Row i of dst becomes w's first row
// plus each later row of w times the next row of x.
func Margins(dst, x, w []float64) { margins(dst, x[:len(dst)*(len(w)/Lanes-1)], w) }

func marginsGo(dst, x, w []float64) {
	for ; len(dst) > 0; dst = dst[Lanes:] {
		sums := (*[Lanes]float64)(dst)
		*sums = [Lanes]float64(w)
		for k := Lanes; k < len(w); k, x = k+Lanes, x[Lanes:] {
			values, weights := (*[Lanes]float64)(x), (*[Lanes]float64)(w[k:])
			for lane := range sums {
				sums[lane] += float64(values[lane] * weights[lane])
			}
		}
	}
}

// Classify replaces each margin with -1 if it is negative and with 1 if not,
// and finds the smallest absolute margin of each lane.
func Classify(margins []float64, nearest *[Lanes]float64) { classify(margins, nearest) }

func classifyGo(margins []float64, nearest *[Lanes]float64) {
	for lane := range nearest {
		nearest[lane] = math.Inf(1)
	}
	for i, h := range margins {
		if size := math.Abs(h); size < nearest[i%Lanes] {
			nearest[i%Lanes] = size
		}
		margins[i] = math.Copysign(1, h+0) // adding 0 turns -0 into 0
	}
}

// Flip negates the labels whose uniform number is below the chance.
func Flip(labels, uniform []float64, chance float64) { flip(labels, uniform[:len(labels)], chance) }

func flipGo(labels, uniform []float64, chance float64) {
	for i, u := range uniform {
		if u < chance {
			labels[i] = -labels[i]
		}
	}
}
