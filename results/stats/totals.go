package stats

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/neurosweep/neurosweep/experiments"
)

// Totals is what some runs of one cell add up to.
type Totals struct {
	// Runs counts the failed runs too.
	Runs, Failed int64
	// FailedSeed is the lowest seed that failed, and Failure its message.
	FailedSeed int64
	Failure    string
	// Tallies follow the order of the kind's results.
	Tallies []Tally
}

// Reset empties the totals, reusing their memory.
func (t *Totals) Reset(results int) {
	*t = Totals{Tallies: slices.Grow(t.Tallies[:0], results)[:results]}
	for i := range t.Tallies {
		t.Tallies[i].reset()
	}
}

// AddFailures counts failed runs, given the lowest seed among them.
func (t *Totals) AddFailures(count, seed int64, message string) {
	if count > 0 && (t.Failed == 0 || seed < t.FailedSeed) {
		t.FailedSeed, t.Failure = seed, message
	}
	t.Failed += count
}

func (t *Totals) merge(other *Totals) {
	t.Runs += other.Runs
	t.AddFailures(other.Failed, other.FailedSeed, other.Failure)
	for i := range other.Tallies {
		t.Tallies[i].merge(&other.Tallies[i])
	}
}

// Summarize fills stats, one for each result, and returns the cell's summary.
func (t *Totals) Summarize(cell *experiments.Cell, stats []experiments.Stat) experiments.Summary {
	for i := range stats {
		result := &cell.Kind.Results[i]
		stats[i] = t.Tallies[i].Stat(result.Type)
		if result.Theory != nil {
			stats[i].Theory = result.Theory(cell)
		}
	}
	return experiments.Summary{Cell: cell, Runs: t.Runs, Failed: t.Failed, Stats: stats}
}

// Counter adds columns to tallies. It holds a buffer, so each goroutine needs its own.
type Counter struct{ numbers []float64 }

// Add tallies the rows from ≤ i < to of a column. A Bool column is null where
// missing, if not nil, is true, and must be false there. Lists and text are not tallied.
func (c *Counter) Add(t *Tally, column *experiments.Column, missing []bool, from, to int) {
	c.numbers = slices.Grow(c.numbers[:0], to-from)
	switch column.Type {
	case experiments.Bool:
		t.n += int64(to - from)
		t.events += countTrue(column.Bools[from:to])
		if missing != nil {
			t.n -= countTrue(missing[from:to])
		}
	case experiments.Int:
		t.addNumbers(presentInts(c.numbers, column.Ints[from:to]))
	case experiments.Float:
		t.addNumbers(presentFloats(c.numbers, column.Floats[from:to]))
	}
}

func countTrue(values []bool) int64 {
	asBytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	return int64(bytes.Count(asBytes, []byte{1}))
}

// The next two store every value and advance only past those that are not
// null, because a branch on nulls would be mispredicted.

func presentInts(dst []float64, values []int64) []float64 {
	dst, n := dst[:len(values)], 0
	for _, v := range values {
		dst[n] = float64(v)
		n += oneIf(v != experiments.NullInt)
	}
	return dst[:n]
}

func presentFloats(dst, values []float64) []float64 {
	dst, n := dst[:len(values)], 0
	for _, v := range values {
		dst[n] = v
		n += oneIf(v >= -math.MaxFloat64)
	}
	return dst[:n]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
