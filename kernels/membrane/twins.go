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

// drawNormalsGo fills a word's normals, four from each draw of a lane's stream.
func drawNormalsGo(b *Block) {
	var (
		radii, angles [Word / 2]uint32
		even, odd     [Word / 2]float32
	)
	state := &b.streams
	for i := range b.used {
		s, word := rng.Stream{S0: state[0][i], S1: state[1][i], S2: state[2][i], S3: state[3][i]}, uint64(0)
		for k := 0; k < len(radii); k += 2 {
			s, word = s.Next()
			radii[k], radii[k+1] = uint32(word), uint32(word>>32)
			angles[k], angles[k+1] = radii[k]*lattice, radii[k+1]*lattice
		}
		state[0][i], state[1][i], state[2][i], state[3][i] = s.S0, s.S1, s.S2, s.S3
		rng.NormalPairs(even[:], odd[:], radii[:], angles[:])
		for k := range even {
			b.normals[2*k][i], b.normals[2*k+1][i] = even[k], odd[k]
		}
	}
}

// team is how many lanes step together, to hide a step's latency.
const team = 4

// inputs is what the steps of a word add to a team's gaps: in step k, steady
// plus terms[k].
type inputs struct {
	steady [team]float64
	// withNoise says that the terms are the noisy ones, and not the sines.
	withNoise bool
	// sines has the terms of the waves from from to to, which teams mostly share.
	sines, noisy [Word][team]float64
	from, to     [team]Wave
}

// prepare finds the inputs of the team's next n steps, with the normals from the given row on.
func (in *inputs) prepare(b *Block, first, row, n int) {
	if b.traits&wavy != 0 {
		in.turnWaves(b, first, n)
	}
	drifts, noises := [team]float64(b.drift[first:]), (*[team]float64)(b.noise[first:])
	if b.traits&noisy == 0 {
		in.steady = drifts
		return
	}
	for k := range b.normals[row:][:n] {
		for j, z := range (*[team]float32)(b.normals[row+k][first:]) {
			in.noisy[k][j] = math.FMA(noises[j], float64(z), drifts[j]) + in.sines[k][j]
		}
	}
	in.withNoise = true
}

func (in *inputs) terms() *[Word][team]float64 {
	if in.withNoise {
		return &in.noisy
	}
	return &in.sines
}

func (in *inputs) turnWaves(b *Block, first, n int) {
	var waves [team]Wave
	for j := range waves {
		waves[j] = Wave{b.sine[first+j], b.cosine[first+j], b.turn[first+j]}
	}
	if waves == in.from {
		return
	}
	in.from = waves
	for k := range in.sines[:n] {
		for j := range waves {
			w := &waves[j]
			in.sines[k][j] = w.Sine
			w.Sine = math.FMA(w.Turn, w.Cosine, w.Sine)
			w.Cosine = math.FMA(-w.Turn, w.Sine, w.Cosine)
		}
	}
	in.to = waves
}

// foresee computes a lane's gaps over the coming steps, without taking them.
func (b *Block) foresee(lane int, row int64, gaps []float64) {
	var in inputs
	member := lane % team
	in.prepare(b, lane-member, int(row), len(gaps))
	gap, busy := b.gap[lane], b.carried[lane]
	for k := range gaps {
		if busy>>k&1 == 0 {
			if gap = math.FMA(b.decay[lane], gap, in.steady[member]+in.terms()[k][member]); gap < 0 {
				gap, busy = b.reset[lane], b.pause[lane]<<k
			}
		}
		gaps[k] = gap
	}
}

// stepGo takes n steps, with the normals from the given row on.
func stepGo(b *Block, row, n int64) {
	var in inputs
	for first := 0; first < b.Len(); first += team {
		in.prepare(b, first, int(row), int(n))
		b.stepTeam(first, int(n), &in)
		for j := range team {
			b.sine[first+j], b.cosine[first+j] = in.to[j].Sine, in.to[j].Cosine
		}
	}
}

// stepTeam coasts from one spike or release to the next. Meanwhile a held gap
// is NaN, which cannot spike.
func (b *Block) stepTeam(first, n int, in *inputs) {
	gaps, decays := (*[team]float64)(b.gap[first:]), (*[team]float64)(b.decay[first:])
	busy := (*[team]uint64)(b.busy[first:])
	*busy = [team]uint64(b.carried[first:])
	for k := 0; k < n; {
		end := n
		for j := range team {
			if held := busy[j] >> k; held != 0 {
				gaps[j], end = math.NaN(), min(end, k+bits.Len64(held))
			}
		}
		k += coast(gaps, decays, &in.steady, in.terms()[k:end])
		for j := range team {
			if !(gaps[j] >= 0) {
				if gaps[j] < 0 {
					busy[j] |= b.pause[first+j] << (k - 1)
				}
				gaps[j] = b.reset[first+j]
			}
		}
	}
}

// coast takes a step for each of the terms, but none after a spike, and says how many it took.
func coast(gaps, decays, steady *[team]float64, terms [][team]float64) (k int) {
	g0, g1, g2, g3 := gaps[0], gaps[1], gaps[2], gaps[3]
	for k < len(terms) {
		term := &terms[k]
		g0, g1 = math.FMA(decays[0], g0, steady[0]+term[0]), math.FMA(decays[1], g1, steady[1]+term[1])
		g2, g3 = math.FMA(decays[2], g2, steady[2]+term[2]), math.FMA(decays[3], g3, steady[3]+term[3])
		if k++; g0 < 0 || g1 < 0 || g2 < 0 || g3 < 0 {
			break
		}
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
