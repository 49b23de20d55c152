package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// selection is the flags by which show, export and replay pick stored results.
type selection struct {
	out, table string
	where      []string
}

func (s *selection) addFlags(command *cobra.Command) {
	command.Flags().StringVar(&s.out, "out", defaultOut, "the folder of results, `DIR`")
	command.Flags().StringArrayVar(&s.where, "where", nil, "only cells with `param=value`, written as in the file; repeat it for more")
	_ = command.MarkFlagDirname("out")
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		names, _ := store.List(s.out)
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (s *selection) addTableFlag(a *app, command *cobra.Command, fallback, usage string) {
	command.Flags().StringVar(&s.table, "table", fallback, usage)
	_ = command.RegisterFlagCompletionFunc("table", func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if folder, err := store.Read(s.out, argOr(args, ""), a.kinds); err == nil {
			return folder.Tables(), cobra.ShellCompDirectiveNoFileComp
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	})
}

// selected is an experiment's folder, and the cells that --where picks from it.
type selected struct {
	*store.Folder
	cells []*experiments.Cell
	query store.Query
}

// open picks from all stored cells, whether the file still has them or not.
func (s *selection) open(a *app, name string) (*selected, error) {
	names, err := runner.ExperimentsIn(s.out)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, name) {
		return nil, badInput(fmt.Errorf("%s has no experiment %q%s", s.out, name, spec.Suggest(name, names)))
	}
	folder, err := store.Read(s.out, name, a.kinds)
	if err != nil {
		return nil, err
	}
	picked := &selected{Folder: folder, cells: folder.Cells(), query: store.Query{Table: strings.ToLower(s.table)}}
	if err := picked.checkTable(); err != nil {
		return nil, badInput(err)
	}
	if len(s.where) == 0 {
		return picked, nil
	}
	filter, err := spec.ParseWhere(folder.Kind, s.where)
	if err != nil {
		return nil, err
	}
	picked.cells = slices.DeleteFunc(slices.Clone(picked.cells), func(c *experiments.Cell) bool { return !filter.Matches(c) })
	if len(picked.cells) == 0 {
		return nil, badInput(fmt.Errorf("no cell of %s has %s%s", name, strings.Join(s.where, " and "), picked.choices(folder.Cells())))
	}
	matching := idsOf(picked.cells)
	picked.query.Cells = func(c *experiments.Cell) bool { return matching[c.ID] }
	return picked, nil
}

func (s *selected) checkTable() error {
	table := s.query.Table
	switch {
	case table == "" || slices.Contains(s.Tables(), table):
		return nil
	case table == store.RunsTable && s.Plan.SummaryOnly:
		return fmt.Errorf("%s has `keep: summary`, so it stores no runs; use --table summary", s.Name)
	case s.Kind.TableIndex(table) >= 0:
		return fmt.Errorf("%s has not recorded %s; add `record: {%[2]s: true}` to it and run again", s.Name, table)
	}
	return fmt.Errorf("%s has no table %q%s", s.Name, table, spec.Suggest(table, s.Tables()))
}

func idsOf(cells []*experiments.Cell) map[int64]bool {
	ids := make(map[int64]bool, len(cells))
	for _, cell := range cells {
		ids[cell.ID] = true
	}
	return ids
}

// grid is the cells without their results.
func (s *selected) grid(cells []*experiments.Cell) *overview.Experiment {
	e := &overview.Experiment{Name: s.Name, Kind: s.Kind, Swept: runner.NotesOf(s.Folder).Swept}
	for _, cell := range cells {
		e.Summaries = append(e.Summaries, experiments.Summary{Cell: cell})
	}
	return e
}

// choices lists the values that tell the cells apart, for a message.
func (s *selected) choices(cells []*experiments.Cell) string {
	const maxValues = 8
	var lines strings.Builder
	for _, f := range s.grid(cells).Leaders() {
		var values []string
		for _, value := range f.Levels[:min(len(f.Levels), maxValues)] {
			values = append(values, f.Format(value))
		}
		if len(f.Levels) > maxValues {
			values[maxValues-2], values[maxValues-1] = "…", f.Format(f.Levels[len(f.Levels)-1])
		}
		fmt.Fprintf(&lines, "\n  %s: %s", f.Name, overview.Printable(strings.Join(values, ", ")))
	}
	return lines.String()
}
