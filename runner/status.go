package runner

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
)

// State is what has become of a process that worked on an experiment.
type State string

// The states of a shard.
const (
	Running State = "running"
	Done    State = "done"
	Stopped State = "stopped"
	Died    State = "died"
)

// Status is how far an experiment has come, over all its shards.
type Status struct {
	Name, Kind string
	overview.Totals
	// Saved counts the stored runs that the last `run` asked for, and Left the
	// rest. With Until, a cell may stop before it has had them all.
	Saved, Left int64
	Until       bool
	// Processes holds the last process of each shard of the latest split.
	Processes []Process
}

// Process is one `run`, as it last reported.
type Process struct {
	store.Holder
	State    State
	Progress Progress
}

// StatusOf reads the status of a live or stopped experiment.
func StatusOf(out, name string, kinds []*experiments.Kind) (*Status, error) {
	// Holders first: the runs of one that has ended are then certain to be seen.
	holders, err := store.Holders(out, name)
	if err != nil {
		return nil, err
	}
	folder, err := store.Read(out, name, kinds)
	if err != nil {
		return nil, err
	}
	summaries, err := Overview(folder)
	if err != nil {
		return nil, err
	}
	s := &Status{Name: name, Kind: folder.Kind.Name, Totals: summaries.Totals(), Until: NotesOf(folder).Until != nil}
	for i, cell := range folder.Plan.Cells {
		saved := countWithin(folder.Stored(cell.ID), folder.Plan.Seeds)
		s.Saved += saved
		if summaries.IsUnfinished(i) {
			s.Left += folder.Plan.Seeds.Len() - saved
		}
	}
	if len(holders) == 0 {
		return s, nil
	}
	latest := slices.MaxFunc(holders, func(a, b store.Holder) int { return a.Started.Compare(b.Started) })
	for _, holder := range holders {
		if holder.Shard.Count == latest.Shard.Count {
			s.Processes = append(s.Processes, processOf(holder))
		}
	}
	slices.SortFunc(s.Processes, func(a, b Process) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	return s, nil
}

func processOf(holder store.Holder) Process {
	p := Process{Holder: holder, State: Stopped}
	_ = json.Unmarshal(holder.Note, &p.Progress) // one that has only just started has no note
	switch {
	case holder.State == store.Live:
		p.State = Running
	case holder.State == store.Died:
		p.State = Died
	case p.Progress.Share == 1 && p.Progress.Left == 0:
		p.State = Done
	}
	return p
}
