// Package backprop trains one output unit, with or without a hidden layer, by
// steepest descent on the summed squared error.
//
// The algorithm is written once, as products of matrices whose elements may be
// groups of vector lanes. The lanes hold runs, or for a large run its points or
// its units.
package backprop

import "github.com/neurosweep/neurosweep/kernels/linear"

//go:generate go run -C ../gen ./backprop

// Config is what the runs of a cell have in common.
type Config struct {
	Points, Dims int
	// Bias gives every unit a constant input of 1.
	Bias       bool
	Hidden     int
	Activation Activation
	// Batch is how many consecutive points each step sums over, at most Points.
	Batch          int
	Rate, Momentum float64
}

func (c *Config) bias() int {
	if c.Bias {
		return 1
	}
	return 0
}

// Width is the number of weights of a unit that reads the inputs.
func (c *Config) Width() int { return c.Dims + c.bias() }

// top is the number of weights of the output unit.
func (c *Config) top() int {
	if c.Hidden == 0 {
		return c.Width()
	}
	return c.Hidden + c.bias()
}

// Weights is the number of all weights. They are listed unit by unit, the
// output unit last, each with its bias first.
func (c *Config) Weights() int { return c.Hidden*c.Width() + c.top() }

// Score is how a run's weights do on its points.
type Score struct {
	Loss     float64
	Mistakes int
}

// Net trains one or several runs, each in a slot of its own.
type Net struct {
	// Pause, if set, is called every few milliseconds. Its error ends the work.
	Pause func() error

	config Config
	layout
	hidden, output *unit
	// x is indexed [row][input], and y [row]. Every batch has the same number of rows.
	x, y                    []float64
	weights, velocity, pull []float64 // pull is -½ of the gradient
	// activity and deltas are the hidden layer's, indexed [unit][row of the tile].
	activity, deltas, outputs []float64
	// labels are a tile's, where they must be padded to a group.
	labels []float64
	// constant is the activity of the bias input, then that of any padding.
	constant []float64
	tile     tile
	tally    tally
	epochs   [MostLanes]int64
	work     int
}

// Configure empties the net, and readies it for so many runs of a cell.
func (n *Net) Configure(c Config, runs int) {
	n.config, n.layout, n.tile.rows = c, newLayout(&c, runs), 0
	n.hidden, n.output = &units[c.Activation], &units[c.Activation]
	if c.Activation == ReLU {
		n.output = &units[Linear]
	}
	n.x, n.y = linear.Zeroed(n.x, n.rows*n.inputs*n.inputSize), linear.Zeroed(n.y, n.rows*n.labelSize)
	size, rows := n.layout.weights(), n.tileRows
	n.weights, n.velocity, n.pull = linear.Zeroed(n.weights, size), linear.Zeroed(n.velocity, size), linear.Zeroed(n.pull, size)
	n.activity, n.deltas = linear.Zeroed(n.activity, (n.units+1)*rows*n.lanes), linear.Zeroed(n.deltas, n.units*rows*n.lanes)
	n.outputs = linear.Zeroed(n.outputs, roundUp(rows*n.labelSize, n.step))
	n.labels = linear.Zeroed(n.labels, len(n.outputs))

	n.constant = linear.Zeroed(n.constant, n.lanes)
	for lane := range n.lanes {
		if c.Bias && (lane == 0 || n.across != acrossUnits) {
			n.constant[lane] = 1
		}
	}
}

// Slots is how many runs the net holds.
func (n *Net) Slots() int {
	if n.across == acrossRuns {
		return n.lanes
	}
	return 1
}

// Load gives a slot its points, or fewer: input k of point i is x[i·Dims+k],
// and y[i] is ±1.
func (n *Net) Load(slot int, x, y []float64) {
	c := &n.config
	perRow, inputStep := 1, n.inputSize
	switch n.across {
	case acrossPoints:
		perRow = n.lanes
	case acrossUnits:
		inputStep = 1
	}
	for batch, i := 0, 0; i < c.Points; batch++ {
		for row, end := batch*n.batchRows, min(i+c.Batch, c.Points); i < end; row++ {
			inputs, labels := n.x[row*n.inputs*n.inputSize:], n.y[row*n.labelSize:]
			for lane := slot; lane < slot+perRow && i < end; lane, i = lane+1, i+1 {
				if labels[lane] = 0; i >= len(y) {
					continue
				}
				labels[lane] = y[i]
				for k, input := range x[i*c.Dims:][:c.Dims] {
					inputs[lane+k*inputStep] = input
				}
				if c.Bias {
					inputs[lane+c.Dims*inputStep] = 1
				}
			}
		}
	}
}

// eachWeight gives the place of each of a slot's weights, in the order of
// [Config.Weights]. Inside the net, a unit's bias comes last.
func (n *Net) eachWeight(slot int, visit func(i, at int)) {
	c, i, step := &n.config, 0, 1
	if n.across == acrossRuns {
		step = n.lanes
	}
	unit := func(weights, first, stride int) {
		if c.Bias {
			visit(i, first+(weights-1)*stride)
		}
		for k := range weights - c.bias() {
			visit(i+c.bias()+k, first+k*stride)
		}
		i += weights
	}
	for h := range c.Hidden {
		unit(c.Width(), slot+h*step, n.units*n.weightSize)
	}
	unit(c.top(), slot+n.hiddenWeights(), step)
}

// Start begins a run in a slot, from the given weights.
func (n *Net) Start(slot int, weights []float64) {
	if n.Slots() == 1 { // a run that diverged has left NaN in the padding
		clear(n.weights)
		clear(n.velocity)
		clear(n.pull)
		clear(n.outputs)
	}
	n.eachWeight(slot, func(i, at int) { n.weights[at], n.velocity[at], n.pull[at] = weights[i], 0, 0 })
	if n.epochs[slot] = 0; n.config.Batch == n.config.Points {
		n.epochs[slot] = -1 // the first step is along no gradient
	}
}

// Weights copies a slot's weights into dst, which it grows if need be.
func (n *Net) Weights(slot int, dst []float64) []float64 {
	dst = linear.Resize(dst, n.config.Weights())
	n.eachWeight(slot, func(i, at int) { dst[i] = n.weights[at] })
	return dst
}

// Epochs is how many epochs a slot's weights have been trained for. The first
// call of [Net.Epoch] after a start may leave it at 0.
func (n *Net) Epochs(slot int) int64 { return n.epochs[slot] }

// Score is that of a slot's weights after [Net.Epoch] or [Net.Evaluate].
func (n *Net) Score(slot int) Score {
	if n.across == acrossRuns {
		return Score{n.tally.loss[slot], int(n.tally.mistakes[slot])}
	}
	lanes := max(n.labelSize, laneStep)
	return Score{total(n.tally.loss[:lanes]), int(total(n.tally.mistakes[:lanes]))}
}
