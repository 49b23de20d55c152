// Package stats sums up results so that the summary has the same bits in any
// order of work. Sums are exact integers, and quantiles come from a sketch of
// counts, so totals from different workers, files and machines simply add.
package stats

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

// fewValues is how many values a tally keeps as they are. It makes a small cell
// cheap, and its quantiles exact.
const fewValues = 64

// Tally sums up one result of one cell. Its zero value is empty.
type Tally struct {
	n, events int64
	few       []float64
	many      digest // empty while n ≤ fewValues
}

// addNumbers adds finite values.
func (t *Tally) addNumbers(values []float64) {
	t.n += int64(len(values))
	t.keep(values)
}

func (t *Tally) keep(values []float64) {
	if len(t.few)+len(values) <= fewValues {
		t.few = append(t.few, values...)
		return
	}
	t.digest().add(values)
}

// digest moves the values that were kept as they are into the digest.
func (t *Tally) digest() *digest {
	if len(t.few) > 0 {
		t.many.add(t.few)
		t.few = t.few[:0]
	}
	return &t.many
}

func (t *Tally) reset() {
	t.n, t.events, t.few = 0, 0, t.few[:0]
	t.many.reset()
}

func (t *Tally) merge(other *Tally) {
	t.n += other.n
	t.events += other.events
	if !other.many.isEmpty() {
		t.digest().merge(&other.many)
	}
	t.keep(other.few)
}

// Stat gives the estimates for a result of the given type, without theory.
func (t *Tally) Stat(of experiments.Type) experiments.Stat {
	nan := math.NaN()
	s := experiments.Stat{N: t.n, Events: t.events, Mean: nan, Lo: nan, Hi: nan,
		SD: nan, Min: nan, Median: nan, Q90: nan, Max: nan, Theory: nan}
	switch {
	case t.n == 0:
	case of == experiments.Bool:
		s.Mean = float64(t.events) / float64(t.n)
		s.Lo, s.Hi = wilson(t.events, t.n)
	case t.n == 1:
		v := t.few[0] + 0 // −0 becomes 0
		s.Mean, s.Min, s.Median, s.Q90, s.Max = v, v, v, v, v
	default:
		d, ranked := t.ordered()
		s.Min, s.Max = d.min, d.max
		s.Median, s.Q90 = quantile(ranked, t.n, 5), quantile(ranked, t.n, 9)
		s.Mean, s.SD = meanAndSD(d.octaves, t.n)
		half := float64(student(t.n-1) * (s.SD / math.Sqrt(float64(t.n))))
		s.Lo, s.Hi = s.Mean-half, s.Mean+half
	}
	return s
}

// ordered gives the digest of all values, and the value of each rank.
func (t *Tally) ordered() (*digest, func(rank int64) float64) {
	if !t.many.isEmpty() {
		return t.digest(), t.many.ranked
	}
	d := new(digest)
	d.add(t.few)
	slices.Sort(t.few)
	return d, func(rank int64) float64 { return t.few[rank] + 0 }
}

// quantile interpolates between the two nearest ranks, as NumPy and DuckDB do.
func quantile(ranked func(int64) float64, n, tenths int64) float64 {
	last := n - 1
	rank, weight := last/10*tenths+last%10*tenths/10, float64(last%10*tenths%10)/10
	below, above := ranked(rank), ranked(rank+1)
	if below == above {
		return below
	}
	return float64(below*(1-weight)) + float64(above*weight)
}
