package stats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// The quantile sketch counts values rounded to sketchBits bits of fraction.
// That is within 2^-7 = 0.79% of each value, and exact for integers up to 128.
const (
	sketchBits  = 6
	sketchShift = fractionBits - sketchBits
)

// digest sums up any number of values in bounded space. It depends only on
// which values went in, not on their order or grouping.
type digest struct {
	min, max float64
	octaves  []keyed[moments] // by the top 12 bits of the double
	buckets  []keyed[int64]   // by the rounded magnitude's bits, with the value's sign
}

func (d *digest) isEmpty() bool { return len(d.buckets) == 0 }

func (d *digest) reset() { d.octaves, d.buckets = d.octaves[:0], d.buckets[:0] }

// keyed is an entry of a list that is sorted by key.
type keyed[T any] struct {
	key   int32
	value T
}

func byKey[T any](a, b keyed[T]) int { return cmp.Compare(a.key, b.key) }

// mergeKeyed adds one sorted list into another, in place.
func mergeKeyed[T any](into, from []keyed[T], add func(to, from *T)) []keyed[T] {
	i, fresh := 0, 0
	for j := range from {
		for i < len(into) && into[i].key < from[j].key {
			i++
		}
		if i < len(into) && into[i].key == from[j].key {
			add(&into[i].value, &from[j].value)
		} else {
			fresh++
		}
	}
	i = len(into) - 1
	into = slices.Grow(into, fresh)[:len(into)+fresh]
	for j := len(from) - 1; fresh > 0; j-- {
		for ; i >= 0 && into[i].key > from[j].key; i-- {
			into[i+fresh] = into[i]
		}
		if i < 0 || into[i].key != from[j].key {
			into[i+fresh] = from[j]
			fresh--
		}
	}
	return into
}

func (d *digest) merge(other *digest) {
	if d.isEmpty() {
		d.min, d.max = other.min, other.max
	}
	d.min, d.max = min(d.min, other.min), max(d.max, other.max)
	d.octaves = mergeKeyed(d.octaves, other.octaves, (*moments).add)
	d.buckets = mergeKeyed(d.buckets, other.buckets, func(to, from *int64) { *to += *from })
}

// ranked estimates the value with the given number of values before it.
func (d *digest) ranked(rank int64) float64 {
	for _, b := range d.buckets {
		if rank -= b.value; rank < 0 {
			size := math.Float64frombits(uint64(max(b.key, -b.key)) << sketchShift)
			return min(max(math.Copysign(size, float64(b.key)), d.min), d.max)
		}
	}
	return d.max
}

// sieve sorts values by sign and exponent through a direct table, which is
// quicker than searching a digest's lists but too large to keep for each cell.
type sieve struct {
	bins   [2 * signKey]*bin
	used   []keyed[*bin]
	spare  []*bin
	digest digest
}

type bin struct {
	leadingOne uint64
	sum        [2]uint64
	squares    [2]uint64
	counts     [1<<sketchBits + 1]uint32
}

// sieveLimit is how many squared mantissas fit in a bin's 128 bits.
const sieveLimit = 1 << 22

var sieves = sync.Pool{New: func() any { return new(sieve) }}

func (d *digest) add(values []float64) {
	s := sieves.Get().(*sieve)
	for part := range slices.Chunk(values, sieveLimit) {
		s.sift(part)
		s.collect()
		d.merge(&s.digest)
	}
	sieves.Put(s)
}

func (s *sieve) sift(values []float64) {
	lowest, highest := values[0], values[0]
	for _, v := range values {
		if v < lowest {
			lowest = v
		}
		if v > highest {
			highest = v
		}
		pattern := math.Float64bits(v)
		b := s.bins[pattern>>fractionBits]
		if b == nil {
			b = s.open(int32(pattern >> fractionBits))
		}
		fraction := pattern & (1<<fractionBits - 1)
		b.counts[(fraction+1<<(sketchShift-1))>>sketchShift]++
		mantissa := fraction | b.leadingOne
		var carry uint64
		b.sum[0], carry = bits.Add64(b.sum[0], mantissa, 0)
		b.sum[1] += carry
		high, low := bits.Mul64(mantissa, mantissa)
		b.squares[0], carry = bits.Add64(b.squares[0], low, 0)
		b.squares[1], _ = bits.Add64(b.squares[1], high, carry)
	}
	s.digest.min, s.digest.max = lowest+0, highest+0 // −0 becomes 0
}

func (s *sieve) open(key int32) (b *bin) {
	if last := len(s.spare) - 1; last >= 0 {
		b, s.spare = s.spare[last], s.spare[:last]
		*b = bin{}
	} else {
		b = new(bin)
	}
	if key&^signKey != 0 {
		b.leadingOne = 1 << fractionBits
	}
	s.bins[key], s.used = b, append(s.used, keyed[*bin]{key, b})
	return b
}

// collect empties the bins into the sieve's digest.
func (s *sieve) collect() {
	d := &s.digest
	d.reset()
	slices.SortFunc(s.used, byKey)
	for _, used := range s.used {
		b := used.value
		if b.sum != [2]uint64{} {
			sums := moments{wide{b.sum[0], b.sum[1]}, wide{b.squares[0], b.squares[1]}}
			d.octaves = append(d.octaves, keyed[moments]{used.key, sums})
		}
		base, sign := (used.key&^signKey)<<sketchBits, 1-2*(used.key/signKey)
		for i, count := range &b.counts {
			if count > 0 {
				d.buckets = append(d.buckets, keyed[int64]{sign * (base + int32(i)), int64(count)})
			}
		}
		s.bins[used.key], s.spare = nil, append(s.spare, b)
	}
	if s.used[len(s.used)-1].key >= signKey {
		slices.SortFunc(d.buckets, byKey)
	}
	s.used = s.used[:0]

	// The last bucket of one exponent is the first of the next.
	distinct := d.buckets[:1]
	for _, b := range d.buckets[1:] {
		if last := &distinct[len(distinct)-1]; last.key == b.key {
			last.value += b.value
		} else {
			distinct = append(distinct, b)
		}
	}
	d.buckets = distinct
}
