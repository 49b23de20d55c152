package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/figure"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/report"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
)

func (a *app) replayCommand() *cobra.Command {
	var flags selection
	var seed int64
	var rows int
	command := &cobra.Command{
		Use:     "replay NAME --seed S",
		GroupID: groupResults,
		Short:   "Run one seed again, in full detail, with its picture",
		Long: `Compute one run again with all its tables, check it against its stored row,
and draw it in DIR/figures/. --where must leave one cell.

The exit code is 1 if the run differs from its row, and 4 if it fails as stored.`,
		Example: `  neurosweep replay pla-vs-n --seed 137 --where points=5
  neurosweep replay noisy --seed 0 --where noise=2mV --limit 50`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if rows < 0 {
				return badInput(fmt.Errorf("--limit must be a number of rows, not %d", rows))
			}
			picked, err := flags.open(a, args[0])
			if err != nil {
				return err
			}
			if picked.preferPlanned(); len(picked.cells) != 1 {
				return badInput(fmt.Errorf("%s of %s fit; pick one with --where param=value%s",
					overview.Count(len(picked.cells), "cell"), picked.Name, picked.choices(picked.cells)))
			}
			if !command.Flags().Changed("seed") {
				seed = picked.Plan.Seeds.From
			}
			return (&replay{selected: picked, out: flags.out, screen: terminal.New(a.stdout)}).run(command.Context(), seed, rows)
		},
	}
	flags.addFlags(command)
	command.Flags().Var(whole(&seed, 0), "seed", "the run's seed, `S` (default the experiment's first)")
	command.Flags().Var(whole(&rows, 30), "limit", "print the first `N` rows of each table of the run")
	return command
}

// replay is one cell's run on its way to the screen.
type replay struct {
	*selected
	out    string
	screen *terminal.Screen
	record []int64
	result *runner.Replayed
}

func (r *replay) run(ctx context.Context, seed int64, rows int) (err error) {
	r.record = recordFor(r.cells[0])
	options := runner.ReplayOptions{Record: r.record, MaxRows: report.MaxDrawnRows}
	if r.result, err = runner.Replay(ctx, r.Folder, r.cells[0], seed, options); err != nil {
		return err
	}
	heading := fmt.Sprintf("%s: %s, cell %d, seed %d", r.Name, r.Kind.Name, r.result.Cell.ID, seed)
	if err := r.screen.Heading(heading, overview.Listed(overview.Settings(r.result.Cell))); err != nil {
		return err
	}
	if r.result.Failure == "" {
		err = r.showDetail(ctx, rows)
	}
	return errors.Join(err, r.verdict())
}

func (r *replay) showDetail(ctx context.Context, rows int) error {
	detail, explainErr := explain(r.result.Cell, r.result.Seed)
	findings := slices.Concat([]experiments.Finding{r.results()}, detail.Findings, r.tables(rows))
	if err := r.screen.Findings(findings); err != nil {
		return err
	}
	figures, pictureErr := report.Pictures(r.result.Recorded)
	return errors.Join(explainErr, pictureErr, r.draw(ctx, append(detail.Figures, figures...)))
}

// explain asks the kind for a run's detail. A panic in that is an error.
func explain(cell *experiments.Cell, seed int64) (detail experiments.Detail, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s could not explain seed %d: %v", cell.Kind.Name, seed, cause)
		}
	}()
	if cell.Kind.Explain == nil {
		return detail, nil
	}
	return cell.Kind.Explain(cell, seed)
}

// exact writes a value with all its digits.
func exact(value any) string {
	if value == nil {
		return overview.Missing
	}
	return fmt.Sprint(value)
}

func (r *replay) results() experiments.Finding {
	finding := experiments.Finding{Title: "Results"}
	for i, result := range r.Kind.Results {
		finding.Rows = append(finding.Rows, []string{result.Name, exact(r.result.Values[i])})
	}
	return finding
}

func (r *replay) tables(rows int) []experiments.Finding {
	var findings []experiments.Finding
	for t, table := range r.Kind.Tables {
		columns := r.result.Tables[table.Name]
		if len(columns) == 0 || rows == 0 {
			continue
		}
		finding := experiments.Finding{Title: table.Name + ": " + overview.Count(r.result.TableRows[table.Name], "row")}
		if r.record[t] != experiments.All {
			finding.Title += fmt.Sprintf(" (%s below %d)", table.Counted, r.record[t])
		}
		if rows < columns[0].Len() {
			finding.Title += fmt.Sprintf(", the first %d", rows)
		}
		for _, column := range table.Columns {
			finding.Header = append(finding.Header, column.Name)
		}
		for row := range min(rows, columns[0].Len()) {
			var cells []string
			for c := range columns {
				cells = append(cells, exact(columns[c].Value(row)))
			}
			finding.Rows = append(finding.Rows, cells)
		}
		findings = append(findings, finding)
	}
	return findings
}

func (r *replay) draw(ctx context.Context, figures []experiments.Figure) error {
	var cut []string
	for _, table := range r.Kind.Tables {
		if r.result.TableRows[table.Name] > report.MaxDrawnRows {
			cut = append(cut, table.Name)
		}
	}
	all := r.Cells()
	where := overview.Describe(slices.IndexFunc(all, func(c *experiments.Cell) bool { return c.ID == r.result.Cell.ID }), r.grid(all).Leaders())
	prefix := figure.FileStem(r.Name, "replay", where, fmt.Sprint("seed-", r.result.Seed))
	var drawings []*report.Drawing
	for _, f := range figures {
		drawings = append(drawings, &report.Drawing{Picture: figure.FromFigure(f, report.RunNote(where, r.result.Seed, cut)), Prefix: prefix})
	}
	if err := report.Draw(ctx, r.out, drawings); err != nil || len(drawings) == 0 {
		return err
	}
	var lines strings.Builder
	lines.WriteString("\nPictures, also as SVG and PDF:\n")
	for _, d := range drawings {
		lines.WriteString(overview.Printable(filepath.Join(r.out, report.FigureDir, d.Stem+".png")) + "\n")
	}
	_, err := fmt.Fprint(r.screen.Out, lines.String())
	return err
}

func (r *replay) verdict() error {
	run := r.result
	verdict := "It matches the stored row."
	if !run.Stored {
		verdict = "There is no stored row of this seed to check it against."
	}
	if len(run.Differences) > 0 {
		return fmt.Errorf("the run differs from its stored row: %s", overview.Printable(strings.Join(run.Differences, "; ")))
	}
	if _, err := fmt.Fprintf(r.screen.Out, "\n%s\n", verdict); err != nil || run.Failure == "" {
		return err
	}
	return &exitError{errors.New(strings.TrimSpace("the run failed: " + overview.Printable(run.Failure) + "\n" + run.Stack)), exitFailedRuns}
}

// recordFor turns on all of a cell's tables. A counted one gets the largest
// round count whose rows can all be drawn, with room for a low estimate.
func recordFor(cell *experiments.Cell) []int64 {
	var record []int64
	for _, table := range cell.Kind.Tables {
		counts := []int64{experiments.All, 1000, 200, 50, 10, 3, 1}
		for table.Counted != "" && table.Rows != nil && len(counts) > 1 && table.Rows(cell, counts[0]) > report.MaxDrawnRows/4 {
			counts = counts[1:]
		}
		record = append(record, counts[0])
	}
	return record
}
