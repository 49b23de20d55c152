package runner

import (
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// Notes are what a folder remembers of the last `run` of an experiment, beyond
// its cells and seeds.
type Notes struct {
	// File is the experiment file as typed, or empty for a sweep made in Go.
	File string `json:"file,omitempty"`
	// Set holds the --set arguments, and Names all experiments of the file.
	Set   []string `json:"set,omitempty"`
	Names []string `json:"names,omitempty"`
	// DataDir is the absolute folder to which data paths are relative.
	DataDir string    `json:"data_dir,omitempty"`
	Started time.Time `json:"started"`
	// YAML is the experiment's text, and Swept its parameters with several values.
	YAML  string   `json:"yaml,omitempty"`
	Swept []string `json:"swept,omitempty"`

	Until       *spec.Until `json:"until,omitempty"`
	Record      []int64     `json:"record,omitempty"`
	RecordSeeds int64       `json:"record_seeds,omitempty"`
}

func notesFor(sweep *spec.Sweep, e *spec.Experiment) Notes {
	dataDir, _ := filepath.Abs(sweep.Dir)
	return Notes{
		File: sweep.Path, Set: sweep.Set, Names: sweep.Names, DataDir: dataDir, Started: time.Now().UTC(),
		YAML: e.YAML(), Swept: e.Swept, Until: e.Until, Record: e.Record, RecordSeeds: e.RecordSeeds,
	}
}

// NotesOf reads a folder's notes. They are empty if it has none.
func NotesOf(folder *store.Folder) Notes {
	var notes Notes
	if json.Unmarshal(folder.Plan.Extra, &notes) != nil {
		return Notes{}
	}
	// Positions may have moved if a later build added results or tables.
	if notes.Until != nil {
		if notes.Until.Result = folder.Kind.ResultIndex(notes.Until.Of); notes.Until.Result < 0 {
			notes.Until = nil
		}
	}
	notes.Record = notes.Record[:min(len(notes.Record), len(folder.Kind.Tables))]
	return notes
}

func planOf(e *spec.Experiment, notes Notes) (*store.Plan, error) {
	extra, err := json.Marshal(notes)
	return &store.Plan{
		Name: e.Name, Kind: e.Kind, Cells: e.Cells, SummaryOnly: e.SummaryOnly,
		Seeds: seeds.Range{From: e.Seeds.From, To: e.Seeds.End()}, Extra: extra,
	}, err
}

// Overview summarises the cells that the folder's last `run` asked for, and
// marks those that have runs to come.
func Overview(folder *store.Folder) (*overview.Experiment, error) {
	plan, notes := folder.Plan, NotesOf(folder)
	summaries, err := folder.Summaries(plan.Cells)
	if err != nil {
		return nil, err
	}
	rule := newStopRule(notes.Until, folder.Kind, plan.Seeds)
	unfinished := make([]bool, len(summaries))
	for i, cell := range plan.Cells {
		stored := folder.Stored(cell.ID)
		unfinished[i] = countWithin(stored, plan.Seeds) < plan.Seeds.Len() &&
			(rule == nil || !rule.stopped(stored, summaries[i].Stats[rule.Result]))
	}
	return &overview.Experiment{
		Name: folder.Name, Kind: folder.Kind, Summaries: summaries, Unfinished: unfinished, Swept: notes.Swept,
	}, nil
}

func countWithin(set seeds.Set, within seeds.Range) (count int64) {
	for _, r := range set {
		count += max(min(r.To, within.To)-max(r.From, within.From), 0)
	}
	return count
}

// Describe names a cell by what differs from its kind's defaults.
func Describe(cell *experiments.Cell) string {
	if changed := overview.Changed(overview.Settings(cell)); changed != "" {
		return cell.Kind.Name + " with " + changed
	}
	return cell.Kind.Name
}
