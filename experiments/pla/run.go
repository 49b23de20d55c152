package pla

import (
	"errors"
	"math/bits"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability"
	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/perceptron"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

var errOverflow = errors.New("a weighted sum overflowed; lower learning_rate or rescale the data")

// worker holds what lasts from span to span.
type worker struct {
	// spare draws test points for runs that end after the drawer has moved on.
	drawer, spare dataset.Drawer
	judge         separability.Judge
	lanes         perceptron.Lanes
	trainer       perceptron.Trainer
	// prepared is the cell that the trainer is configured for, and shared
	// whether it holds the one set of all that cell's seeds.
	prepared *experiments.Cell
	shared   bool

	start, sums []float64
	// These are the columns of the weights table.
	inputs []int64
	table  [2]experiments.Column
}

// job computes one span. Its runs are numbered from 0.
type job struct {
	*worker
	batch  *experiments.Batch
	span   *experiments.Span
	config perceptron.Config

	zeroStart, trainAll bool
	// mayOverflow is false where inputs and steps are too small for that.
	mayOverflow       bool
	startKey, pickKey rng.Key
	fewestLanes       int
	// held is the run in each lane.
	held [perceptron.MostLanes]int

	separable, converged, outOfBudget []bool
	epochs, updates                   []int64
	trainError, testError             []float64
}

func run(b *experiments.Batch) error {
	w := b.Scratch[worker]()
	for i := range b.Spans {
		j := job{worker: w, batch: b, span: &b.Spans[i]}
		if err := j.prepare(); err != nil {
			return err
		}
		if err := j.compute(); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) prepare() error {
	b, s, cell := j.batch, j.span, j.span.Cell
	if err := errors.Join(j.drawer.Use(cell), j.spare.Use(cell)); err != nil {
		return err
	}
	j.config = configOf(cell)
	j.zeroStart, j.trainAll = cell.Text("init") == "zero", cell.Bool("train_inseparable")
	j.mayOverflow = cell.Has("data") || j.config.Rate > 1e200
	j.startKey, j.pickKey = j.drawer.Key().WithText("pla/init"), j.drawer.Key().WithText("pla/"+cell.Text("visit"))
	j.start = linear.Resize(j.start, j.config.Width())
	if j.fewestLanes = j.config.FewestLanes(noisy(cell)); j.inLanes() {
		j.lanes.Configure(j.config, j.span.Count)
	}
	j.separable, j.converged, j.outOfBudget = b.Bools(s, "separable"), b.Bools(s, "converged"), b.Bools(s, "out_of_budget")
	j.epochs, j.updates = b.Ints(s, "epochs"), b.Ints(s, "updates")
	j.trainError, j.testError = b.Floats(s, "train_error"), b.Floats(s, "test_error")
	return nil
}

func (j *job) inLanes() bool      { return j.span.Count >= j.fewestLanes }
func (j *job) seed(run int) int64 { return j.span.Seed + int64(run) }

// compute decides each set first, and trains on those that can be learned.
func (j *job) compute() error {
	step, begin := 1, j.beginSet
	if j.drawer.InLanes() {
		step, begin = dataset.Lanes, j.beginBlock
	}
	for run := 0; run < j.span.Count; run += step {
		if err := begin(run); err != nil {
			return err
		}
		if err := j.batch.Context.Err(); err != nil {
			return err
		}
	}
	if j.inLanes() {
		return j.drain()
	}
	return nil
}

func (j *job) beginSet(run int) (err error) {
	set := j.drawer.Set(j.seed(run))
	if j.separable[run], err = j.judge.Set(j.batch.Context, set); err != nil || !j.separable[run] && !j.trainAll {
		return err
	}
	j.drawStart(run, set.Start, 0, 1)
	if j.inLanes() {
		return j.trainInLane(run, set.X, set.Y, 1)
	}
	return j.trainAlone(run, set, perceptron.Outcome{})
}

func (j *job) beginBlock(first int) error {
	block, runs := j.drawer.Block(j.seed(first)), min(dataset.Lanes, j.span.Count-first)
	separable, err := j.judge.Block(j.batch.Context, block, runs)
	wanted := uint16(1<<runs - 1)
	if !j.trainAll {
		wanted &= separable
	}
	for ; wanted != 0 && err == nil; wanted &= wanted - 1 {
		lane := bits.TrailingZeros16(wanted)
		run := first + lane
		j.separable[run] = separable>>lane&1 == 1
		j.drawStart(run, block.Start, lane, dataset.Lanes)
		if j.inLanes() {
			err = j.trainInLane(run, block.X[lane:], block.Y[lane:], dataset.Lanes)
		} else {
			err = j.trainAlone(run, j.drawer.Set(j.seed(run)), perceptron.Outcome{})
		}
	}
	return err
}

// drawStart sets the first weights. With `rng: numpy` they come with the data.
func (j *job) drawStart(run int, given []float64, first, stride int) {
	key := j.startKey.With(j.seed(run))
	for k := range j.start {
		switch {
		case j.zeroStart:
			j.start[k] = 0
		case len(given) > 0:
			j.start[k] = given[first+k*stride]
		default:
			j.start[k] = 0.01 * rng.Unit(uint64(key.With(int64(k))))
		}
	}
}

// trainInLane starts a run, and trains until there is room for the next.
func (j *job) trainInLane(run int, x, y []float64, stride int) (err error) {
	j.held[j.lanes.Start(x, y, stride, j.start)] = run
	for j.lanes.Full() && err == nil {
		err = j.advanceLanes()
	}
	return err
}

func (j *job) advanceLanes() error {
	ended := j.lanes.Advance()
	if ended == 0 {
		oldest := bits.TrailingZeros64(j.lanes.Live())
		return j.pause(j.held[oldest], bits.OnesCount64(j.lanes.Live()), j.lanes.Epochs(oldest))
	}
	for ; ended != 0; ended &= ended - 1 {
		lane := bits.TrailingZeros64(ended)
		outcome, weights := j.lanes.Release(lane)
		var score perceptron.Score
		if j.mayOverflow || !outcome.Converged {
			score = j.lanes.Score(lane)
		}
		if err := j.finish(j.held[lane], outcome, weights, score); err != nil {
			return err
		}
	}
	return nil
}

// drain ends the runs in the lanes, the last few of them one at a time.
func (j *job) drain() (err error) {
	for bits.OnesCount64(j.lanes.Live()) >= j.fewestLanes && err == nil {
		err = j.advanceLanes()
	}
	for j.lanes.Live() != 0 && err == nil {
		lane := bits.TrailingZeros64(j.lanes.Live())
		soFar, weights := j.lanes.Release(lane)
		copy(j.start, weights)
		err = j.trainAlone(j.held[lane], j.drawer.Set(j.seed(j.held[lane])), soFar)
	}
	return err
}

func (j *job) trainAlone(run int, set *dataset.Set, soFar perceptron.Outcome) error {
	if j.prepared != j.span.Cell {
		j.trainer.Configure(j.config)
		j.prepared, j.shared = j.span.Cell, false
	}
	if !j.shared {
		j.trainer.Load(set.X, set.Y)
		j.shared = set.Shared
	}
	j.trainer.Start(j.start, soFar, j.pickKey.With(j.seed(run)))
	for !j.trainer.Advance() {
		soFar, _ = j.trainer.Outcome()
		if err := j.pause(run, 1, soFar.Epochs); err != nil {
			return err
		}
	}
	outcome, weights := j.trainer.Outcome()
	var score perceptron.Score
	if j.mayOverflow || !outcome.Converged {
		score = j.trainer.Score()
	}
	return j.finish(run, outcome, weights, score)
}

// pause reports how far so many runs, from the given one, have come.
func (j *job) pause(run, runs int, epochs int64) error {
	done := float64(j.span.Row+run) + float64(runs)*float64(epochs)/float64(j.config.MaxEpochs)
	j.batch.Progress(min(1, done/float64(j.batch.Rows)))
	return j.batch.Context.Err()
}

// finish stores the results of a trained run. The exact verdict overrules a
// pass that only rounding made clean.
func (j *job) finish(run int, outcome perceptron.Outcome, weights []float64, score perceptron.Score) error {
	if j.separable[run] {
		j.converged[run], j.outOfBudget[run] = outcome.Converged, !outcome.Converged
		j.epochs[run], j.updates[run] = outcome.Epochs, outcome.Updates
	} else {
		score.Mistakes = max(score.Mistakes, 1)
	}
	j.trainError[run] = float64(score.Mistakes) / float64(j.config.Points)

	if j.drawer.TestPoints > 0 {
		test, err := j.test(run, weights)
		if err != nil {
			return err
		}
		j.testError[run] = float64(test.Mistakes) / float64(j.drawer.TestPoints)
		score.Overflow = score.Overflow || test.Overflow
	}
	if score.Overflow {
		j.batch.Fail(j.span.Row+run, errOverflow)
	} else if j.span.Record != nil {
		j.record(run, weights)
	}
	return nil
}

func (j *job) test(run int, weights []float64) (score perceptron.Score, err error) {
	bias := 0.0
	if j.config.Bias {
		bias, weights = weights[0], weights[1:]
	}
	drawer := &j.drawer
	if j.inLanes() {
		drawer = &j.spare
	}
	for set := range drawer.Test(j.seed(run)) {
		j.sums = linear.Resize(j.sums, len(set.Y))
		linear.Margins(j.sums, set.X, weights, bias)
		score = j.config.Score(score, j.sums, set.Y)
		if err = j.batch.Context.Err(); err != nil {
			break
		}
	}
	return score, err
}

func (j *job) record(run int, weights []float64) {
	for len(j.inputs) <= j.config.Dims {
		j.inputs = append(j.inputs, int64(len(j.inputs)))
	}
	inputs := j.inputs[j.config.Dims+1-len(weights):][:len(weights)]
	j.table = [2]experiments.Column{experiments.Ints(inputs), experiments.Floats(weights)}
	j.batch.Write(j.span, j.seed(run), "weights", j.table[:]...)
}
