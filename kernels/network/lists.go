package network

import (
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

const (
	// A tile has at least so many neurons, synapses, and targets of each source.
	tileNeurons, tileSynapses, tileTargets = 4096, 1_500_000, 20

	narrowTile = 1 << 16 // the most that targets of 2 bytes can number
	wideTile   = 1 << 24 // and of 3
	tickEvery  = 1 << 18 // synapses
)

func (s Shape) targetBytes() int {
	if s.TileSize() <= narrowTile {
		return 2
	}
	return 3
}

// lists is sparse wiring: source s reaches the targets from starts[s] to
// starts[s+1]. A target's number is low + high·2^16, and high is nil in narrow tiles.
type lists struct {
	starts []uint32
	low    []uint16
	high   []uint8

	queue     []uint16 // the targets of several sources in a row
	wideQueue []uint32
	counts    []uint8 // zero between calls
	// Above this many sources, counting their arrivals first is quicker.
	countAbove int
}

// newLists has room for so many synapses onto a tile.
func (s Shape) newLists(arena *Arena, starts []uint32, synapses int) *lists {
	l := &lists{starts: starts, low: arena.Take[uint16](synapses + overrun), countAbove: s.Neurons / (2 * max(1, s.Indegree))}
	if s.targetBytes() > 2 {
		l.high = arena.Take[uint8](synapses)
	}
	return l
}

// finish makes the buffers for delivery, once the starts are known.
func (l *lists) finish(arena *Arena, size int) {
	longest := uint32(0)
	for source, end := range l.starts[1:] {
		longest = max(longest, end-l.starts[source])
	}
	l.queue, l.counts = arena.Take[uint16](queued+int(longest)+overrun), arena.Take[uint8](Padded(size))
}

// drawFixed sorts the synapses by source with a counting sort. It draws them
// twice, to count and to place, and so needs no second copy.
func (s Shape) drawFixed(arena *Arena, bank *rng.Bank, populations [2]population, tick Tick) (*lists, error) {
	next := arena.Take[uint32](s.Neurons + 2) // next[s+1] goes from the start of source s to its end
	counts := next[2:]
	err := eachTarget(*bank, populations, tick, func(_ int, sources []uint32) {
		for _, source := range sources {
			counts[source]++
		}
	})
	if err != nil {
		return nil, err
	}
	total := uint32(0)
	for source, count := range counts {
		total += count
		counts[source] = total
	}
	l := s.newLists(arena, next[:s.Neurons+1], int(total))
	if err := eachTarget(*bank, populations, tick, l.place); err != nil {
		return nil, err
	}
	l.finish(arena, len(populations[0].degrees))
	return l, nil
}

func (l *lists) place(target int, sources []uint32) {
	next, low, high := l.starts[1:], l.low, l.high
	for _, source := range sources {
		at := next[source]
		next[source], low[at] = at+1, uint16(target)
		if high != nil {
			high[at] = uint8(target >> 16)
		}
	}
}

// eachTarget draws the sources of each target within each population. As it
// runs twice, it ticks half of them.
func eachTarget(bank rng.Bank, populations [2]population, tick Tick, visit func(target int, sources []uint32)) error {
	c := chooser{bank: bank}
	drawn := 0
	for _, p := range populations {
		c.taken = make([]uint64, ceilDiv(p.size, 64))
		for target, degree := range p.degrees {
			visit(target, c.choose(int(degree), p.first, p.size))
			if drawn += int(degree); drawn >= tickEvery {
				if err := tick(drawn / 2); err != nil {
					return err
				}
				drawn = 0
			}
		}
	}
	return tick(drawn / 2)
}

// chooser draws sets by rejecting repeats, which are rare in sparse wiring.
type chooser struct {
	bank   rng.Bank
	words  [256]uint64
	unused []uint64
	taken  []uint64 // a bit a source; clear between calls
	chosen []uint32
}

// choose draws k distinct numbers among the n from first on.
func (c *chooser) choose(k, first, n int) []uint32 {
	c.chosen = slices.Grow(c.chosen[:0], k)[:k]
	chosen, taken := c.chosen, c.taken
	for found := 0; found < k; {
		if len(c.unused) == 0 {
			c.unused = c.words[:]
			c.bank.Words(c.unused)
		}
		words := c.unused[:min(k-found, len(c.unused))]
		c.unused = c.unused[len(words):]
		for _, word := range words {
			x, _ := bits.Mul64(word, uint64(n))
			if old, bit := taken[x/64], uint64(1)<<(x%64); old&bit == 0 {
				taken[x/64], chosen[found] = old|bit, uint32(first)+uint32(x)
				found++
			}
		}
	}
	if len(taken) < 8*k {
		clear(taken)
		return chosen
	}
	for _, source := range chosen {
		taken[(source-uint32(first))/64] = 0
	}
	return chosen
}

func (l *lists) OutDegree(source int) int { return int(l.starts[source+1] - l.starts[source]) }
