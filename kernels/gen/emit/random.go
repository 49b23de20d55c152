// Package emit holds the vector forms of kernels/rng and kernels/fmath, for
// kernels that keep such values in registers. Each gives its twin's bits.
package emit

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// Stream is one rng.Stream in each 64-bit lane.
type Stream struct {
	w *vec.Writer
	S [4]vec.Vec
}

func splitMix(w *vec.Writer, i int) vec.Op { return w.I64.Element(vec.Var("rng.splitMix"), i) }

// KeyWith is rng.Key.With in each lane.
func KeyWith(w *vec.Writer, key, n vec.Op) vec.Vec {
	q := w.I64
	z := q.Mul(nil, q.Add(nil, n, q.Const(1)), splitMix(w, 0))
	return mix(w, q.Add(z, z, key))
}

func mix(w *vec.Writer, counter vec.Vec) vec.Vec {
	q := w.I64
	z := q.Xor(nil, counter, q.Shr(nil, counter, 30))
	q.Mul(z, z, splitMix(w, 1))
	q.Mul(z, q.Xor(z, z, q.Shr(nil, z, 27)), splitMix(w, 2))
	return q.Xor(z, z, q.Shr(nil, z, 31))
}

// NewStream is rng.Key.Stream in each lane.
func NewStream(w *vec.Writer, key vec.Op) Stream {
	s := Stream{w: w}
	for i := range s.S {
		counter := w.I64.Add(nil, key, splitMix(w, 0))
		s.S[i], key = mix(w, counter), counter
	}
	return s
}

// BankStride is the bytes from one word of state to the next in an rng.Bank.
const BankStride = 16 * 8

// LoadStream loads streams whose four words of state lie stride bytes apart.
func LoadStream(w *vec.Writer, at vec.Mem, stride int) Stream {
	s := Stream{w: w}
	for i := range s.S {
		s.S[i] = w.I64.Move(nil, at.Offset(i*stride))
	}
	return s
}

// Store is the inverse of [LoadStream].
func (s Stream) Store(at vec.Mem, stride int) {
	for i, word := range s.S {
		s.w.I64.Store(at.Offset(i*stride), word)
	}
}

// Next is rng.Stream.Uint64.
func (s Stream) Next() vec.Vec {
	q, s0, s1, s2, s3 := s.w.I64, s.S[0], s.S[1], s.S[2], s.S[3]
	word := q.Add(nil, s0, s3)
	q.Add(word, q.Rotl(word, word, 23), s0)
	shifted := q.Shl(nil, s1, 17)
	q.Xor(s3, s3, s1)
	if s.w.AVX512() {
		q.Xor3(s1, s2, s0)
		q.Xor3(s2, s0, shifted)
	} else {
		q.Xor(s1, s1, q.Xor(s2, s2, s0))
		q.Xor(s2, s2, shifted)
	}
	q.Xor(s0, s0, s3)
	q.Rotl(s3, s3, 45)
	return word
}

// Unit is rng.Unit.
func Unit(w *vec.Writer, word vec.Op) vec.Vec {
	f := w.F64
	x := f.Shr(nil, word, 12)
	return f.Sub(x, f.Or(x, x, f.Const(1)), f.Const(1))
}

const mantissa = 1<<23 - 1

// SquaredRadius is the first half of rng.NormalPair, in each 32-bit lane: -2·ln u.
func SquaredRadius(w *vec.Writer, radius vec.Op) vec.Vec {
	f, d := w.F32, w.I32
	const rootHalf = 0x3f3504f3

	u := d.Shr(nil, radius, 1)
	f.Op("VCVTDQ2PS", u, d.Or(u, u, d.Const(1)))
	d.Sub(u, u, d.ConstBits(rootHalf+31<<23))
	exponent := f.Op("VCVTDQ2PS", nil, d.Sar(nil, u, 23))
	d.Add(u, d.And(u, u, d.ConstBits(mantissa)), d.ConstBits(rootHalf))
	f.Sub(u, u, f.Const(1))
	r := f.Mul(nil, f.Horner(u, vec.Var("rng.logPoly"), 8), u)
	f.MulAdd(r, exponent, f.Const(-2*math.Ln2), r)
	return f.Max(r, r, f.Const(0x1p-25))
}

// Turn is the second half. It gives two float32 vectors.
func Turn(w *vec.Writer, squaredRadius vec.Op, angle vec.Vec) (a, b vec.Vec) {
	f, d := w.F32, w.I32
	r := f.XorAnd(f.Sqrt(nil, squaredRadius), angle, f.SignBit())
	x := d.And(nil, angle, d.ConstBits(mantissa))
	f.Sub(x, d.Or(x, x, d.ConstBits(0x40000001)), f.Const(3))
	square := f.Mul(nil, x, x)
	b = f.Mul(nil, f.Horner(square, vec.Var("rng.sinePoly"), 5), x)
	a = f.Mul(nil, f.Horner(square, vec.Var("rng.cosinePoly"), 5), r)
	return a, f.Mul(b, b, r)
}

// Normals come fastest in separate passes, as one long chain of dependent
// instructions fills the CPU's window. These many vectors are in flight in each.
const (
	RadiiInFlight = 4
	TurnsInFlight = 2
)
