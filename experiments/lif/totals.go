package lif

import "math"

// activity is what one neuron did. What does not exist is NaN.
type activity struct {
	spikes int64
	first  float64
	// These leave out the warm-up.
	count, interval, cv float64
}

// reset makes it that of a silent neuron. Filling it in place is several times
// quicker than returning one.
func (a *activity) reset() {
	a.spikes, a.count, a.first, a.interval, a.cv = 0, 0, math.NaN(), math.NaN(), math.NaN()
}

// totals adds up the activity of neurons.
type totals struct {
	spikes int64
	first  float64
	// Counts are summed as differences from the first neuron's, so that their
	// variance keeps its digits.
	n, origin, sum, squares float64
	interval, cv            average
}

func (t *totals) add(a *activity) {
	t.addSpikes(a.spikes, a.first)
	if t.n == 0 {
		t.origin = a.count
	}
	d := a.count - t.origin
	t.n, t.sum, t.squares = t.n+1, t.sum+d, math.FMA(d, d, t.squares)
	t.interval.add(a.interval)
	t.cv.add(a.cv)
}

// addSpikes stops counting just past maxCount.
func (t *totals) addSpikes(spikes int64, first float64) {
	if spikes > 0 && (t.spikes == 0 || first < t.first) {
		t.first = first
	}
	t.spikes = min(t.spikes+spikes, maxCount+1)
}

func (t *totals) merge(other *totals) {
	t.addSpikes(other.spikes, other.first)
	d := other.origin - t.origin
	moved := math.FMA(other.n, d, other.sum)
	t.n, t.sum, t.squares = t.n+other.n, t.sum+moved, t.squares+math.FMA(d, other.sum+moved, other.squares)
	t.interval.merge(other.interval)
	t.cv.merge(other.cv)
}

// counts is the mean and the sample variance of the neurons' counts.
func (t *totals) counts() (mean, variance float64) {
	if t.n < 2 {
		return t.origin, math.NaN()
	}
	return math.FMA(t.origin, t.n, t.sum) / t.n, max(t.squares-t.sum*t.sum/t.n, 0) / (t.n - 1)
}

// average is the mean of the values that exist.
type average struct{ n, sum float64 }

func (a *average) add(x float64) {
	if !math.IsNaN(x) {
		a.n, a.sum = a.n+1, a.sum+x
	}
}

func (a *average) merge(other average) { a.n, a.sum = a.n+other.n, a.sum+other.sum }

func (a average) value() float64 { return a.sum / a.n }
