package rng

import "math"

// Chebyshev interpolants, highest power first, each within 6e-7.
var (
	logPoly    = [8]float32{0.19790702, -0.32252496, 0.34556413, -0.39826697, 0.49937814, -0.66669214, 1.0000075, -1.9999999} // -2·ln(1+f)/f on [√½-1, √2-1]
	cosinePoly = [5]float32{0.0008581345, -0.020810515, 0.25365067, -1.2336982, 0.99999994}                                   // cos(πx/2) in x²
	sinePoly   = [5]float32{0.0001516717, -0.0046741436, 0.07968992, -0.6459638, 1.5707964}                                   // sin(πx/2)/x in x²
)

// fma32 is a fused multiply-add in float32. It rounds twice, which never
// shows in NormalPair: a test compares all its inputs with the instruction.
func fma32(a, b, c float32) float32 { return float32(float64(a)*float64(b) + float64(c)) }

func horner5(x float32, c *[5]float32) float32 {
	return fma32(fma32(fma32(fma32(c[0], x, c[1]), x, c[2]), x, c[3]), x, c[4])
}

// NormalPair turns 64 random bits into two independent standard normals by the
// Box–Muller transform, in single precision. The tails reach 6.55 deviations,
// beyond which lie 6 in 10^11 of true normals.
func NormalPair(radius, angle uint32) (a, b float32) {
	const mantissa, rootHalf = 1<<23 - 1, 0x3f3504f3

	// r² = -2·ln u, with u = 2^exponent·(1+f) uniform on (0, 1).
	u := math.Float32bits(float32(int32(radius>>1|1))) - (rootHalf + 31<<23)
	exponent, f := float32(int32(u)>>23), math.Float32frombits(u&mantissa+rootHalf)-1
	p := horner5(f, (*[5]float32)(logPoly[:]))
	p = fma32(fma32(fma32(p, f, logPoly[5]), f, logPoly[6]), f, logPoly[7])
	r := fma32(exponent, -2*math.Ln2, float32(p*f))
	if r < 0x1p-25 { // u rounded up to 1
		r = 0x1p-25
	}
	r = math.Float32frombits(math.Float32bits(float32(math.Sqrt(float64(r)))) ^ angle&(1<<31))

	// The angle πx/2 covers half the circle, and r's sign the other half.
	x := math.Float32frombits(angle&mantissa|0x40000001) - 3
	square := float32(x * x)
	return float32(horner5(square, &cosinePoly) * r), float32(float32(horner5(square, &sinePoly)*x) * r)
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

// normalPairsGo replaces random bits with the bits of their normals. Its
// length is a multiple of 16.
func normalPairsGo(radius, angle []uint32) {
	for i := range radius {
		a, b := NormalPair(radius[i], angle[i])
		radius[i], angle[i] = math.Float32bits(a), math.Float32bits(b)
	}
}
