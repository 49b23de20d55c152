package network

import (
	"math"
	"slices"
)

const (
	// queued is how many targets are lined up before they are served.
	queued = 2048
	// overrun is how many targets past its end the vector copy of a list touches.
	overrun = 64
)

// Deliver copies short lists end to end and then serves them in one loop. That
// overlaps their cache misses, and saves a mispredicted branch a list.
func (l *lists) Deliver(dst []float64, sources []uint32, weight float64) {
	switch {
	case l.high != nil:
		l.deliverWide(dst, sources, weight)
	case len(sources) > l.countAbove:
		l.deliverCounts(dst, sources, weight)
	default:
		for done, n := 0, 0; done < len(sources); {
			done, n = lineUp(l, sources[:cap(sources)], done, len(sources))
			addEach(dst, l.queue[:n], weight)
		}
	}
}

// deliverWide serves tiles that no cache holds. Each of its three loops misses
// on addresses that the one before has found, so that many misses overlap.
func (l *lists) deliverWide(dst []float64, sources []uint32, weight float64) {
	var spans [64]struct{ from, to uint32 }
	for some := range slices.Chunk(sources, len(spans)) {
		for i, source := range some {
			spans[i].from, spans[i].to = l.starts[source], l.starts[source+1]
		}
		targets := l.wideQueue[:0]
		for _, span := range spans[:len(some)] {
			for at := span.from; at < span.to; at++ {
				targets = append(targets, uint32(l.low[at])|uint32(l.high[at])<<16)
			}
		}
		for _, target := range targets {
			dst[target] += weight
		}
		l.wideQueue = targets
	}
}

// deliverCounts counts arrivals in bytes, which stay in the nearest cache. A
// source reaches a target at most once, so 255 sources cannot overflow them.
func (l *lists) deliverCounts(dst []float64, sources []uint32, weight float64) {
	for done, n := 0, 0; done < len(sources); {
		for end := min(done+math.MaxUint8, len(sources)); done < end; {
			done, n = lineUp(l, sources[:cap(sources)], done, end)
			countEach(l.counts, l.queue[:n])
		}
		drainCounts(dst, l.counts[:len(dst)], weight)
	}
}

// lineUpGo queues the targets of sources[from:to], or of as many as fill the
// queue. It returns the first source left over and the number of targets.
func lineUpGo(l *lists, sources []uint32, from, to int) (next, n int) {
	for next = from; next < to && n < queued; next++ {
		n += copy(l.queue[n:], l.low[l.starts[sources[next]]:l.starts[sources[next]+1]])
	}
	return next, n
}

func addEachGo(dst []float64, targets []uint16, weight float64) {
	for _, target := range targets {
		dst[target] += weight
	}
}

func countEachGo(counts []uint8, targets []uint16) {
	for _, target := range targets {
		counts[target]++
	}
}
