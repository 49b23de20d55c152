package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/figure"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
)

const (
	// MaxDrawnRows is how many of a recorded table's first rows are drawn.
	MaxDrawnRows = 400_000
	// maxDrawnRuns is how many cells have a recorded run drawn.
	maxDrawnRuns = 4
)

// addRecorded draws the first recorded run of a few cells across the sweep.
func (v *view) addRecorded() error {
	if v.Kind.Pictures == nil {
		return nil
	}
	stored := v.Folder.Tables()
	if !slices.ContainsFunc(v.Kind.Tables, func(t experiments.Table) bool { return slices.Contains(stored, t.Name) }) {
		return nil
	}
	cells := slices.DeleteFunc(v.Cells(), func(i int) bool { return len(v.recordedSeeds(i)) == 0 })
	for _, i := range overview.Spread(cells, maxDrawnRuns) {
		run, cut, err := v.readRun(v.Summaries[i].Cell, v.recordedSeeds(i)[0].From)
		if err != nil {
			return err
		}
		figures, err := Pictures(run)
		if err != nil {
			v.Problems = append(v.Problems, err.Error())
			break
		}
		where := overview.Describe(i, v.Leaders())
		note := RunNote(where, run.Seed, cut)
		if len(cells) > maxDrawnRuns {
			note += fmt.Sprintf("; %d of %s are drawn, and replay draws any other", maxDrawnRuns, overview.Count(len(cells), "recorded cell"))
		}
		v.addFigures(figures, figure.FileStem(v.Name, where), note)
	}
	return nil
}

// Pictures asks the kind to draw a run. A fault in that costs only the pictures.
func Pictures(run experiments.Recorded) (figures []experiments.Figure, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s could not draw seed %d: %v", run.Cell.Kind.Name, run.Seed, cause)
		}
	}()
	if run.Cell.Kind.Pictures == nil {
		return nil, nil
	}
	return run.Cell.Kind.Pictures(run), nil
}

// RunNote says which run a picture shows, and which tables were cut short.
func RunNote(where string, seed int64, cut []string) string {
	note := strings.TrimPrefix(fmt.Sprintf("%s, seed %d", where, seed), ", ")
	if len(cut) > 0 {
		note += "; drawn from only the first rows of " + strings.Join(cut, " and ")
	}
	return note
}

// recordedSeeds are the planned seeds of cell i that have some table.
func (v *view) recordedSeeds(i int) seeds.Set {
	var recorded seeds.Set
	for t := range v.Kind.Tables {
		recorded = recorded.Union(v.Folder.Recorded(t, v.Summaries[i].Cell.ID, 1))
	}
	return recorded.Intersect(seeds.Set{v.Folder.Plan.Seeds})
}

// readRun also names the tables that have more rows than it read.
func (v *view) readRun(cell *experiments.Cell, seed int64) (run experiments.Recorded, cut []string, err error) {
	run = experiments.Recorded{Cell: cell, Seed: seed, Tables: map[string][]experiments.Column{}}
	for t, table := range v.Kind.Tables {
		if !v.Folder.Recorded(t, cell.ID, 1).Contains(seed) {
			continue
		}
		columns := make([]experiments.Column, len(table.Columns))
		for c := range columns {
			columns[c].Type = table.Columns[c].Type
		}
		run.Tables[table.Name] = columns
		query := store.Query{
			Table: table.Name, Seeds: seeds.Set{{From: seed, To: seed + 1}},
			Cells: func(c *experiments.Cell) bool { return c.ID == cell.ID },
		}
		err := v.Folder.Scan(query, func(chunk *columnar.Chunk) error {
			room := MaxDrawnRows - columns[0].Len()
			for c := range columns {
				columns[c].Append(chunk.Columns[c].Slice(0, min(room, chunk.Rows)))
			}
			if chunk.Rows > room {
				cut = append(cut, table.Name)
				return store.Stop
			}
			return nil
		})
		if err != nil {
			return run, nil, err
		}
	}
	return run, cut, nil
}
