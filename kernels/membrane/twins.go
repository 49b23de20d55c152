package membrane

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

// lattice spreads 32 random bits over both inputs of Box–Muller: w is the
// radius and w·lattice the angle. Its low 23 bits, which make the angle, are the
// golden ratio of 2^23, so that the 2^32 points cover the square evenly at every
// scale, far into the tails. All 32 bits, which make the sign, are near √2 - 1.
var lattice uint32 = 0x6a000000 | 0x4f1bbd

func normalPair(w uint32) (a, b float32) { return rng.NormalPair(w, w*lattice) }

// drawNormalsGo fills a word's normals, four from each draw of a lane's stream.
func drawNormalsGo(b *Block) {
	state, z := &b.streams, &b.normals
	for i := range b.used {
		s, word := rng.Stream{S0: state[0][i], S1: state[1][i], S2: state[2][i], S3: state[3][i]}, uint64(0)
		for k := 0; k < Word; k += 4 {
			s, word = s.Next()
			z[k][i], z[k+1][i] = normalPair(uint32(word))
			z[k+2][i], z[k+3][i] = normalPair(uint32(word >> 32))
		}
		state[0][i], state[1][i], state[2][i], state[3][i] = s.S0, s.S1, s.S2, s.S3
	}
}

// follow computes a lane's gaps over the coming steps, and the rest of its
// state after them. It changes nothing in the block.
func (b *Block) follow(i int, row int64, gaps []float64) (busy uint64, sine, cosine float64) {
	gap, busy, sine, cosine := b.gap[i], b.carried[i], b.sine[i], b.cosine[i]
	decay, drift, traits := b.decay[i], b.drift[i], b.traits
	for k := range gaps {
		input := drift
		if traits&noisy != 0 {
			input = math.FMA(b.noise[i], float64(b.normals[int(row)+k][i]), input)
		}
		if traits&wavy != 0 {
			input += sine
			sine = math.FMA(b.turn[i], cosine, sine)
			cosine = math.FMA(-b.turn[i], sine, cosine)
		}
		if busy>>(k&63)&1 == 0 {
			if gap = math.FMA(decay, gap, input); gap < 0 {
				gap, busy = b.reset[i], busy|b.pause[i]<<(k&63)
			}
		}
		gaps[k] = gap
	}
	return busy, sine, cosine
}

// stepGo takes n steps, with the normals from the given row on.
func stepGo(b *Block, row, n int64) {
	var gaps [Word]float64
	for i := range b.Len() {
		b.busy[i], b.sine[i], b.cosine[i] = b.follow(i, row, gaps[:n])
		b.gap[i] = gaps[n-1]
	}
}

// tallyGo reads the spikes of n steps from the busy bits, and carries the holds on.
func tallyGo(b *Block, n int64) {
	for i := range b.Len() {
		spikes := uint64(0)
		for left := b.busy[i] &^ b.carried[i]; left != 0; {
			k := bits.TrailingZeros64(left)
			spikes, left = spikes|1<<k, left&^(b.pause[i]<<k)
			time := b.now + int64(k) + 1
			if interval := float64(time - b.last[i]); b.count[i] > 0 {
				b.squares[i] = math.FMA(interval, interval, b.squares[i])
			} else {
				b.first[i] = time
			}
			b.count[i]++
			b.last[i] = time
		}
		b.spikes[i] = spikes
		b.carried[i] = 1<<uint64(max(b.last[i]+b.hold[i]-(b.now+n), 0)) - 1
	}
}
