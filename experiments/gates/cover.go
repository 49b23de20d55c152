package gates

import (
	"math/bits"
	"slices"
	"sync"
)

// A byte of a table is a function of the first three inputs, with the others held.
const byteArity = 3

// cover builds networks for the tables of one arity. For each byte of a table
// it takes the fewest neurons that together fire on just that byte's true
// patterns, and the output fires when any of them does. Where it is smaller, it
// covers the false patterns instead, and the output fires when none does.
type cover struct {
	// all is the table that is always true.
	all uint64
	// These are indexed by a byte's place and value: its neurons, how many they
	// are, and the patterns on which, when simulated, any of them fires.
	neurons [][256][]neuron
	counts  [][256]uint8
	firing  [][256]uint64
	// inputOff holds the patterns in which each input is off, and layers those with each count of inputs on.
	inputOff, layers []uint64
}

var covers [maxTableArity + 1]struct {
	once sync.Once
	cover
}

// coverOf needs an arity from byteArity to maxTableArity.
func coverOf(arity int) *cover {
	c := &covers[arity]
	c.once.Do(func() { c.build(arity) })
	return &c.cover
}

func (c *cover) build(arity int) {
	tableOf := func(output func(pattern int) bool) uint64 { return function{arity, output}.table() }
	c.all = tableOf(func(int) bool { return true })
	for k := range arity {
		c.inputOff = append(c.inputOff, tableOf(func(pattern int) bool { return pattern>>k&1 == 0 }))
		c.layers = append(c.layers, tableOf(func(pattern int) bool { return bits.OnesCount(uint(pattern)) == k }))
	}
	places := 1 << (arity - byteArity)
	c.neurons, c.counts, c.firing = make([][256][]neuron, places), make([][256]uint8, places), make([][256]uint64, places)
	for value, neurons := range byteCovers() {
		for place := range places {
			for _, n := range neurons {
				n = confined(n, arity, place)
				c.neurons[place][value] = append(c.neurons[place][value], n)
				c.counts[place][value]++
				c.firing[place][value] |= tableOf(n.fires)
			}
		}
	}
}

// byteCovers finds the fewest neurons whose union is each function of three
// inputs, breadth first. Weights of at most 2 in size give all 104 single neurons.
var byteCovers = sync.OnceValue(func() (fewest [256][]neuron) {
	sizes := []int64{0, 1, -1, 2, -2}
	var singles []uint64
	for choice := range 125 {
		for threshold := int64(-6); threshold <= 6; threshold++ {
			n := neuron{[]int64{sizes[choice%5], sizes[choice/5%5], sizes[choice/25]}, threshold}
			if table := (function{byteArity, n.fires}).table(); table != 0 && fewest[table] == nil {
				fewest[table], singles = []neuron{n}, append(singles, table)
			}
		}
	}
	for queue := slices.Clone(singles); len(queue) > 0; queue = queue[1:] {
		for _, single := range singles {
			if union := queue[0] | single; fewest[union] == nil {
				fewest[union], queue = slices.Concat(fewest[queue[0]], fewest[single]), append(queue, union)
			}
		}
	}
	return fewest
})

// confined extends a neuron of three inputs so that it is silent unless the other inputs spell the place.
func confined(n neuron, arity, place int) neuron {
	veto := 1 - n.threshold
	for _, weight := range n.weights {
		veto += max(weight, 0)
	}
	n.weights = slices.Clone(n.weights)
	for k := range arity - byteArity {
		on := int64(place >> k & 1)
		n.weights, n.threshold = append(n.weights, (2*on-1)*veto), n.threshold+on*veto
	}
	return n
}

// plan counts the hidden neurons of the smaller network, and gives the patterns that they cover.
func (c *cover) plan(table uint64) (hidden uint8, covered uint64) {
	var others uint8
	for place, rest := 0, table; place < len(c.counts); place, rest = place+1, rest>>8 {
		hidden, others = hidden+c.counts[place][uint8(rest)], others+c.counts[place][^uint8(rest)]
	}
	return min(hidden, others), table ^ c.all&uint64((int64(others)-int64(hidden))>>63)
}

func (c *cover) network(table uint64) (net network) {
	_, covered := c.plan(table)
	for place := range c.neurons {
		net.hidden = append(net.hidden, c.neurons[place][uint8(covered>>(8*place))]...)
	}
	net.output = neuron{slices.Repeat([]int64{1}, len(net.hidden)), 1}
	if covered != table {
		net.output = neuron{slices.Repeat([]int64{-1}, len(net.hidden)), 0}
	}
	return net
}

// size counts the neurons of [cover.network], and checks on every pattern at
// once that its hidden neurons fire where they should.
func (c *cover) size(table uint64) (neurons int64, correct bool) {
	hidden, covered := c.plan(table)
	var firing uint64
	for place, rest := 0, covered; place < len(c.firing); place, rest = place+1, rest>>8 {
		firing |= c.firing[place][uint8(rest)]
	}
	return int64(hidden) + 1, firing == covered
}

// ordinary reports whether [design] would end at [cover.network] for a plain
// reason: the table is not symmetric, and one input turns it on for some
// pattern and off for another, which no weight can do.
func (c *cover) ordinary(table uint64) bool {
	for k, off := range c.inputOff {
		if without, with := table&off, table>>(1<<k)&off; without&^with != 0 && with&^without != 0 {
			for i := len(c.layers) - 1; i > 0; i-- {
				if part := table & c.layers[i]; part != 0 && part != c.layers[i] {
					return true
				}
			}
			return false
		}
	}
	return false
}
