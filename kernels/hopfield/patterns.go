// Package hopfield has the dynamics of a Hopfield network. A neuron's state is
// one bit: 0 for +1 and 1 for -1. No network here holds an N×N matrix.
package hopfield

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

//go:generate go run -C ../gen ./hopfield

// tileSize is the number of neurons in a row of bits.
const tileSize = 1024

type row [tileSize / 64]uint64

// State holds a bit for each neuron, padded to whole rows.
type State []row

// Bit is neuron i's bit.
func (s State) Bit(i int) int { return int(s[i/tileSize][i%tileSize/64] >> (i % 64) & 1) }

// Flip inverts neuron i.
func (s State) Flip(i int) { s[i/tileSize][i%tileSize/64] ^= 1 << (i % 64) }

func (s State) sign(i int) int { return 1 - 2*s.Bit(i) }

func (s State) words() []uint64 { return unsafe.Slice(&s[0][0], len(s)*len(row{})) }

func resized[S ~[]T, T any](s S, n int) S { return slices.Grow(s[:0], n)[:n] }

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// Patterns are random patterns to store.
type Patterns struct {
	Neurons, Count int
	// rows holds pattern μ of tile t at t·Count + μ. Padding neurons have random bits too.
	rows []row
	// real marks the neurons that are not padding.
	real State
}

// Draw makes count patterns in which each neuron is ±1 with equal chance.
func (p *Patterns) Draw(bank *rng.Bank, neurons, count int) {
	if neurons != p.Neurons {
		p.real = make(State, roundUp(neurons, tileSize)/tileSize)
		for i := range neurons {
			p.real.Flip(i)
		}
	}
	p.Neurons, p.Count, p.rows = neurons, count, resized(p.rows, len(p.real)*count)
	bank.Words(State(p.rows).words())
}

// Pattern copies pattern μ into dst.
func (p *Patterns) Pattern(dst State, mu int) State {
	dst = resized(dst, len(p.real))
	for t := range dst {
		dst[t] = p.rows[t*p.Count+mu]
	}
	return dst
}

// Overlap is Σ ξ·s/N for pattern μ.
func (p *Patterns) Overlap(state State, mu int) float64 {
	var count [1]int32
	for t := range state {
		countDiffering(count[:], &p.rows[t*p.Count+mu], &state[t], &p.real[t])
	}
	return float64(p.Neurons-2*int(count[0])) / float64(p.Neurons)
}

// overlaps sets m[μ] = Σ ξ·s, and the rest of m to 0.
func (p *Patterns) overlaps(m []int32, state State) {
	clear(m)
	for t := range state {
		countDiffering(m[:p.Count], &p.rows[t*p.Count], &state[t], &p.real[t])
	}
	for mu, differing := range m[:p.Count] {
		m[mu] = int32(p.Neurons) - 2*differing
	}
}

// hebbEnergy is -½ Σ w·s·s for w = Σ ξ·ξ/N without the diagonal.
func (p *Patterns) hebbEnergy(m []int32) float64 {
	var squares int64
	for _, x := range m[:p.Count] {
		squares += int64(x) * int64(x)
	}
	return float64(int64(p.Neurons)*int64(p.Count)-squares) / float64(2*p.Neurons)
}

// countDifferingGo adds to each count the real neurons in which one of the
// consecutive patterns differs from the state.
func countDifferingGo(counts []int32, patterns, state, real *row) {
	rows := unsafe.Slice(patterns, len(counts))
	for mu := range rows {
		n := 0
		for w, word := range &rows[mu] {
			n += bits.OnesCount64((word ^ state[w]) & real[w])
		}
		counts[mu] += int32(n)
	}
}
