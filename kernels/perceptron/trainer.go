package perceptron

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// Random picks are drawn in chunks of a quarter of those made so far, within
// these bounds, so that little is wasted after the last update.
const (
	fewestPicks = 2 * rng.Lanes
	mostPicks   = 1024
)

// Trainer trains one run at a time, in any order and at any size. Call
// Configure, Load and Start, then Advance until it reports the end.
type Trainer struct {
	config              Config
	rule                rule
	points, dims, width int
	// weights and rates are padded with zeros to whole vectors.
	weights, rates []float64

	// columns holds narrow points that are visited in turn, and rows all others.
	columns, rows []float64
	// screen is the rows as int16, stride apart, and packed the weights.
	screen, packed []int16
	stride         int
	// rowPairs and weightPairs take their place in plain Go.
	rowPairs, weightPairs []int64
	// doubt bounds the error of a screened margin, and orderError·2·Σ|w·z| what
	// the order of a sum changes.
	doubt      int32
	orderError float64
	// growth is the most that an update lengthens the weights.
	growth float64
	// tail holds the last points while they are loaded.
	tail []float64
	// inTurn picks every point once.
	inTurn []uint64

	epochs, updates int64
	converged       bool
	// crowded is whether mistakes have been frequent, which decides how to scan.
	crowded bool
	// picked counts the random picks, and lastUpdate those up to the last mistake.
	picked, lastUpdate int64
	// stillWrong is whether the weights are known to make a mistake.
	stillWrong bool
	source     rng.Bank
	picks      []uint64
}

// TrainerBytes is the memory that a [Trainer] needs.
func (c *Config) TrainerBytes() int64 {
	return int64(c.Points+Group) * int64(8*c.Width()+6*screenStride(c.Width())+8)
}

// Configure readies the trainer for runs of another cell.
func (t *Trainer) Configure(c Config) {
	t.config, t.rule, t.points, t.dims, t.width = c, c.rule(), c.Points, c.Dims, c.Width()
	padded := roundUp(t.width, slack)
	t.weights, t.rates = linear.Zeroed(t.weights, padded), linear.Zeroed(t.rates, padded)
	for k := range t.width {
		t.rates[k] = c.Rate
	}
	if t.scans() {
		t.configureColumns()
	} else {
		t.configureRows()
	}
}

func (t *Trainer) scans() bool { return t.config.Visit == Cyclic && t.width <= maxNarrow }

// Load takes a data set: input k of point i is x[i·Dims+k], and y[i] is ±1.
func (t *Trainer) Load(x, y []float64) {
	x, y = x[:t.points*t.dims], y[:t.points]
	if t.scans() {
		t.loadColumns(x, y)
	} else {
		t.loadRows(x, y)
	}
}

// Start begins a run whose random picks the key names. A cyclic run may
// continue from where [Lanes] left it.
func (t *Trainer) Start(weights []float64, from Outcome, picks rng.Key) {
	clear(t.weights)
	copy(t.weights, weights[:t.width])
	t.epochs, t.updates, t.converged = from.Epochs, from.Updates, false
	if t.config.Visit != Cyclic {
		t.picked, t.lastUpdate, t.stillWrong = 0, 0, false
		t.source.Seed(picks, 0)
	}
}

// Advance trains for a few milliseconds, or one pass if that takes longer,
// and reports whether the run has ended. One whose weights overflow ends with
// no meaningful outcome, which its score shows.
func (t *Trainer) Advance() (ended bool) {
	if t.config.Visit == Cyclic {
		ended = t.advanceInTurn()
	} else {
		ended = t.advanceAtRandom()
	}
	return ended || slices.ContainsFunc(t.weights, overflowed)
}

func (t *Trainer) advanceInTurn() (ended bool) {
	epochs := min(t.config.MaxEpochs-t.epochs, 32+t.epochs, int64(1+stepsPerAdvance/(t.points*t.width)))
	left := epochs
	if t.scans() {
		t.crowded = t.updates > t.epochs*int64(t.points/crowdedGap)
		left = scanColumns(t, epochs)
	} else {
		for left > 0 && visitRows(t, t.inTurn, math.MaxInt64) > 0 {
			left--
		}
	}
	t.converged = left > 0
	t.epochs += epochs - left + int64(count(t.converged))
	return t.converged || t.epochs == t.config.MaxEpochs
}

// advanceAtRandom serves both random orders. Picking among all points until
// one is wrong picks evenly among the wrong ones, so the two differ only in
// what they count as a pick. Picks after the last mistake change nothing, so
// it does not matter when the weights are found to be right.
func (t *Trainer) advanceAtRandom() (ended bool) {
	points := int64(t.points)
	pickLimit, updateLimit := min(t.config.MaxEpochs, 1<<62/points)*points, int64(math.MaxInt64)
	if t.config.Visit == Misclassified {
		pickLimit, updateLimit = updateLimit, pickLimit
	}
	for pause := t.picked + int64(1+stepsPerAdvance/(t.width+rng.Lanes)); t.picked < pause && !ended; {
		picks := t.picks[:min(fewestPicks+t.picked/4&^(rng.Lanes-1), mostPicks, pickLimit-t.picked)]
		t.source.Words(picks)
		if last := visitRows(t, picks, updateLimit); last > 0 {
			t.lastUpdate, t.stillWrong = t.picked+int64(last), false
		}
		t.picked += int64(len(picks))
		ended = t.picked == pickLimit || t.updates == updateLimit
		if ended || !t.stillWrong && t.picked-t.lastUpdate >= points {
			t.stillWrong = visitRows(t, t.inTurn, t.updates) < 0
			t.converged = !t.stillWrong
			ended = ended || t.converged
		}
	}
	counted := t.picked
	if t.config.Visit == Misclassified {
		counted = t.updates
	} else if t.converged {
		counted = t.lastUpdate
	}
	t.epochs = (counted + points - 1) / points
	return ended
}

// Outcome is how far the run has come. The weights are the trainer's own.
func (t *Trainer) Outcome() (Outcome, []float64) {
	return Outcome{t.epochs, t.updates, t.converged}, t.weights[:t.width]
}

// Score tests the weights on the points.
func (t *Trainer) Score() (s Score) {
	for i := range t.points {
		signed, stride := t.point(i)
		s.add(&t.rule, margin(t.weights[:t.width], signed, stride), signed[0])
	}
	return s
}

// point is where a point's signed inputs start, and how far apart they lie.
func (t *Trainer) point(i int) (signed []float64, stride int) {
	if t.scans() {
		return t.columns[i/Group*Group*t.width+i%Group:], Group
	}
	return t.rows[i*t.width:], 1
}
