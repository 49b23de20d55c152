package hopfield

import (
	"math/bits"
	"slices"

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
	// digits is m as plain Go reads it, indexed [four digits][word].
	digits [][4]uint64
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

// scanOverlapsGo sums m over a neuron's patterns at -1 by counting bits, four binary digits at a time.
func scanOverlapsGo(o *Overlaps, order []int32) int {
	least := o.sliceDigits()
	for at, i := range order {
		own, negative := o.byNeuron[int(i)*o.words:][:o.words], int32(0)
		for _, word := range own {
			negative += least * int32(bits.OnesCount64(word))
		}
		for rest, worth := o.digits, int32(2); len(rest) > 0; rest, worth = rest[len(own):], 16*worth {
			negative += worth * sumDigits(own, rest)
		}
		if (o.sum-2*negative)*int32(o.state.sign(int(i))) < o.count {
			return at
		}
	}
	return len(order)
}

// sliceDigits lays out the binary digits of (m - least)/2, which is whole.
func (o *Overlaps) sliceDigits() (least int32) {
	m := o.m[:o.count]
	least = slices.Min(m)
	fours := (bits.Len32(uint32(slices.Max(m)-least)/2) + 3) / 4
	o.digits = resized(o.digits, fours*o.words)
	for w := range o.words {
		var block [64]uint64
		for k, overlap := range m[64*w : min(64*w+64, len(m))] {
			block[k] = uint64(overlap-least) / 2
		}
		transpose(&block)
		for four := range fours {
			o.digits[four*o.words+w] = [4]uint64(block[4*four:])
		}
	}
	return least
}

func sumDigits(chosen []uint64, digits [][4]uint64) int32 {
	sum, digits := 0, digits[:len(chosen)]
	for w, word := range chosen {
		d := &digits[w]
		sum += bits.OnesCount64(word&d[0]) + 2*bits.OnesCount64(word&d[1]) + 4*(bits.OnesCount64(word&d[2])+2*bits.OnesCount64(word&d[3]))
	}
	return int32(sum)
}

// moveOverlapsGo adds step·ξ to m.
func moveOverlapsGo(m []int32, own []uint64, step int) {
	for mu := range m {
		m[mu] += int32(step - 2*step*int(own[mu/64]>>(mu%64)&1))
	}
}
