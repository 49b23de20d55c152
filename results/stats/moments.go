package stats

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

const (
	fractionBits = 52
	signKey      = 1 << 11 // the sign among the top 12 bits of a double
	// lastPlace + exponent field is the power of two of a mantissa's last bit.
	lastPlace = -1075
)

// wide is an unsigned integer, low word first. It holds the sum of 2^63
// squared mantissas.
type wide [3]uint64

func (w *wide) add(other wide) {
	var carry uint64
	for i := range w {
		w[i], carry = bits.Add64(w[i], other[i], carry)
	}
}

// shifted sets z to w·2^shift.
func (w wide) shifted(z *big.Int, shift int32) *big.Int {
	var buffer [24]byte
	for i, word := range w {
		binary.BigEndian.PutUint64(buffer[16-8*i:], word)
	}
	return z.Lsh(z.SetBytes(buffer[:]), uint(shift))
}

// moments sums the values that share a sign and an exponent. Their mantissas
// are integers, so nothing is rounded and the order does not matter.
type moments struct{ sum, squares wide }

func (m *moments) add(other *moments) {
	m.sum.add(other.sum)
	m.squares.add(other.squares)
}

// exponentOf treats subnormal numbers, whose field is 0, as having exponent 1.
func exponentOf(key int32) int32 { return max(key&^signKey, 1) }

// meanAndSD gives the mean, correctly rounded, and the sample standard
// deviation, within an ulp, of n ≥ 2 values.
func meanAndSD(octaves []keyed[moments], n int64) (mean, sd float64) {
	lowest := int32(signKey)
	for _, o := range octaves {
		lowest = min(lowest, exponentOf(o.key))
	}
	var sum, squares, term big.Int
	for _, o := range octaves {
		shift := exponentOf(o.key) - lowest
		if o.value.sum.shifted(&term, shift); o.key&signKey != 0 {
			term.Neg(&term)
		}
		sum.Add(&sum, &term)
		squares.Add(&squares, o.value.squares.shifted(&term, 2*shift))
	}
	scale, count := int(lowest)+lastPlace, big.NewInt(n)
	mean = math.Ldexp(quotient(&sum, count, scale))

	// variance = (n·Σx² − (Σx)²) / (n·(n−1))
	squares.Sub(squares.Mul(&squares, count), term.Mul(&sum, &sum))
	fraction, exponent := quotient(&squares, term.Mul(count, big.NewInt(n-1)), 2*scale)
	return mean, math.Ldexp(math.Sqrt(math.Ldexp(fraction, exponent&1)), exponent>>1)
}

// quotient is a/b·2^scale as a fraction and an exponent, which cannot overflow.
func quotient(a, b *big.Int, scale int) (fraction float64, exponent int) {
	var x, y, q big.Float
	exponent = q.SetPrec(fractionBits+1).Quo(x.SetInt(a), y.SetInt(b)).MantExp(&q)
	fraction, _ = q.Float64()
	return fraction, exponent + scale
}
