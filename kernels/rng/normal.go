package rng

import "math"

// Chebyshev interpolants, highest power first, each within 6e-7.
var (
	logPoly    = [8]float32{0.19790702, -0.32252496, 0.34556413, -0.39826697, 0.49937814, -0.66669214, 1.0000075, -1.9999999} // -2·ln(1+f)/f on [√½-1, √2-1]
	cosinePoly = [5]float32{0.0008581345, -0.020810515, 0.25365067, -1.2336982, 0.99999994}                                   // cos(πx/2) in x²
	sinePoly   = [5]float32{0.0001516717, -0.0046741436, 0.07968992, -0.6459638, 1.5707964}                                   // sin(πx/2)/x in x²
)

// Plain Go holds its float32 values in float64, which saves conversions.
var wideLog, wideCosine, wideSine = [8]float64(widen(logPoly[:])), [5]float64(widen(cosinePoly[:])), [5]float64(widen(sinePoly[:]))

func widen(narrow []float32) (wide []float64) {
	for _, x := range narrow {
		wide = append(wide, float64(x))
	}
	return wide
}

// fma32 is a fused multiply-add in float32. The product is exact, and the sum rounds
// twice, which never shows in NormalPair: a test compares all its inputs with the instruction.
func fma32(a, b, c float64) float64 { return float64(float32(a*b + c)) }

func horner5(x float64, c *[5]float64) float32 {
	return float32(fma32(fma32(fma32(c[0], x, c[1]), x, c[2]), x, c[3])*x + c[4])
}

// NormalPair turns 64 random bits into two independent standard normals by the
// Box–Muller transform, in single precision. The tails reach 6.55 deviations,
// beyond which lie 6 in 10^11 of true normals.
func NormalPair(radius, angle uint32) (a, b float32) {
	var as, bs [1]float32
	NormalPairs(as[:], bs[:], []uint32{radius}, []uint32{angle})
	return as[0], bs[0]
}

// NormalPairs is [NormalPair] in plain Go, for as many pairs as a has room for.
// Its loops are short, so that the CPU overlaps the work of several pairs.
func NormalPairs(a, b []float32, radii, angles []uint32) {
	const mantissa, rootHalf = 1<<23 - 1, 0x3f3504f3
	b, radii, angles = b[:len(a)], radii[:len(a)], angles[:len(a)]

	// r² = -2·ln u, with u = 2^exponent·(1+f) uniform on (0, 1).
	split := func(radius uint32) uint32 { return math.Float32bits(float32(int32(radius>>1|1))) - (rootHalf + 31<<23) }
	for i, radius := range radii {
		a[i] = math.Float32frombits(split(radius)&mantissa+rootHalf) - 1
	}
	for i, f := range a {
		b[i] = horner5(float64(f), (*[5]float64)(wideLog[:]))
	}
	for i, f := range a {
		x := float64(f)
		b[i] = f * float32(fma32(fma32(float64(b[i]), x, wideLog[5]), x, wideLog[6])*x+wideLog[7])
	}
	for i, radius := range radii {
		square := float32(float64(int32(split(radius))>>23)*float64(float32(-2*math.Ln2)) + float64(b[i]))
		if square < 0x1p-25 { // u rounded up to 1
			square = 0x1p-25
		}
		b[i] = math.Float32frombits(math.Float32bits(float32(math.Sqrt(float64(square)))) ^ angles[i]&(1<<31))
	}

	// The angle πx/2 covers half the circle, and r's sign the other half.
	for i, angle := range angles {
		r, x := b[i], math.Float32frombits(angle&mantissa|0x40000001)-3
		square := float64(float32(x * x))
		a[i], b[i] = horner5(square, &wideCosine)*r, horner5(square, &wideSine)*x*r
	}
}

// Normals draws four standard normals from two words.
func (s *Stream) Normals() [4]float64 {
	radius, angle := s.Uint64(), s.Uint64()
	a0, b0 := NormalPair(uint32(radius), uint32(angle))
	a1, b1 := NormalPair(uint32(radius>>32), uint32(angle>>32))
	return [4]float64{float64(a0), float64(a1), float64(b0), float64(b1)}
}

// Normal draws one standard normal from one word.
func (s *Stream) Normal() float64 {
	word := s.Uint64()
	z, _ := NormalPair(uint32(word), uint32(word>>32))
	return float64(z)
}

// boxMullerGo turns each two rows of random bits, with the two after them, into
// four rows of normals, as [Stream.Normals] does.
func boxMullerGo(rows []float64) {
	var (
		radii, angles [2 * Lanes]uint32
		a, b          [2 * Lanes]float32
	)
	for ; len(rows) > 0; rows = rows[4*Lanes:] {
		four := (*[4 * Lanes]float64)(rows)
		for i := range Lanes {
			radius, angle := math.Float64bits(four[i]), math.Float64bits(four[Lanes+i])
			radii[i], radii[Lanes+i], angles[i], angles[Lanes+i] = uint32(radius), uint32(radius>>32), uint32(angle), uint32(angle>>32)
		}
		NormalPairs(a[:], b[:], radii[:], angles[:])
		for i := range a {
			four[i], four[2*Lanes+i] = float64(a[i]), float64(b[i])
		}
	}
}
