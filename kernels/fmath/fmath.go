// Package fmath has elementary functions that give the same bits on every CPU,
// which those of package math do not. They are within a few units in the last place.
package fmath

import "math"

//go:generate go run -C ../gen ./fmath

// Series coefficients are listed highest power first.
var (
	ln2 = [2]float64{0x1.62e42feep-1, math.Ln2 - 0x1.62e42feep-1}
	// (e^r - 1 - r)/r² = Σ r^n/(n+2)!
	expPoly = [12]float64{1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880,
		1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2}
	// ln((1+s)/(1-s))/s = Σ 2·s^2n/(2n+1)
	logPoly = [11]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2}
)

func horner(x float64, coefficients []float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

// reduceExp splits e^x into scale·(1 + q), with scale a power of two.
func reduceExp(x, limit float64) (scale, q float64) {
	const rounder = 0x1.8p52 + 1023 // leaves the biased exponent in the low bits
	if x < -709 {
		x = -709
	} else if x > limit {
		x = limit
	}
	biased := math.FMA(x, math.Log2E, rounder)
	k := biased - rounder
	r := math.FMA(-k, ln2[1], math.FMA(-k, ln2[0], x))
	return math.Float64frombits(math.Float64bits(biased) << 52), math.FMA(horner(r, expPoly[:]), r*r, r)
}

// Exp is e^x. It is 0 below -708.7 and infinite above 709.4.
func Exp(x float64) float64 {
	scale, q := reduceExp(x, 710)
	return float64((q + 1) * scale)
}

// Expm1 is e^x - 1, accurate near 0. It stops growing at x = 709.
func Expm1(x float64) float64 {
	scale, q := reduceExp(x, 709)
	return math.FMA(q, scale, scale-1)
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	const rootHalf = 0x3fe6a09e667f3bcd
	switch {
	case !(x > 0) || x > math.MaxFloat64:
		return math.Log(x) // NaN or infinite
	case x < 0x1p-1022:
		return Log(x*0x1p64) - 64*math.Ln2
	}
	shifted := math.Float64bits(x) + (0x3ff<<52 - rootHalf)
	k := float64(int64(shifted>>52) - 1023)
	m := math.Float64frombits(shifted&(1<<52-1) + rootHalf)
	s := (m - 1) / (m + 1)
	return math.FMA(k, ln2[0], math.FMA(k, ln2[1], horner(s*s, logPoly[:])*s))
}

// Log1p is ln(1 + x), accurate near 0.
func Log1p(x float64) float64 {
	sum := 1 + x
	if sum == 1 || math.IsInf(x, 1) {
		return x
	}
	return float64(Log(sum) * (x / (sum - 1))) // the quotient undoes the sum's rounding
}

// Pow is x^y for x > 0.
func Pow(x, y float64) float64 { return Exp(y * Log(x)) }

// SincosTurns is the sine and cosine of 2π·turns.
func SincosTurns(turns float64) (sin, cos float64) {
	quarters := float64(4 * (turns - math.Round(turns)))
	quadrant := math.Round(quarters)
	x := (quarters - quadrant) * (math.Pi / 2)
	square := x * x
	sin, cos = 1, 1
	for n := 18.0; n > 0; n -= 2 { // Taylor's series, nested
		sin = math.FMA(-square/(n*(n+1)), sin, 1)
		cos = math.FMA(-square/(n*(n-1)), cos, 1)
	}
	sin = float64(sin * x)
	for range int(quadrant) & 3 {
		sin, cos = cos, -sin
	}
	return sin, cos
}
