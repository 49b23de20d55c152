package gradient

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/backprop"
	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

const (
	// divergedAbove is a mean squared error that no stable run reaches.
	divergedAbove = 1e6
	// settledWithin is the relative change in the loss over one epoch below which it has settled.
	settledWithin = 1e-14
	// testPiece is the test points scored at once, and curvePiece the epochs recorded at once.
	testPiece, curvePiece = 256, 1 << 14
)

// worker holds what lasts from span to span.
type worker struct {
	drawer      dataset.Drawer
	net, tester backprop.Net
	slots       [backprop.MostLanes]slot
	weights     []float64
}

// slot follows the run in one of the net's slots.
type slot struct {
	run int
	// shared is whether the slot holds the one set of all the cell's seeds.
	shared   bool
	lastLoss float64
	// These are the epochs of the curve that are still to be written.
	epochs         []int64
	losses, errors []float64
}

// job computes one span. Its runs are numbered from 0.
type job struct {
	*worker
	batch  *experiments.Batch
	span   *experiments.Span
	config backprop.Config

	maxEpochs              int64
	stopSolved, keepsCurve bool
	startKey               rng.Key
	initScale              float64
	// hiddenReach and outputReach bound the first weights of each layer.
	hiddenReach, outputReach float64

	live     uint32
	finished int
}

func run(b *experiments.Batch) error {
	w := b.Scratch[worker]()
	for i := range b.Spans {
		j := &job{worker: w, batch: b, span: &b.Spans[i]}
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
	cell := j.span.Cell
	if err := j.drawer.Use(cell); err != nil {
		return err
	}
	size, err := scaleOf(cell)
	if err != nil {
		return err
	}
	j.config, j.maxEpochs = configOf(cell), int64(cell.Int("max_epochs"))
	j.stopSolved, j.keepsCurve = cell.Text("stop") == "solved", j.span.Recording("curve") > 0
	j.startKey, j.initScale = j.drawer.Key().WithText("gradient/init"), cell.Float("init_scale")
	j.hiddenReach, j.outputReach = firstReach(&j.config, size.power, j.initScale)

	j.net.Configure(j.config, j.span.Count)
	if j.drawer.TestPoints > 0 {
		j.tester.Configure(testerConfig(j.config, j.drawer.TestPoints), 1)
	}
	j.net.Pause, j.tester.Pause = j.pause, j.pause
	for i := range j.slots {
		j.slots[i].shared = false
	}
	return nil
}

func testerConfig(c backprop.Config, testPoints int) backprop.Config {
	c.Points = max(1, min(testPoints, testPiece))
	c.Batch = c.Points
	return c
}

func (j *job) seed(run int) int64 { return j.span.Seed + int64(run) }

// compute keeps every slot busy while runs are left.
func (j *job) compute() error {
	for next := 0; j.finished < j.span.Count; {
		for ; next < j.span.Count && bits.OnesCount32(j.live) < j.net.Slots(); next++ {
			j.start(bits.TrailingZeros32(^j.live), next)
		}
		if err := j.net.Epoch(); err != nil {
			return err
		}
		for live := j.live; live != 0; live &= live - 1 {
			if err := j.review(bits.TrailingZeros32(live)); err != nil {
				return err
			}
		}
	}
	return j.batch.Context.Err()
}

func (j *job) pause() error {
	done := float64(j.span.Row + j.finished)
	for live := j.live; live != 0; live &= live - 1 {
		done += float64(j.net.Epochs(bits.TrailingZeros32(live))) / float64(j.maxEpochs)
	}
	j.batch.Progress(done / float64(j.batch.Rows))
	return j.batch.Context.Err()
}

func (j *job) start(i, run int) {
	s, c := &j.slots[i], &j.config
	j.live |= 1 << i
	*s = slot{run: run, shared: s.shared, lastLoss: math.NaN(), epochs: s.epochs[:0], losses: s.losses[:0], errors: s.errors[:0]}
	var given []float64 // with the data, by `rng: numpy`
	if !s.shared {
		set := j.drawer.Set(j.seed(run))
		j.net.Load(i, set.X, set.Y)
		s.shared, given = set.Shared, set.Start
	}
	j.weights = linear.Resize(j.weights, c.Weights())
	stream, reach := j.startKey.With(j.seed(run)).Stream(), j.hiddenReach
	for k := range j.weights {
		if k == c.Hidden*c.Width() {
			reach = j.outputReach
		}
		if j.weights[k] = reach * (2 * (stream.Float64() - 0.5)); len(given) == len(j.weights) {
			j.weights[k] = j.initScale * given[k]
		}
	}
	j.net.Start(i, j.weights)
}

// review looks at a slot after an epoch, and ends its run if it is time to.
func (j *job) review(i int) error {
	s, epochs, score := &j.slots[i], j.net.Epochs(i), j.net.Score(i)
	if epochs == 0 {
		return nil
	}
	diverged := !(score.Loss <= divergedAbove*float64(j.config.Points))
	stopped := diverged || j.stopSolved && score.Mistakes == 0 || math.Abs(score.Loss-s.lastLoss) <= settledWithin*score.Loss
	s.lastLoss = score.Loss
	if j.keepsCurve && !diverged {
		j.extendCurve(s, epochs, score)
	}
	if !stopped && epochs < j.maxEpochs {
		return nil
	}

	j.live &^= 1 << i
	j.finished++
	j.writeCurve(s)
	b, span := j.batch, j.span
	b.Ints(span, "epochs")[s.run], b.Bools(span, "diverged")[s.run], b.Bools(span, "out_of_budget")[s.run] = epochs, diverged, !stopped
	if diverged {
		return nil
	}
	b.Bools(span, "solved")[s.run], b.Floats(span, "loss")[s.run] = score.Mistakes == 0, score.Loss
	b.Floats(span, "train_error")[s.run] = float64(score.Mistakes) / float64(j.config.Points)
	if span.Recording("weights") > 0 {
		j.writeWeights(i)
	}
	if j.drawer.TestPoints > 0 {
		return j.test(i)
	}
	return nil
}

func (j *job) test(i int) error {
	run, mistakes := j.slots[i].run, 0
	j.weights = j.net.Weights(i, j.weights)
	j.tester.Start(0, j.weights)
	for set := range j.drawer.Test(j.seed(run)) {
		for first := 0; first < len(set.Y); first += testPiece {
			j.tester.Load(0, set.X[first*j.config.Dims:], set.Y[first:])
			if err := j.tester.Evaluate(); err != nil {
				return err
			}
			mistakes += j.tester.Score(0).Mistakes
		}
	}
	j.batch.Floats(j.span, "test_error")[run] = float64(mistakes) / float64(j.drawer.TestPoints)
	return nil
}

func (j *job) extendCurve(s *slot, epoch int64, score backprop.Score) {
	s.epochs, s.losses = append(s.epochs, epoch), append(s.losses, score.Loss)
	s.errors = append(s.errors, float64(score.Mistakes)/float64(j.config.Points))
	if len(s.epochs) == curvePiece {
		j.writeCurve(s)
	}
}

func (j *job) writeCurve(s *slot) {
	if len(s.epochs) > 0 {
		j.batch.Write(j.span, j.seed(s.run), "curve", experiments.Ints(s.epochs), experiments.Floats(s.losses), experiments.Floats(s.errors))
		s.epochs, s.losses, s.errors = s.epochs[:0], s.losses[:0], s.errors[:0]
	}
}

func (j *job) writeWeights(i int) {
	c := &j.config
	j.weights = j.net.Weights(i, j.weights)
	units, inputs := make([]int64, len(j.weights)), make([]int64, len(j.weights))
	width, firstInput := c.Width(), c.Dims+1-c.Width()
	for k := range j.weights {
		if unit := k / width; unit < c.Hidden {
			units[k], inputs[k] = int64(unit+1), int64(firstInput+k%width)
		} else {
			inputs[k] = int64(firstInput + k - c.Hidden*width)
		}
	}
	j.batch.Write(j.span, j.seed(j.slots[i].run), "weights", experiments.Ints(units), experiments.Ints(inputs), experiments.Floats(j.weights))
}
