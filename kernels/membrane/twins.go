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

// stepLane is the step of lane i that the bit marks.
func (b *Block) stepLane(i int, bit uint64, gap, input float64) float64 {
	if b.busy[i]&bit != 0 {
		return gap
	}
	if gap = math.FMA(b.decay[i], gap, input); gap < 0 {
		b.busy[i] |= b.pause[i] * bit
		return b.reset[i]
	}
	return gap
}

// follow computes a lane's gaps over the coming steps, its busy bits, and its
// wave after them. It does not take the steps.
func (b *Block) follow(i int, row int64, gaps []float64) (sine, cosine float64) {
	gap, sine, cosine, bit := b.gap[i], b.sine[i], b.cosine[i], uint64(1)
	b.busy[i] = b.carried[i]
	for k := range gaps {
		input := b.drift[i]
		if b.traits&noisy != 0 {
			input = math.FMA(b.noise[i], float64(b.normals[int(row)+k][i]), input)
		}
		if b.traits&wavy != 0 {
			input += sine
			sine = math.FMA(b.turn[i], cosine, sine)
			cosine = math.FMA(-b.turn[i], sine, cosine)
		}
		gap = b.stepLane(i, bit, gap, input)
		gaps[k], bit = gap, bit<<1
	}
	return sine, cosine
}

// stepGo takes n steps, with the normals from the given row on.
func stepGo(b *Block, row, n int64) {
	if b.traits&(noisy|wavy) == 0 {
		for i := 0; i < b.Len(); i += team {
			b.stepTeam(i, int(n))
		}
		return
	}
	var gaps [Word]float64
	for i := range b.Len() {
		b.sine[i], b.cosine[i] = b.follow(i, row, gaps[:n])
		b.gap[i] = gaps[n-1]
	}
}

// team is how many lanes with a steady input go together, to hide a step's latency.
const team = 4

// stepTeam coasts up to each spike or release, and takes that step with care.
func (b *Block) stepTeam(first, n int) {
	gaps := (*[team]float64)(b.gap[first:])
	copy(b.busy[first:first+team], b.carried[first:])
	for k := 0; k < n; k++ {
		var decays, drifts [team]float64
		quiet := n - k
		for j := range team {
			decays[j], drifts[j] = b.decay[first+j], b.drift[first+j]
			if held := b.busy[first+j] >> k; held != 0 {
				decays[j], drifts[j], quiet = 1, 0, min(quiet, bits.Len64(held))
			}
		}
		if k += coast(gaps, &decays, &drifts, quiet); k < n {
			for j := range team {
				gaps[j] = b.stepLane(first+j, 1<<k, gaps[j], b.drift[first+j])
			}
		}
	}
}

// coast takes up to n steps, stops short of one with a spike, and says how many it took.
func coast(gaps, decays, drifts *[team]float64, n int) (k int) {
	g0, g1, g2, g3 := gaps[0], gaps[1], gaps[2], gaps[3]
	for ; k < n; k++ {
		n0, n1 := math.FMA(decays[0], g0, drifts[0]), math.FMA(decays[1], g1, drifts[1])
		n2, n3 := math.FMA(decays[2], g2, drifts[2]), math.FMA(decays[3], g3, drifts[3])
		if n0 < 0 || n1 < 0 || n2 < 0 || n3 < 0 {
			break
		}
		g0, g1, g2, g3 = n0, n1, n2, n3
	}
	gaps[0], gaps[1], gaps[2], gaps[3] = g0, g1, g2, g3
	return k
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
