package gates

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability"
)

// function gives the output for each pattern of so many inputs. Input k is bit k of a pattern.
type function struct {
	arity  int
	output func(pattern int) bool
}

func tableFunction(arity int, table uint64) function {
	return function{arity, func(pattern int) bool { return table>>pattern&1 == 1 }}
}

// table is the function's number. Its arity is at most maxTableArity.
func (f function) table() (table uint64) {
	for pattern := range 1 << f.arity {
		if f.output(pattern) {
			table |= 1 << pattern
		}
	}
	return table
}

// neuron is a McCulloch–Pitts neuron.
type neuron struct {
	weights   []int64
	threshold int64
}

func (n neuron) sum(pattern int) (sum int64) {
	for k, weight := range n.weights {
		sum += weight * int64(pattern>>k&1)
	}
	return sum
}

func (n neuron) fires(pattern int) bool { return n.sum(pattern) >= n.threshold }

// network is an output neuron that reads the hidden neurons, or the inputs if there are none.
type network struct {
	hidden []neuron
	output neuron
}

func (n network) fires(pattern int) bool {
	if n.hidden == nil {
		return n.output.fires(pattern)
	}
	firing := 0
	for i, hidden := range n.hidden {
		if hidden.fires(pattern) {
			firing |= 1 << i
		}
	}
	return n.output.fires(firing)
}

var errWrongNetwork = errors.New("the network that was built does not compute the table")

// design builds a network for the function, and checks it on every pattern. It
// is a single neuron whenever one is enough.
func design(ctx context.Context, judge *separability.Judge, f function) (network, error) {
	realizable, err := judge.Set(ctx, dataset.TruthTable(f.arity, f.output))
	if err != nil {
		return network{}, err
	}
	var net network
	switch {
	case realizable:
		net.output = smallNeuron(f)
	case f.symmetric():
		net = counter(f)
	default:
		net = coverOf(f.arity).network(f.table())
	}
	for pattern := range 1 << f.arity {
		if net.fires(pattern) != f.output(pattern) {
			return network{}, errWrongNetwork
		}
	}
	return net, nil
}

// smallNeuron realizes a function that one neuron can, with a small largest weight.
//
// An input's influence is how many more true patterns have it on than off.
// Weights can be taken to have the signs and the order of the influences, ties
// included (Chow's parameters), so only such weights are tried.
func smallNeuron(f function) neuron {
	influence := make([]int, f.arity)
	for pattern := range 1 << f.arity {
		for k := 0; k < f.arity && f.output(pattern); k++ {
			influence[k] += 2*(pattern>>k&1) - 1
		}
	}
	levels := []int{0}
	for _, x := range influence {
		levels = append(levels, max(x, -x))
	}
	slices.Sort(levels)
	levels = slices.Compact(levels)

	// The set bits of a choice are the sizes of the weights, level by level.
	n := neuron{weights: make([]int64, f.arity)}
	for choice := uint64(1)<<(len(levels)-1) - 1; ; choice = nextWithSameCount(choice) {
		for k, x := range influence {
			size, rest := 0, choice
			for range slices.Index(levels, max(x, -x)) {
				size, rest = bits.TrailingZeros64(rest)+1, rest&(rest-1)
			}
			if n.weights[k] = int64(size); x < 0 {
				n.weights[k] = -n.weights[k]
			}
		}
		if n.fitThreshold(f) {
			return n
		}
	}
}

// nextWithSameCount is the next larger number with as many set bits.
func nextWithSameCount(x uint64) uint64 {
	carried := x + x&-x
	return carried | (x^carried)>>(bits.TrailingZeros64(x)+2)
}

// fitThreshold reports whether some threshold makes the neuron compute f, and sets it.
func (n *neuron) fitThreshold(f function) bool {
	const far = 1 << 62
	lowestTrue, highestFalse := int64(far), int64(-far)
	for pattern := 0; pattern < 1<<f.arity && highestFalse < lowestTrue; pattern++ {
		if sum := n.sum(pattern); f.output(pattern) {
			lowestTrue = min(lowestTrue, sum)
		} else {
			highestFalse = max(highestFalse, sum)
		}
	}
	if n.threshold = lowestTrue; lowestTrue == far {
		n.threshold = highestFalse + 1
	}
	return highestFalse < lowestTrue
}

// symmetric reports whether the output depends only on how many inputs are on.
func (f function) symmetric() bool {
	for pattern := range 1 << f.arity {
		if f.output(pattern) != f.output(1<<bits.OnesCount(uint(pattern))-1) {
			return false
		}
	}
	return true
}

// counter computes a symmetric function, with a hidden neuron for each count
// of inputs at which the output changes.
func counter(f function) (net network) {
	level := func(count int) int64 {
		if f.output(1<<count - 1) {
			return 1
		}
		return 0
	}
	net.output.threshold = 1 - level(0)
	for count := 1; count <= f.arity; count++ {
		if change := level(count) - level(count-1); change != 0 {
			net.hidden = append(net.hidden, neuron{slices.Repeat([]int64{1}, f.arity), int64(count)})
			net.output.weights = append(net.output.weights, change)
		}
	}
	return net
}
