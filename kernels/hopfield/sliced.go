package hopfield

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

// SlicedLimit is the most neurons that [Sliced] takes. Its cost grows with the
// flips in a sweep, and so with N; near this size [Overlaps] catches up.
const SlicedLimit = 2 * tileSize

const (
	groupRows = 16  // rows that the carry-save adder takes at a time
	maxRows   = 256 // rows whose sum fits the eight planes held in registers
	rowBytes  = tileSize / 8
	notFound  = 1 << 31
)

// Sliced is Hebb's rule for small networks. It keeps every neuron's field up to
// date, so only flips cost time. The fields are Σ ξ·m = offset - 2·K, with the
// counters K held one binary digit to a row of bits.
type Sliced struct {
	patterns *Patterns
	state    State
	tiles    []tile
	// pairs holds, for each tile, each pattern's row and its complement, then rows of zeros.
	pairs          []row
	padded, planes int
	offset         int
	m              []int32
	chosen         []uint32
}

type tile struct {
	counter [32]row
	// choices are no neuron, those at +1, those at -1, and all.
	choices        [4]row
	real, unstable row
	// turns says when in this sweep each neuron is visited: 20 random bits,
	// then its number. Element 32·v + l is for bit v of 32-bit word l.
	turns [tileSize]uint32
}

func (s *Sliced) pairsOf(t int) []row { return s.pairs[t*2*(s.padded+1):][:2*(s.padded+1)] }

// Store replaces the patterns.
func (s *Sliced) Store(p *Patterns) {
	s.patterns, s.padded = p, roundUp(p.Count, groupRows)
	s.planes = max(bits.Len(uint((p.Neurons+1)*p.Count))+1, bits.Len(uint(p.Neurons))+8, 9)
	s.tiles, s.pairs = resized(s.tiles, len(p.real)), resized(s.pairs, len(p.real)*2*(s.padded+1))
	s.m, s.chosen = resized(s.m, s.padded), resized(s.chosen, s.padded+groupRows)
	for t := range s.tiles {
		pairRows(s.pairsOf(t), p.rows[t*p.Count:][:p.Count])
		clear(s.pairsOf(t)[2*p.Count:])
	}
}

// Start implements [Network]. K = Σ |m|·(whether ξ opposes m), a binary digit of |m| at a time.
func (s *Sliced) Start(state State) {
	s.state, s.offset = state, 0
	s.patterns.overlaps(s.m, state)
	digits := uint32(0)
	for _, x := range s.m {
		size := max(x, -x)
		s.offset, digits = s.offset+int(size), digits|uint32(size)
	}
	for t := range s.tiles {
		tile := &s.tiles[t]
		clear(tile.counter[:s.planes])
		tile.real, tile.choices[2] = s.patterns.real[t], state[t]
		for w, word := range &state[t] {
			tile.choices[1][w], tile.choices[3][w] = ^word, ^uint64(0)
		}
	}
	for ; digits != 0; digits &= digits - 1 {
		n := chooseRows(s.chosen, s.m, int(digits&-digits))
		for ; n%groupRows != 0; n++ {
			s.chosen[n] = uint32(2 * s.padded * rowBytes)
		}
		for t := range s.tiles {
			counter := s.tiles[t].counter[bits.TrailingZeros32(digits):s.planes]
			for from := 0; from < n; from += maxRows {
				addChosen(counter, s.pairsOf(t), s.chosen[from:min(n, from+maxRows)])
			}
		}
	}
	s.compare()
}

// flip adds 2·(P - 2·D) to each field, where D counts the patterns in which
// the neuron's ξ differs from ξ·s of neuron i.
func (s *Sliced) flip(i int) {
	own, lane := &s.tiles[i/tileSize], i%tileSize
	s.state.Flip(i)
	State(own.choices[1:2]).Flip(lane)
	State(own.choices[2:3]).Flip(lane)
	s.offset += 2 * s.patterns.Count
	column := s.pairsOf(i / tileSize)[s.state.Bit(i):]
	for t := range s.tiles {
		for from := 0; from < s.padded; from += maxRows {
			addDiffering(s.tiles[t].counter[1:s.planes], s.pairsOf(t)[2*from:2*min(s.padded, from+maxRows)], column[2*from:], lane)
		}
	}
	s.compare()
}

// compare marks the unstable neurons: those at +1 with offset - 2K < P, and
// those at -1 with offset - 2K > -P.
func (s *Sliced) compare() {
	p := s.patterns.Count
	for t := range s.tiles {
		compareCounters(&s.tiles[t], s.planes, -((s.offset-p)>>1 + 1), -((s.offset + p + 1) >> 1))
	}
}

// Sweep implements [Network]. It jumps from one unstable neuron's turn to the next.
func (s *Sliced) Sweep(bank *rng.Bank) bool {
	settled := true
	for t := range s.tiles {
		settled = settled && s.tiles[t].unstable == row{}
	}
	if settled {
		return false
	}
	for t := range s.tiles {
		drawTurns(&s.tiles[t], bank, t*tileSize)
	}
	for now := 0; ; now++ {
		wait := uint32(notFound)
		for t := range s.tiles {
			wait = min(wait, waitForUnstable(&s.tiles[t], now))
		}
		if wait == notFound {
			return true
		}
		now += int(wait)
		s.flip(now % SlicedLimit)
	}
}

// Energy implements [Network].
func (s *Sliced) Energy() float64 {
	s.patterns.overlaps(s.m, s.state)
	return s.patterns.hebbEnergy(s.m)
}

func (s *Sliced) markUnstable(dst State) {
	for t := range dst {
		dst[t] = s.tiles[t].unstable
	}
}
