// Package perceptron runs Rosenblatt's learning rule.
//
// A point is held as its signed inputs z = y·(1, x), or y·x without a bias.
// Its margin is (w0·z0 + w1·z1) + w2·z2 + …, summed from the left and never
// fused, which is exactly y times the sum that a plain loop computes. A mistake
// adds rate·z to the weights. [Lanes] and [Trainer] give the same bits.
package perceptron

import "math"

//go:generate go run -C ../gen ./perceptron

// Group is the usual number of runs in [Lanes], and of points that a scan tests at once.
const Group = 32

// stepsPerAdvance is about how many products one call of Advance computes.
const stepsPerAdvance = 1 << 22

// Tie is what a sum of exactly zero predicts.
type Tie uint8

// The tie rules. Without a bias only TieMistake is possible.
const (
	TiePositive Tie = iota
	TieNegative
	TieMistake
)

// Visit is the order in which points are visited.
type Visit uint8

// The visit orders.
const (
	Cyclic Visit = iota
	Random
	Misclassified
)

// Config is what the runs of a cell have in common.
type Config struct {
	Points, Dims int
	Bias         bool
	Rate         float64
	Tie          Tie
	Visit        Visit
	MaxEpochs    int64
}

// Width is the number of weights.
func (c *Config) Width() int { return c.Dims + count(c.Bias) }

// Outcome is how far a run has come.
type Outcome struct {
	Epochs, Updates int64
	// Converged is whether the weights make no mistake.
	Converged bool
}

// rule says what a mistake is, and how far it moves the weights.
type rule struct {
	rate float64
	// below is the least margin that is right, for a positive and for a
	// negative label: 0, or the least number above 0.
	below [2]float64
}

func (c *Config) rule() rule {
	r := rule{rate: c.Rate}
	if c.Tie != TiePositive || !c.Bias {
		r.below[0] = math.SmallestNonzeroFloat64
	}
	if c.Tie != TieNegative || !c.Bias {
		r.below[1] = math.SmallestNonzeroFloat64
	}
	return r
}

// mistake takes the label's sign from the first signed input. That is the
// label itself wherever the label matters.
func (r *rule) mistake(margin, first float64) bool {
	return margin < r.below[math.Float64bits(first)>>63]
}

// margin is that of the point whose signed inputs lie stride apart.
func margin(weights, signed []float64, stride int) (sum float64) {
	for k, w := range weights {
		sum += float64(w * signed[k*stride])
	}
	return sum
}

func (r *rule) correct(weights, signed []float64, stride int) {
	for k := range weights {
		weights[k] += float64(r.rate * signed[k*stride])
	}
}

// Score is how a set of weights does on a set of points.
type Score struct {
	Mistakes int
	// Overflow is whether some margin is not a finite number.
	Overflow bool
}

func (s *Score) add(r *rule, margin, first float64) {
	s.Mistakes += count(r.mistake(margin, first))
	if overflowed(margin) {
		s.Overflow = true
	}
}

func overflowed(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }

// Score adds points to a score, given their weighted sums and labels.
func (c *Config) Score(s Score, sums, labels []float64) Score {
	r, whole := c.rule(), len(sums)&^7
	mistakes, overflow := scoreSums(&r, sums[:whole], labels[:whole])
	rest, restOverflow := scoreSumsGo(&r, sums[whole:], labels[whole:])
	return Score{s.Mistakes + mistakes + rest, s.Overflow || overflow || restOverflow}
}

// scoreSumsGo gives the parts of a score. The vector forms take a multiple of 8 points.
func scoreSumsGo(r *rule, sums, labels []float64) (mistakes int, overflow bool) {
	var s Score
	for i, y := range labels[:len(sums)] {
		s.add(r, y*sums[i], y)
	}
	return s.Mistakes, s.Overflow
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
