package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
)

const (
	maxSample          = 100_000
	maxMismatchesShown = 5
)

func (a *app) verifyCommand() *cobra.Command {
	var repair bool
	sample := runner.UsualSample
	command := &cobra.Command{
		Use:     "verify [DIR]",
		GroupID: groupResults,
		Short:   "Check stored results, and recompute a sample",
		Long: `Check every file in DIR (default out) against its checksum, look for missing
files and for runs stored twice, and compute a random sample of runs again. The
exit code is 1 if anything is wrong.`,
		Example: `  neurosweep verify
  neurosweep verify --sample 1000
  neurosweep verify --repair && neurosweep run`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) error {
			return a.verify(command.Context(), argOr(args, defaultOut), sample, repair)
		},
	}
	command.Flags().Func("sample", "recompute `N` runs of each experiment (default: 100, or fewer if they are long)", func(text string) (err error) {
		if sample, err = strconv.Atoi(text); err != nil || sample < 0 || sample > maxSample {
			return fmt.Errorf("give a whole number from 0 to %d", maxSample)
		}
		return nil
	})
	command.Flags().BoolVar(&repair, "repair", false, "move damaged files aside and keep their sound rows, so that run recomputes only what was lost")
	return command
}

func (a *app) verify(ctx context.Context, out string, sample int, repair bool) error {
	names, err := runner.ExperimentsIn(out)
	if err != nil {
		return err
	}
	var advice []error
	for _, name := range names {
		verdict, err := runner.Verify(ctx, out, name, a.kinds, sample)
		if err != nil {
			advice = append(advice, err)
			continue
		}
		a.printVerdict(name, verdict)
		own := slices.DeleteFunc(slices.Clone(verdict.Damage), func(p store.Problem) bool { return p.Foreign })
		if len(own) < len(verdict.Damage) {
			advice = append(advice, fmt.Errorf("%s has other files among its tables; move them elsewhere", name))
		}
		switch {
		case len(own) > 0 && repair:
			movedTo, err := store.Repair(ctx, out, name, a.kinds)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "%s: repaired; repeat your `run` command to recompute what was lost\n", name)
			if movedTo != "" {
				fmt.Fprintf(a.stdout, "  the faulty files are now in %s\n", movedTo)
			}
		case len(own) > 0:
			advice = append(advice, fmt.Errorf("%s is damaged; `neurosweep verify %s --repair` and then your `run` command recompute just what was lost", name, overview.ShellWord(out)))
		case len(verdict.Mismatches) > 0:
			advice = append(advice, fmt.Errorf("%s holds results that this build does not reproduce; `neurosweep run --only %s --fresh` computes it anew", name, name))
		}
	}
	return errors.Join(advice...)
}

func (a *app) printVerdict(name string, v *runner.Verdict) {
	switch {
	case len(v.Damage) > 0:
		fmt.Fprintf(a.stdout, "%s: %s\n", name, overview.Count(len(v.Damage), "problem"))
		for _, problem := range v.Damage {
			fmt.Fprintf(a.stdout, "  %s: %s\n", terminal.Clean(problem.Path), terminal.Clean(problem.What))
		}
	case len(v.Mismatches) > 0:
		fmt.Fprintf(a.stdout, "%s: recomputing %s gave %s\n", name, overview.Count(v.Recomputed, "run"), overview.Count(len(v.Mismatches), "difference"))
		for _, mismatch := range v.Mismatches[:min(len(v.Mismatches), maxMismatchesShown)] {
			fmt.Fprintf(a.stdout, "  %s\n", terminal.Clean(mismatch))
		}
	case v.Skipped != nil:
		fmt.Fprintf(a.stdout, "%s: ok; %s in sound files; none recomputed: %s\n", name, overview.Count(v.Runs, "run"), terminal.Clean(v.Skipped.Error()))
	default:
		fmt.Fprintf(a.stdout, "%s: ok; %s in sound files; %s recomputed to the same results\n", name, overview.Count(v.Runs, "run"), humanize.Comma(v.Recomputed))
	}
}
