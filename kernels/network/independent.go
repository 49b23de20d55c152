package network

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// skips is how many synapses are drawn at a time.
const skips = 512

// spare is room for a tile's synapses beyond their mean number: twelve
// deviations, which they pass with a chance under 10^-30, and a last batch.
func (s Shape) spare(size int) int {
	return 12*int(math.Sqrt(float64(size*s.Indegree))+1) + 2*skips
}

// drawIndependent walks all pairs, source by source, and skips from one link
// to the next by a geometric number of them. So it writes the lists in order.
func (s Shape) drawIndependent(arena *Arena, bank *rng.Bank, size int, tick Tick) (*lists, error) {
	l := s.newLists(arena, arena.Take[uint32](s.Neurons+1), size*s.Indegree+s.spare(size))
	scale := 1 / fmath.Log1p(-float64(s.Indegree)/float64(s.Neurons))
	var logs [skips]float64
	for at := (pair{target: -1}); s.Indegree > 0 && at.source < s.Neurons; {
		bank.Uniform(logs[:])
		for i, u := range logs {
			logs[i] = 1 - u
		}
		fmath.LogEach(logs[:])
		if at = l.link(at, &logs, scale, size); at.links%tickEvery == 0 {
			if err := tick(tickEvery); err != nil {
				return nil, err
			}
		}
	}
	end := uint32(0) // a source with no links ends where the one before does
	for source, last := range l.starts {
		end = max(end, last)
		l.starts[source] = end
	}
	l.finish(arena, size)
	return l, tick(int(end) % tickEvery)
}

// pair is the latest link of a walk, and the number of links so far.
type pair struct{ source, target, links int }

// link adds a link after each skip of ⌊log·scale⌋ pairs, until the sources run out.
func (l *lists) link(at pair, logs *[skips]float64, scale float64, size int) pair {
	source, target := at.source, at.target
	ends, low := l.starts[1:], (*[skips]uint16)(l.low[at.links:])
	high := new([skips]uint8)
	if l.high != nil {
		high = (*[skips]uint8)(l.high[at.links:])
	}
	for i := range logs {
		target += 1 + int(logs[i]*scale)
		past := (size - 1 - target) >> 63 // all ones at the end of a list, which no branch would predict
		if source, target = source-past, target-size&past; target >= size {
			source, target = source+target/size, target%size
		}
		if uint(source) >= uint(len(ends)) {
			return pair{source, target, at.links + i}
		}
		low[i], high[i], ends[source] = uint16(target), uint8(target>>16), uint32(at.links+i+1)
	}
	return pair{source, target, at.links + skips}
}
