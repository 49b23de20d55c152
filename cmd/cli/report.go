package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/report"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner"
)

func (a *app) reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "report [DIR]",
		GroupID: groupResults,
		Short:   "Write DIR/report.html and DIR/figures/",
		Long: `Bring the summaries up to date, and write one HTML page that works offline,
with each figure also as SVG, PDF and PNG. It works while a sweep is running.

A page or figure that you have edited is never replaced: the new one gets a
numbered name.`,
		Example: `  neurosweep report
  neurosweep report results/night-3`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) error {
			path, err := a.writeReport(command.Context(), argOr(args, defaultOut))
			if path != "" {
				fmt.Fprintln(a.stdout, path)
			}
			return err
		},
	}
}

// writeReport returns the page's path, also along with an error about an
// experiment that it could not read.
//
// Of two shards that finish together, the one that read less may write last.
// It then finds that a summary has changed, and writes again.
func (a *app) writeReport(ctx context.Context, dir string) (string, error) {
	for attempt := 1; ; attempt++ {
		names, err := runner.ExperimentsIn(dir)
		if err != nil {
			return "", err
		}
		before := summaryVersions(dir, names)
		page := a.gather(dir, names)
		path, err := page.Write(ctx)
		if err != nil {
			return "", err
		}
		if attempt == 3 || summaryVersions(dir, names) == before {
			return path, errors.Join(page.Problems...)
		}
	}
}

func summaryVersions(dir string, names []string) string {
	var versions strings.Builder
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name, "summary.parquet")); err == nil {
			fmt.Fprintln(&versions, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return versions.String()
}

// gather orders experiments as in their file, the file that ran last first.
// It sets aside those that a later run of the same file no longer had.
func (a *app) gather(dir string, names []string) *report.Report {
	page := &report.Report{Dir: dir}
	latest := map[string]runner.Notes{}
	for _, name := range names {
		section, notes, err := a.section(dir, name)
		if err != nil {
			page.Problems = append(page.Problems, fmt.Errorf("%s: %w", name, err))
			continue
		}
		page.Sections = append(page.Sections, section)
		if !latest[notes.File].Started.After(notes.Started) {
			latest[notes.File] = notes
		}
	}
	position := func(s report.Section) int { return slices.Index(latest[s.File].Names, s.Name) }
	page.Sections = slices.DeleteFunc(page.Sections, func(s report.Section) bool {
		if s.File == "" || position(s) >= 0 {
			return false
		}
		page.Others = append(page.Others, s.Name)
		return true
	})
	slices.SortStableFunc(page.Sections, func(s, t report.Section) int {
		return cmp.Or(latest[t.File].Started.Compare(latest[s.File].Started), cmp.Compare(position(s), position(t)))
	})
	return page
}

func (a *app) section(dir, name string) (report.Section, runner.Notes, error) {
	folder, err := store.Summarize(dir, name, a.kinds)
	if err != nil {
		return report.Section{}, runner.Notes{}, err
	}
	notes := runner.NotesOf(folder)
	section := report.Section{Folder: folder, File: notes.File, Set: notes.Set, YAML: notes.YAML}
	if beside, _ := filepath.Abs(filepath.Dir(notes.File)); beside != notes.DataDir && slices.ContainsFunc(folder.Plan.Cells, readsData) {
		section.DataDir = notes.DataDir
	}
	if section.Experiment, err = runner.Overview(folder); err == nil && isWorthExplaining(section) {
		// The section is whole without it, and `replay` reports the error.
		section.Detail, _ = explain(section.Summaries[0].Cell, folder.Plan.Seeds.From)
	}
	return section, notes, err
}

// isWorthExplaining holds for an experiment of one quick run, which has no
// curve to show. A stored cell lacks the content of its data file.
func isWorthExplaining(s report.Section) bool {
	const maxNanos = 20e6
	if len(s.Summaries) != 1 || s.Summaries[0].Runs != 1 || s.Summaries[0].Failed > 0 || s.Folder.Stale != nil {
		return false
	}
	cell := s.Summaries[0].Cell
	return !readsData(cell) && s.Kind.CostOf(cell).Nanos < maxNanos
}

func readsData(cell *experiments.Cell) bool {
	return slices.ContainsFunc(cell.Values, func(value any) bool {
		_, isFile := value.(*experiments.DataFile)
		return isFile
	})
}
