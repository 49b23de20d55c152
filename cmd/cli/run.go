package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
)

// reportGrace is how long after a stop the report may still be being written.
const reportGrace = 1400 * time.Millisecond

type runFlags struct {
	sweepFlags
	limit           timeLimit
	quiet, noReport bool
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:     "run [FILE]",
		GroupID: groupSweep,
		Short:   "Run what is missing, then summarise and report",
		Long: `Run what the results folder lacks of the experiments in FILE (default
experiments.yaml). Repeat the command to resume, or after editing the file to
extend the sweep: nothing finished is redone.

Ctrl-C, SIGTERM, SIGHUP, SIGUSR1 and --for save what is finished and exit with
code 3.`,
		Example: `  neurosweep run
  neurosweep run night.yaml --for 8h
  neurosweep run --only capacity --set capacity.dims=50
  neurosweep run --shard 3/16 --no-report`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeYAML,
		RunE: func(command *cobra.Command, args []string) error {
			return a.run(command.Context(), argOr(args, defaultFile), &f)
		},
	}
	f.declare(a, command)
	flags := command.Flags()
	flags.Var(&f.limit, "for", "save and stop after this long, such as 8h or 1d12h")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, only summaries and errors")
	flags.BoolVar(&f.noReport, "no-report", false, "do not write the report")
	return command
}

func (a *app) run(ctx context.Context, file string, f *runFlags) error {
	ctx, release := untilSignal(ctx)
	defer release()
	if f.limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(f.limit), fmt.Errorf("--for %s is over", &f.limit))
		defer cancel()
	}
	// The report outlasts a stop, but only briefly.
	reportCtx, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(reportGrace, giveUp) })()

	sweep, options, err := f.load(a, file)
	if err != nil {
		return err
	}
	meter := newProgressMeter(a.stderr)
	if !f.quiet {
		options.Progress = meter.show
	}
	outcome, err := runner.Run(ctx, sweep, options)
	meter.clear()
	if errors.Is(err, runner.ErrStopped) {
		if err = stoppedEarly(ctx); options.Fresh && outcome != nil {
			err = fmt.Errorf("%w if you leave out --fresh", err)
		}
	}
	if outcome == nil {
		return err
	}
	// The reader of the output may have gone, which is no reason to skip the report.
	printErr := a.printOutcome(outcome, f.quiet)
	if errors.Is(printErr, syscall.EPIPE) {
		printErr = nil
	}
	// From here on the outcome is garbage, which matters with many cells.
	err = cmp.Or(err, failedRuns(outcome, options.Out), printErr)
	if !f.noReport {
		if err := a.reportAfterRun(reportCtx, options.Out, f.quiet); err != nil {
			return err
		}
	}
	return err
}

func (a *app) printOutcome(outcome *runner.Outcome, quiet bool) error {
	screen := terminal.New(a.stdout)
	for _, e := range outcome.Experiments {
		if e.MovedTo != "" {
			fmt.Fprintf(a.stderr, "Moved the earlier results of %s to %s\n", e.Name, e.MovedTo)
		}
		if err := screen.Summary(e.Experiment); err != nil {
			return err
		}
	}
	switch {
	case quiet:
	case outcome.Runs == 0 && outcome.Left == 0:
		fmt.Fprintln(a.stderr, "Nothing to run: all runs are already stored.")
	default:
		fmt.Fprintf(a.stderr, "Ran %s in %s (%s).\n", overview.Count(outcome.Runs, "new run"), roughly(outcome.Elapsed), rate(outcome.Rate()))
	}
	return nil
}

func (a *app) reportAfterRun(ctx context.Context, out string, quiet bool) error {
	var path string
	written := make(chan error, 1)
	go func() {
		var err error
		path, err = a.writeReport(ctx, out)
		written <- err
	}()
	select {
	case err := <-written:
		if path != "" {
			if err != nil { // about another experiment in the folder, so no failure of this sweep
				fmt.Fprintln(a.stderr, "The report leaves out", err)
			}
			if !quiet {
				fmt.Fprintln(a.stderr, "Report:", path)
			}
			return nil
		}
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	fmt.Fprintf(a.stderr, "There was no time left for the report; write it with `neurosweep report %s`\n", overview.ShellWord(out))
	return nil
}

// failedRuns counts the stored failures of the sweep, and shows how to replay one.
func failedRuns(outcome *runner.Outcome, out string) error {
	var failed int64
	example := ""
	for _, e := range outcome.Experiments {
		count := e.Totals().Failed
		if failed += count; count == 0 || example != "" {
			continue
		}
		failures, err := e.Folder.Failures()
		if err != nil {
			return err
		}
		current := map[int64]bool{}
		for _, summary := range e.Summaries {
			current[summary.Cell.ID] = true
		}
		for _, f := range failures {
			if current[f.Cell.ID] {
				example = fmt.Sprintf(", such as seed %d of %s: %s\nSee it with `neurosweep replay %s --seed %d --where cell=%d --out %s`",
					f.Seed, runner.Describe(f.Cell), terminal.Clean(f.Message), e.Name, f.Seed, f.Cell.ID, overview.ShellWord(out))
				break
			}
		}
	}
	if failed == 0 {
		return nil
	}
	return &exitError{fmt.Errorf("%s failed%s", overview.Count(failed, "run"), example), exitFailedRuns}
}
