package hopfield

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

// Overlaps is Hebb's rule for large networks. It keeps the overlaps m = Σ ξ·s,
// from which N·h = Σ ξ·m - P·s, so that a visit and a flip each cost O(P).
type Overlaps struct {
	patterns *Patterns
	state    State
	tour     tour
	// byNeuron holds each neuron's bit of every pattern, in so many words.
	byNeuron []uint64
	words    int
	m        []int32
	// sum is Σ m, which may wrap, and count is P.
	sum, count int32
}

// Store replaces the patterns.
func (o *Overlaps) Store(p *Patterns) {
	o.patterns, o.count, o.words = p, int32(p.Count), roundUp(p.Count, 64)/64
	o.byNeuron, o.m = resized(o.byNeuron, p.Neurons*o.words), resized(o.m, 64*o.words)
	for first := 0; first < p.Neurons; first += 64 {
		rows := p.rows[first/tileSize*p.Count:][:p.Count]
		for w := range o.words {
			var block [64]uint64
			for k := range min(64, p.Count-64*w) {
				block[k] = rows[64*w+k][first%tileSize/64]
			}
			transpose(&block)
			for k := range min(64, p.Neurons-first) {
				o.byNeuron[(first+k)*o.words+w] = block[k]
			}
		}
	}
}

// transpose mirrors a 64×64 bit matrix by swapping ever smaller blocks.
func transpose(a *[64]uint64) {
	for size, low := 32, uint64(1<<32-1); size > 0; size, low = size/2, low^low<<(size/2) {
		for k := 0; k < 64; k = (k + size + 1) &^ size {
			swap := (a[k]>>size ^ a[(k+size)&63]) & low
			a[k] ^= swap << size
			a[(k+size)&63] ^= swap
		}
	}
}

// Start implements [Network].
func (o *Overlaps) Start(state State) {
	o.state, o.sum = state, 0
	o.tour.reset(o.patterns.Neurons)
	o.patterns.overlaps(o.m, state)
	for _, x := range o.m {
		o.sum += x
	}
}

// Sweep implements [Network].
func (o *Overlaps) Sweep(bank *rng.Bank) bool { return o.tour.sweep(o, bank) }

// Energy implements [Network].
func (o *Overlaps) Energy() float64 { return o.patterns.hebbEnergy(o.m) }

func (o *Overlaps) markUnstable(dst State)         { o.tour.mark(o, dst) }
func (o *Overlaps) nextUnstable(order []int32) int { return scanOverlaps(o, order) }

func (o *Overlaps) flip(i int) {
	o.state.Flip(i)
	step, own := int32(2*o.state.sign(i)), o.byNeuron[i*o.words:][:o.words]
	moveOverlaps(o.m, own, int(step))
	o.sum += step * o.count
	for _, word := range own {
		o.sum -= 2 * step * int32(bits.OnesCount64(word))
	}
}

func scanOverlapsGo(o *Overlaps, order []int32) int {
	for at, i := range order {
		var negative int32
		for w, word := range o.byNeuron[int(i)*o.words:][:o.words] {
			m := (*[64]int32)(o.m[64*w:])
			for ; word != 0; word &= word - 1 {
				negative += m[bits.TrailingZeros64(word)&63]
			}
		}
		if (o.sum-2*negative)*int32(o.state.sign(int(i))) < o.count {
			return at
		}
	}
	return len(order)
}

// moveOverlapsGo adds step·ξ to m.
func moveOverlapsGo(m []int32, own []uint64, step int) {
	for mu := range m {
		m[mu] += int32(step - 2*step*int(own[mu/64]>>(mu%64)&1))
	}
}
