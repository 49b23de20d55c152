package hopfield

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

// Network is stored patterns and a state that it changes in place. A neuron is
// unstable when its field opposes it; a zero field keeps the state.
type Network interface {
	// Start makes the state current.
	Start(state State)
	// Sweep visits every neuron once, in a fresh random order, and flips the
	// unstable ones. It reports whether any flipped.
	Sweep(bank *rng.Bank) bool
	// Energy is -½ Σ w·s·s.
	Energy() float64

	markUnstable(dst State)
	flip(i int)
}

// Step flips all unstable neurons at once, and marks them in flipped.
func Step(n Network, flipped State) (moved bool) {
	n.markUnstable(flipped)
	for w, word := range flipped.words() {
		for ; word != 0; word &= word - 1 {
			n.flip(64*w + bits.TrailingZeros64(word))
			moved = true
		}
	}
	return moved
}

// visitor is a network that computes each field when it visits the neuron.
type visitor interface {
	// nextUnstable is the position of the first unstable neuron, or len(order).
	nextUnstable(order []int32) int
	flip(i int)
}

// tour is the order in which a visitor meets its neurons.
type tour []int32

func (t *tour) reset(neurons int) {
	*t = resized(*t, neurons)
	for i := range *t {
		(*t)[i] = int32(i)
	}
}

func (t tour) eachUnstable(v visitor, found func(i int)) (some bool) {
	for {
		at := v.nextUnstable(t)
		if at == len(t) {
			return some
		}
		found(int(t[at]))
		t, some = t[at+1:], true
	}
}

func (t tour) sweep(v visitor, bank *rng.Bank) bool {
	// Fisher and Yates's shuffle. Scaling 64 bits to at most 10^6 places favours none by 10^-13.
	stream, word := bank.Stream(0), uint64(0)
	for i := len(t) - 1; i > 0; i-- {
		stream, word = stream.Next()
		j, _ := bits.Mul64(word, uint64(i+1))
		t[i], t[j] = t[j], t[i]
	}
	bank.SetStream(0, stream)
	return t.eachUnstable(v, v.flip)
}

func (t tour) mark(v visitor, dst State) {
	clear(dst)
	t.eachUnstable(v, dst.Flip)
}
