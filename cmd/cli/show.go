package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
)

func (a *app) showCommand() *cobra.Command {
	var flags selection
	var limit int
	var all bool
	command := &cobra.Command{
		Use:     "show NAME",
		GroupID: groupResults,
		Short:   "Print a table of an experiment",
		Long: `Print an experiment's summary, its runs or a recorded table, with only the
parameters that vary. It shows the cells of the experiment file as last run.
Cells that have left the file appear with --all, or if --where finds no other.`,
		Example: `  neurosweep show pla-vs-n
  neurosweep show pla-vs-n --table runs --where points=10 --limit 20
  neurosweep show noisy --table spikes --where noise=2mV --limit 0 | less`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if limit < 0 {
				return badInput(fmt.Errorf("--limit must be a number of rows, or 0 for all, not %d", limit))
			}
			if limit == 0 {
				limit = math.MaxInt
			}
			picked, err := flags.open(a, args[0])
			if err != nil {
				return err
			}
			if !all {
				picked.preferPlanned()
			}
			if picked.query.Table == store.SummaryTable || picked.query.Table == "" {
				return picked.showSummary(terminal.New(a.stdout), limit)
			}
			return picked.showRows(terminal.New(a.stdout), limit)
		},
	}
	flags.addFlags(command)
	flags.addTableFlag(a, command, store.SummaryTable, "`TABLE`: summary, runs or a recorded one")
	command.Flags().Var(whole(&limit, 200), "limit", "print at most `N` rows; 0 prints all")
	command.Flags().BoolVar(&all, "all", false, "include stored cells that the experiment file no longer has")
	return command
}

// preferPlanned narrows the cells to those of the current file, in its order,
// unless that leaves none.
func (s *selected) preferPlanned() {
	picked := idsOf(s.cells)
	planned := slices.DeleteFunc(slices.Clone(s.Plan.Cells), func(c *experiments.Cell) bool { return !picked[c.ID] })
	if len(planned) > 0 {
		picked = idsOf(planned)
		s.cells, s.query.Cells = planned, func(c *experiments.Cell) bool { return picked[c.ID] }
	}
}

func (s *selected) showSummary(screen *terminal.Screen, limit int) error {
	planned, err := runner.Overview(s.Folder)
	if err != nil {
		return err
	}
	unfinished := map[int64]bool{}
	for i, summary := range planned.Summaries {
		unfinished[summary.Cell.ID] = planned.IsUnfinished(i)
	}
	e := &overview.Experiment{Name: s.Name, Kind: s.Kind, Swept: planned.Swept}
	if e.Summaries, err = s.Summaries(s.cells); err != nil {
		return err
	}
	for _, cell := range s.cells {
		e.Unfinished = append(e.Unfinished, unfinished[cell.ID])
	}
	return screen.FullSummary(e, limit)
}

// showRows leaves out the parameters that do not vary or only follow others.
func (s *selected) showRows(screen *terminal.Screen, limit int) error {
	layout, err := s.Layout(s.query.Table)
	if err != nil {
		return err
	}
	grid := s.grid(s.cells)
	roles := map[string]overview.Role{"seed": overview.Key, "error": overview.Warning}
	hidden := map[string]bool{"cell": true}
	for _, p := range s.Kind.Params {
		f := grid.Factor(p.Name)
		roles[p.Column()], hidden[p.Column()] = overview.Key, f == nil || f.Follows
	}
	var shown []int
	var columns []overview.Column
	for i, field := range layout.Fields() {
		if !hidden[field.Name] {
			shown, columns = append(shown, i), append(columns, overview.Column{Title: field.Name, Role: roles[field.Name]})
		}
	}
	if err := screen.Heading(s.Name+": "+s.query.Table, overview.Changed(grid.Fixed())); err != nil {
		return err
	}
	stream, rows, more := screen.Stream(columns), 0, false
	err = s.Scan(s.query, func(chunk *columnar.Chunk) error {
		for r := range chunk.Rows {
			if more = rows == limit; more {
				return store.Stop
			}
			rows++
			values, cells := chunk.Row(r), make([]string, len(shown))
			for c, i := range shown {
				cells[c] = overview.Value(values[i])
			}
			if err := stream.Add(cells); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !more {
		return stream.Close(overview.Count(rows, "row") + ".")
	}
	part := overview.Count(rows, "row")
	if count, known := s.Count(s.query); known {
		part = fmt.Sprint(rows, " of ", overview.Count(count, "row"))
	}
	return stream.Close("The first " + part + ". For all, add --limit 0.")
}
