// Package rng gives random numbers that are the same on every CPU.
//
// A [Key] names a stream by its purpose, the parameters that shape the data
// and the seed. Streams are xoshiro256++ seeded through SplitMix64 (Blackman
// and Vigna, "Scrambled linear pseudorandom number generators", 2021).
package rng

import (
	"math"
	"math/bits"
)

// The constants of SplitMix64.
const (
	golden = 0x9e3779b97f4a7c15
	mixA   = 0xbf58476d1ce4e5b9
	mixB   = 0x94d049bb133111eb
)

var splitMix = [3]uint64{golden, mixA, mixB} //nolint:unused // read by the assembly

// Key names a stream.
type Key uint64

// NewKey starts a key from what its numbers are for, such as "lif/noise".
func NewKey(purpose string) Key { return Key(0).WithText(purpose) }

// With derives a key: output number n of SplitMix64 started at k. Different n
// always give different keys.
func (k Key) With(n int64) Key {
	z := uint64(k) + (uint64(n)+1)*golden
	z = (z ^ z>>30) * mixA
	z = (z ^ z>>27) * mixB
	return Key(z ^ z>>31)
}

// WithFloat derives a key from a number's bits.
func (k Key) WithFloat(x float64) Key { return k.With(int64(math.Float64bits(x))) }

// WithText derives a key from text.
func (k Key) WithText(text string) Key {
	for i := range len(text) {
		k = k.With(int64(text[i]))
	}
	return k.With(-1)
}

// Stream is one generator.
type Stream struct{ S0, S1, S2, S3 uint64 }

// Stream starts the stream that the key names.
func (k Key) Stream() Stream {
	return Stream{uint64(k.With(0)), uint64(k.With(1)), uint64(k.With(2)), uint64(k.With(3))}
}

// Next is the stream one step on, and that step's 64 bits. A loop that calls
// it keeps the state in registers.
func (s Stream) Next() (Stream, uint64) {
	a, b := s.S2^s.S0, s.S3^s.S1
	return Stream{s.S0 ^ b, s.S1 ^ a, a ^ s.S1<<17, bits.RotateLeft64(b, 45)}, bits.RotateLeft64(s.S0+s.S3, 23) + s.S0
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() (word uint64) {
	*s, word = s.Next()
	return word
}

// Unit maps a word's top 52 bits to [0, 1).
func Unit(word uint64) float64 { return math.Float64frombits(word>>12|0x3ff<<52) - 1 }

// Float64 draws uniformly from [0, 1).
func (s *Stream) Float64() float64 { return Unit(s.Uint64()) }

// IntN draws uniformly from [0, n), without bias (Lemire 2019).
func (s *Stream) IntN(n int) int {
	bound := uint64(n)
	for {
		high, low := bits.Mul64(s.Uint64(), bound)
		if low >= bound || low >= -bound%bound {
			return int(high)
		}
	}
}
