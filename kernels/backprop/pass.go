package backprop

// workPerPause is about how many products are computed between calls of Pause.
const workPerPause = 1 << 22

// Epoch trains every slot on each of its points once, and scores the result.
func (n *Net) Epoch() error {
	for slot := range n.Slots() {
		n.epochs[slot]++
	}
	if n.config.Batch == n.config.Points { // one pass scores this step and finds the next
		n.descend()
		n.tally = tally{}
		return n.pass(0, n.rows, true)
	}
	for first := 0; first < n.rows; first += n.batchRows {
		if err := n.pass(first, first+n.batchRows, true); err != nil {
			return err
		}
		n.descend()
	}
	return n.Evaluate()
}

// Evaluate scores every slot's weights.
func (n *Net) Evaluate() error {
	n.tally = tally{}
	return n.pass(0, n.rows, false)
}

func (n *Net) descend() { descend(n.weights, n.velocity, n.pull, 2*n.config.Rate, n.config.Momentum) }

// pass tallies some rows, and may find their gradient, a tile at a time.
func (n *Net) pass(from, to int, learn bool) error {
	t := &n.tile
	for first := from; first < to; first += n.tileRows {
		if rows := min(n.tileRows, to-first); rows != t.rows {
			n.planTile(rows)
		}
		n.point(n.x[first*n.inputs*n.inputSize:])
		labels := n.y[first*n.labelSize:][:t.rows*n.labelSize]
		if len(labels) < len(t.outputs) {
			copy(n.labels, labels)
			labels = n.labels
		}
		n.forward(labels)
		if learn {
			n.backward(first > from)
		}
		if n.work += t.rows * n.lanes * (n.inputs*n.units + n.top + 16*n.units + 64); n.work >= workPerPause && n.Pause != nil {
			n.work = 0
			if err := n.Pause(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *Net) forward(labels []float64) {
	t := &n.tile
	if n.units > 0 {
		contract(&t.hiddenSums)
		n.hidden.activate(t.activity)
		if n.across == acrossUnits {
			n.setConstantLanes()
		}
	}
	contract(&t.outputSums)
	n.output.activate(t.outputs)
	compare(t.outputs, labels, n.output, &n.tally, max(n.labelSize, n.step))
}

func (n *Net) backward(adds bool) {
	t := &n.tile
	t.outputPull.adds, t.hiddenPull.adds = adds, adds
	contract(&t.outputPull)
	if n.units > 0 {
		contract(&t.hiddenErrors)
		scaleBySlope(n.deltas[:len(t.activity)], t.activity, n.hidden)
		contract(&t.hiddenPull)
	}
}

// setConstantLanes overwrites the lanes that follow the last hidden unit.
func (n *Net) setConstantLanes() {
	group, lane := n.config.Hidden/n.lanes, n.config.Hidden%n.lanes
	if group == n.top {
		return
	}
	for row := range n.tile.rows {
		copy(n.activity[(group*n.tile.rows+row)*n.lanes:][lane:n.lanes], n.constant)
	}
}

// tile is the products for so many rows of points.
type tile struct {
	rows                                 int
	hiddenSums, outputSums               contraction
	outputPull, hiddenErrors, hiddenPull contraction
	activity, outputs                    []float64
}

func (n *Net) planTile(rows int) {
	t, lanes, size := &n.tile, n.lanes, n.weightSize
	t.rows, t.activity, t.outputs = rows, n.activity[:n.units*rows*lanes], n.outputs[:roundUp(rows*n.labelSize, n.step)]
	if padding := rows * n.labelSize; padding < len(t.outputs) {
		clear(t.outputs[padding:])
		clear(n.labels[padding:])
	}
	for row := range rows {
		copy(n.activity[(n.units*rows+row)*lanes:], n.constant)
	}

	x := matrix{n.x, n.inputs * n.inputSize, n.inputSize, n.inputSize == lanes}
	hiddenLayer := func(data []float64) matrix { return matrix{data, n.units * size, size, size == lanes} }
	outputUnit := func(data []float64) matrix { return matrix{data[n.hiddenWeights():], size, 0, size == lanes} }
	perUnit := func(data []float64) matrix { return matrix{data, lanes, rows * lanes, true} }
	outputs, top := matrix{n.outputs, n.labelSize, 0, n.labelSize == lanes}, x
	if n.units > 0 {
		top = perUnit(n.activity)
		t.hiddenSums = plan(top, x, hiddenLayer(n.weights), rows, n.units, n.inputs, lanes)
		t.hiddenErrors = plan(perUnit(n.deltas).transposed(), outputUnit(n.weights), outputs.transposed(), n.units, rows, 1, lanes)
		t.hiddenPull = plan(hiddenLayer(n.pull), x.transposed(), perUnit(n.deltas), n.inputs, n.units, rows, lanes)
	}
	t.outputSums = plan(outputs.transposed(), outputUnit(n.weights).transposed(), top.transposed(), 1, rows, n.top, lanes)
	t.outputPull = plan(outputUnit(n.pull).transposed(), outputs.transposed(), top, 1, n.top, rows, lanes)
}

// point aims the products that read the inputs at a tile of them.
func (n *Net) point(x []float64) {
	switch t := &n.tile; {
	case n.units == 0:
		t.outputSums.b, t.outputPull.b = x, x
	case n.across == acrossPoints: // the weights are narrow, so they are factor a
		t.hiddenSums.b, t.hiddenPull.a = x, x
	default:
		t.hiddenSums.a, t.hiddenPull.a = x, x
	}
}
