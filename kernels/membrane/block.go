// Package membrane steps uncoupled leaky integrate-and-fire neurons on a grid,
// one in each vector lane, and tallies their spikes.
//
// A neuron's state is its gap: the threshold minus its potential. Every fixed
// step of a linear method has the form
//
//	gap ← decay·gap + drift + noise·z + sine
//
// with z a standard normal. A negative gap is a spike.
package membrane

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

//go:generate go run -C ../gen ./membrane

const (
	// Lanes is the neurons in a block. Twelve AVX-512 vectors hide a step's
	// latency of 15 cycles on Zen 5, where eight reach four fifths of the speed.
	Lanes = 96
	// Word is the most steps that [Block.Advance] takes, one bit each.
	Word = 64
)

// Neuron is what a lane starts from.
type Neuron struct {
	Gap, Decay, Drift, Noise float64
	// Reset is the gap after a spike, at least 0, where it stays for Hold steps.
	Reset float64
	Hold  int64
	// Key names the noise.
	Key rng.Key
}

// Tally is a lane's spikes since it was last cleared. A spike's time is the
// number of steps up to the end of its step.
type Tally struct {
	Count, First, Last int64
	// Squares sums the squared intervals.
	Squares float64
}

// Block is up to [Lanes] neurons that step together. What a neuron does
// depends neither on its lane, nor on its neighbours, nor on how its steps
// fall into calls.
type Block struct {
	gap, decay, drift, noise, reset [Lanes]float64
	sine, cosine, turn              [Lanes]float64
	squares                         [Lanes]float64
	count, first, last, hold        [Lanes]int64
	// A spike in step k of a call sets the bits of pause<<k in busy: its own,
	// and those of the held steps. carried has those held by an earlier call.
	pause, busy, carried, spikes [Lanes]uint64
	streams                      [4][Lanes]uint64
	normals                      [Word][Lanes]float32

	now, used int64
	// traits chooses the variant of the kernel.
	traits int64
}

// The traits of a block.
const (
	noisy = 1 << iota
	wavy
	mixed   // lanes differ in decay or hold or, without noise, in reset
	holding // some lane has a refractory period
)

// NewBlock allocates a block on the heap, where one of its size starts on a cache line.
//
//go:noinline
func NewBlock() *Block { return new(Block) }

// Start empties the block. Its neurons will all have noise, or none will.
func (b *Block) Start(withNoise bool) {
	for lane := range b.used {
		b.sine[lane], b.cosine[lane] = 0, 0
	}
	b.now, b.used, b.traits = 0, 0, 0
	if withNoise {
		b.traits = noisy
	}
}

// Len is the number of lanes in use.
func (b *Block) Len() int { return int(b.used) }

// Now is the number of steps taken.
func (b *Block) Now() int64 { return b.now }

// Add puts a neuron in the next lane, before the first step.
func (b *Block) Add(n *Neuron) {
	i := b.used
	b.used++
	b.gap[i], b.decay[i], b.noise[i], b.hold[i] = n.Gap, n.Decay, n.Noise, n.Hold
	b.pause[i], b.carried[i] = 2<<uint64(n.Hold)-1, 0
	b.count[i], b.squares[i], b.last[i] = 0, 0, -n.Hold
	b.tune(int(i), n.Drift, n.Reset)
	if n.Hold > 0 {
		b.traits |= holding
	}
	if n.Decay != b.decay[0] || n.Hold != b.hold[0] {
		b.traits |= mixed
	}
	if b.traits&noisy != 0 {
		s := n.Key.Stream()
		b.streams[0][i], b.streams[1][i], b.streams[2][i], b.streams[3][i] = s.S0, s.S1, s.S2, s.S3
	} else if n.Reset != b.reset[0] {
		b.traits |= mixed
	}
}

func (b *Block) tune(lane int, drift, reset float64) {
	// With no drift the gap would decay into denormals, which are slow.
	const least = 1e-200
	if math.Abs(drift) < least {
		drift = least
	}
	b.drift[lane], b.reset[lane] = drift, reset
}

// Retune changes a lane's drift, and moves its threshold so that the gap after
// a spike is reset.
func (b *Block) Retune(lane int, drift, reset float64) {
	if moved := reset - b.reset[lane]; moved != 0 {
		if b.traits&noisy == 0 {
			b.traits |= mixed
		}
		if b.gap[lane] += moved; b.carried[lane] != 0 {
			b.gap[lane] = reset
		}
	}
	b.tune(lane, drift, reset)
}

// Wave is the term A·sin(φ + k·ω) of the coming steps k = 0, 1, …. Rounding
// builds up, so it is set afresh every few thousand steps.
type Wave struct {
	// Sine is A·sin φ, Cosine is A·cos(φ + ω/2), and Turn is 2·sin(ω/2).
	Sine, Cosine, Turn float64
}

// SetWave drives a lane with a sine.
func (b *Block) SetWave(lane int, w Wave) {
	b.sine[lane], b.cosine[lane], b.turn[lane] = w.Sine, w.Cosine, w.Turn
	b.traits |= wavy
}

// Trace receives a lane's gap after each step of one [Block.Advance].
type Trace struct {
	Lane int
	Gaps [Word]float64
}

// Advance takes steps up to the next multiple of [Word], but no more than
// limit, and returns how many.
func (b *Block) Advance(limit int64, traces []Trace) int {
	if b.now == 0 {
		b.idleUnused()
	}
	row := b.now % Word
	n := min(limit, Word-row)
	if row == 0 && b.traits&noisy != 0 {
		drawNormals(b)
	}
	for i := range traces {
		b.foresee(traces[i].Lane, row, traces[i].Gaps[:n])
	}
	step(b, row, n)
	tally(b, n)
	b.now += n
	return int(n)
}

// idleUnused keeps the spare lanes of a vector from ever spiking.
func (b *Block) idleUnused() {
	for i := b.used; i < Lanes; i++ {
		b.gap[i], b.decay[i], b.drift[i], b.noise[i], b.hold[i], b.last[i], b.carried[i] = 1, 0, 1, 0, 0, 0, 0
	}
}

// Spikes has bit k set if the lane spiked in step k of the last [Block.Advance].
func (b *Block) Spikes(lane int) uint64 { return b.spikes[lane] }

// Reset is a lane's gap after a spike.
func (b *Block) Reset(lane int) float64 { return b.reset[lane] }

// Take returns a lane's tally and clears it.
func (b *Block) Take(lane int) Tally {
	t := Tally{b.count[lane], b.first[lane], b.last[lane], b.squares[lane]}
	b.count[lane], b.squares[lane] = 0, 0
	return t
}
