package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/limits"
)

func (a *app) planCommand() *cobra.Command {
	var f sweepFlags
	command := &cobra.Command{
		Use:     "plan [FILE]",
		GroupID: groupSweep,
		Short:   "Check the file, and estimate time, disk and memory",
		Long: `Check FILE (default experiments.yaml) as run would, count its cells and runs and
what is already done, and estimate the rest from a trial of about a second. It
writes nothing.`,
		Example: `  neurosweep plan
  neurosweep plan night.yaml --set capacity.seeds=1e8
  neurosweep plan --shard 0/100 --workers 32`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeYAML,
		RunE: func(command *cobra.Command, args []string) error {
			return a.plan(command.Context(), argOr(args, defaultFile), &f)
		},
	}
	f.declare(a, command)
	return command
}

func (a *app) plan(ctx context.Context, file string, f *sweepFlags) error {
	sweep, options, err := f.load(a, file)
	if err != nil {
		return err
	}
	forecast, err := runner.Plan(ctx, sweep, options)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, e := range forecast.Experiments {
		rows = append(rows, estimateRow(e))
	}
	total := forecast.Total
	if total.Name = "total"; len(rows) > 1 {
		rows = append(rows, estimateRow(total))
	}
	table := overview.NewTable([]string{"experiment", "kind", "cells", "runs", "done", "to run", "time", "disk", "memory"}, rows)
	if total.Left == 0 {
		table.Notes = append(table.Notes, "Nothing to run: all runs are already stored.")
	} else {
		table.Notes = append(table.Notes, fmt.Sprintf("Times are estimates for %s.", overview.Count(forecast.Workers, "worker")))
	}
	if total.Until && total.Left > 0 {
		table.Notes = append(table.Notes, "~ is where `until` is likely to stop; the runs column is the most it may spend.")
	}
	if free := float64(limits.FreeDisk(options.Out)); total.Disk > free {
		table.Notes = append(table.Notes, fmt.Sprintf("This will not fit: %s has %s free. Record less, use `keep: summary`, or choose another --out.",
			overview.Printable(options.Out), byteSize(free)))
	}
	if total.Rough {
		table.Notes = append(table.Notes, "? marks runs too long for the trial to time, so that the kind's own estimate is used.")
	}
	return terminal.New(a.stdout).Print(table)
}

func estimateRow(e runner.Estimate) []string {
	left, time, disk, memory := humanize.Comma(e.Left), roughSeconds(e.Seconds), byteSize(e.Disk), byteSize(e.Memory)
	switch {
	case e.Left == 0:
		time, disk, memory = overview.Missing, overview.Missing, overview.Missing
	case e.Until:
		left = "~" + left
	}
	if e.Rough {
		time += "?"
	}
	return []string{e.Name, e.Kind, humanize.Comma(int64(e.Cells)), humanize.Comma(e.Runs), humanize.Comma(e.Done), left, time, disk, memory}
}

func byteSize(bytes float64) string { return humanize.Bytes(uint64(min(bytes, math.MaxInt64))) }
