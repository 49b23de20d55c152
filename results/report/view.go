package report

import (
	"fmt"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/figure"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
)

// What a section has room for.
const (
	maxRows     = 200
	maxFailures = 5
)

// view is a section as the page shows it.
type view struct {
	*Section
	Totals   overview.Totals
	Drawings []*Drawing
	Findings []finding
	Table    overview.Table
	Failures []failure
	// Problems are what kept a part of the section from being shown.
	Problems []string
	Commands []command
}

type finding struct {
	Title string
	overview.Table
}

// failure is one error, with a run that shows it.
type failure struct{ Message, Replay string }

func newView(dir string, s *Section) (*view, error) {
	v := &view{Section: s, Totals: s.Totals(), Table: s.Table(maxRows, false), Commands: s.commands(dir)}
	if s.Folder.Stale != nil {
		v.Problems = append(v.Problems, s.Folder.Stale.Error())
	}
	for _, f := range slices.Concat(s.Findings(), s.Detail.Findings) {
		v.Findings = append(v.Findings, finding{f.Title, overview.FindingTable(f, maxRows)})
	}
	for _, picture := range figure.Charts(s.Experiment) {
		v.Drawings = append(v.Drawings, &Drawing{Picture: picture, Prefix: s.Name})
	}
	v.addFigures(s.Detail.Figures, s.Name, fmt.Sprint("seed ", s.Folder.Plan.Seeds.From))
	if err := v.addRecorded(); err != nil {
		return nil, err
	}
	return v, v.addFailures(dir)
}

func (v *view) addFigures(figures []experiments.Figure, prefix, note string) {
	for _, f := range figures {
		v.Drawings = append(v.Drawings, &Drawing{Picture: figure.FromFigure(f, note), Prefix: prefix})
	}
}

// addFailures lists the first few different errors.
func (v *view) addFailures(dir string) error {
	if v.Totals.Failed == 0 {
		return nil
	}
	failures, err := v.Folder.Failures()
	if err != nil {
		return err
	}
	byCell := map[int64]store.Failure{}
	for _, f := range failures {
		byCell[f.Cell.ID] = f
	}
	for i, s := range v.Summaries {
		f, failed := byCell[s.Cell.ID]
		if failed && len(v.Failures) < maxFailures && !slices.ContainsFunc(v.Failures, func(known failure) bool { return known.Message == f.Message }) {
			v.Failures = append(v.Failures, failure{f.Message, ReplayCommand(dir, v.Experiment, i, f.Seed)})
		}
	}
	return nil
}
