// Package overview works out what there is to say about a sweep: which
// parameters vary, which cells form curves, and how many digits an estimate
// deserves. The terminal, the figures and the report all draw on it.
package overview

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
)

// Experiment is the summaries of one experiment. It is used by pointer, and
// does not change once in use.
type Experiment struct {
	Name string
	Kind *experiments.Kind
	// Summaries follow the file's order. A cell with no runs needs no Stats.
	Summaries []experiments.Summary
	// Unfinished tells, for each summary, whether runs are still to come. It
	// may be nil if none are.
	Unfinished []bool
	// Swept names the parameters to which the file gives several values, as
	// opposed to those that only follow. If it is nil, the values decide.
	Swept []string

	factorsOnce, repeatedOnce sync.Once
	repeated                  bool
	factors                   []*Factor
}

// IsUnfinished reports whether cell i has runs still to come.
func (e *Experiment) IsUnfinished(i int) bool {
	return e.Summaries[i].Runs == 0 || e.Unfinished != nil && e.Unfinished[i]
}

// Stat is one result of cell i. Without values, its estimates are NaN.
func (e *Experiment) Stat(i, result int) experiments.Stat {
	stats := e.Summaries[i].Stats
	if stats == nil {
		nan := math.NaN()
		return experiments.Stat{Mean: nan, Lo: nan, Hi: nan, SD: nan, Min: nan, Median: nan, Q90: nan, Max: nan, Theory: nan}
	}
	s := stats[result]
	if se := e.StandardError(result); se >= 0 && stats[se].Mean > 0 {
		s.Lo, s.Hi = s.Mean-1.96*stats[se].Mean, s.Mean+1.96*stats[se].Mean
	}
	return s
}

// StandardError is the result that gives this one an interval of 1.96 times
// itself, or -1. It stands in only where no cell has a second run.
func (e *Experiment) StandardError(result int) int {
	name := e.Kind.Results[result].StandardError
	if name == "" {
		return -1
	}
	e.repeatedOnce.Do(func() {
		e.repeated = slices.ContainsFunc(e.Summaries, func(s experiments.Summary) bool { return s.Runs > 1 })
	})
	if e.repeated {
		return -1
	}
	return e.Kind.ResultIndex(name)
}

// IsLowerBound reports whether some run of cell i was cut short, so that the
// result's true mean is higher.
func (e *Experiment) IsLowerBound(i, result int) bool {
	cause := e.Kind.ResultIndex(e.Kind.Results[result].LowerBoundIf)
	return cause >= 0 && e.Stat(i, cause).Events > 0 && e.Stat(i, result).N > 0
}

// HasValues reports whether the result is summarised, and not null everywhere.
func (e *Experiment) HasValues(result int) bool {
	if t := e.Kind.Results[result].Type; t == experiments.Text || t == experiments.IntList {
		return false
	}
	for i := range e.Summaries {
		if e.Stat(i, result).N > 0 {
			return true
		}
	}
	return false
}

// Totals counts over all cells.
type Totals struct {
	Runs, Failed                        int64
	Cells, UnfinishedCells, FailedCells int
}

// Totals adds up the cells.
func (e *Experiment) Totals() Totals {
	totals := Totals{Cells: len(e.Summaries)}
	for i, s := range e.Summaries {
		totals.Runs += s.Runs
		totals.Failed += s.Failed
		if e.IsUnfinished(i) {
			totals.UnfinishedCells++
		}
		if s.Failed > 0 {
			totals.FailedCells++
		}
	}
	return totals
}

// Size says how large the experiment is: "19 cells, 1,900,000 runs".
func (t Totals) Size() string { return Count(t.Cells, "cell") + ", " + Count(t.Runs, "run") }

// Warnings says what is unfinished and what failed.
func (t Totals) Warnings() []string {
	var warnings []string
	if t.UnfinishedCells > 0 {
		warnings = append(warnings, Count(t.UnfinishedCells, "cell")+" unfinished")
	}
	if t.Failed > 0 {
		warnings = append(warnings, fmt.Sprintf("%s failed in %s", Count(t.Failed, "run"), Count(t.FailedCells, "cell")))
	}
	return warnings
}

// Findings are the kind's conclusions from the cells that have results. A
// fault in drawing them costs only the findings.
func (e *Experiment) Findings() (findings []experiments.Finding) {
	defer func() {
		if cause := recover(); cause != nil {
			findings = []experiments.Finding{{Title: fmt.Sprintf("%s could not draw its conclusions: %v", e.Kind.Name, cause)}}
		}
	}()
	if e.Kind.Findings == nil {
		return nil
	}
	started := make([]experiments.Summary, 0, len(e.Summaries))
	for _, s := range e.Summaries {
		if s.Runs > s.Failed {
			started = append(started, s)
		}
	}
	if len(started) == 0 {
		return nil
	}
	return e.Kind.Findings(started)
}

// Subset is the experiment with only the given cells.
func (e *Experiment) Subset(cells []int) *Experiment {
	if len(cells) == len(e.Summaries) {
		return e
	}
	subset := &Experiment{Name: e.Name, Kind: e.Kind, Swept: e.Swept}
	for _, i := range cells {
		subset.Summaries = append(subset.Summaries, e.Summaries[i])
		subset.Unfinished = append(subset.Unfinished, e.IsUnfinished(i))
	}
	return subset
}
