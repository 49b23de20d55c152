package backprop

import "github.com/neurosweep/neurosweep/kernels/isa"

// MostLanes is the most values in a group, and so the most runs in a [Net].
const MostLanes = 32

const (
	laneStep = 8 // groups are multiples of this
	// tileBytes is the activity that one tile of points should fit, and
	// fewestRows the tile below which storing the gradient costs too much.
	tileBytes, fewestRows = 24 << 10, 32
	// mostPerTile is the products in a tile of a huge net, which must still pause often.
	mostPerTile = 1 << 27
)

// across is what the lanes of a group hold.
type across uint8

const (
	acrossRuns   across = iota
	acrossPoints        // of one batch
	acrossUnits         // that feed the output unit: hidden units, or else inputs
)

// across depends on the configuration alone, because it sets the order of
// sums. Runs fill the lanes best, but one run alone should not be slow.
func (c *Config) across() across {
	width, top := c.Width(), c.top()
	laneBytes := float64(c.Points*width+3*c.Weights()) * MostLanes * 8
	switch {
	case c.Hidden >= 24 && c.Batch*width >= 256:
		return acrossUnits
	case c.Batch >= 24 && top < 4*c.Batch:
		return acrossPoints
	case laneBytes <= 1<<20 && c.Weights() <= 256, laneBytes <= 64<<20 && c.Weights() <= 64 && c.Batch < laneStep:
		return acrossRuns
	case c.Batch >= max(top, laneStep):
		return acrossPoints
	}
	return acrossUnits
}

// Lanes is the most runs that a [Net] trains at once.
func (c *Config) Lanes() int {
	if c.across() == acrossRuns {
		return MostLanes
	}
	return 1
}

// layout counts in elements, which are groups of lanes in the wide arrays.
type layout struct {
	across across
	// lanes is a multiple of step. That is laneStep, or 1 where plain Go takes few runs in turn.
	lanes, step int
	// inputs is per point, units is the hidden ones, and top what feeds the output unit.
	inputs, units, top int
	// These are the rows of all batches, of each, and of one pass through the kernels.
	rows, batchRows, tileRows int
	// These are the values in an element of each array: 1 or lanes.
	inputSize, weightSize, labelSize int
}

func newLayout(c *Config, runs int) layout {
	l := layout{across: c.across(), step: laneStep, inputs: c.Width(), units: c.Hidden, top: c.top(), batchRows: c.Batch}
	switch l.across {
	case acrossRuns:
		if l.lanes = min(roundUp(runs, laneStep), MostLanes); runs < laneStep/2 && isa.Current() == isa.Portable {
			l.lanes, l.step = 1, 1
		}
		l.inputSize, l.weightSize, l.labelSize = l.lanes, l.lanes, l.lanes
	case acrossPoints:
		l.lanes, l.batchRows = split(c.Batch)
		l.inputSize, l.weightSize, l.labelSize = l.lanes, 1, l.lanes
	case acrossUnits:
		l.lanes, l.top = split(l.top)
		l.inputSize, l.weightSize, l.labelSize = 1, l.lanes, 1
		if c.Hidden > 0 {
			l.units = ceilDiv(c.Hidden, l.lanes)
		} else {
			l.inputs, l.inputSize = l.top, l.lanes
		}
	}
	l.rows = ceilDiv(c.Points, c.Batch) * l.batchRows
	least := fewestRows
	if c.Hidden == 0 && l.across == acrossPoints { // each row holds many points, and the gradient is one unit's
		least /= laneStep
	}
	l.tileRows = max(least, tileBytes/(8*MostLanes*(l.inputs+2*l.units+2)))
	l.tileRows = min(l.tileRows, l.rows, 1+mostPerTile/c.Weights())
	return l
}

// split divides n values into equal groups with little padding.
func split(n int) (lanes, groups int) {
	groups = ceilDiv(n, MostLanes)
	return roundUp(ceilDiv(n, groups), laneStep), groups
}

// hiddenWeights is the values in the hidden layer, indexed [input][unit].
func (l *layout) hiddenWeights() int { return l.inputs * l.units * l.weightSize }

// weights is the values in both layers. The output unit's come last.
func (l *layout) weights() int { return roundUp(l.hiddenWeights()+l.top*l.weightSize, l.step) }

// Bytes bounds the memory of a [Net].
func (c *Config) Bytes() int64 {
	l := newLayout(c, MostLanes)
	return 8 * int64(l.rows*(l.inputs*l.inputSize+l.labelSize)+3*l.weights()+(2*l.units+3)*l.tileRows*l.lanes)
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
