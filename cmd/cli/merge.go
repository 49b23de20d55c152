package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/runner"
)

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "merge DIR SOURCE…",
		GroupID: groupResults,
		Short:   "Bring results from other folders or machines together",
		Long: `Copy into DIR the runs of each SOURCE folder that it lacks, and summarise. A run
that several folders hold is counted once. The sources are left as they are, and
the command is safe to interrupt and to repeat.`,
		Example:           "  neurosweep merge out laptop-out cluster-out\n  neurosweep merge out shard-*",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: completeFolders,
		RunE: func(command *cobra.Command, args []string) error {
			return a.merge(command.Context(), args[0], args[1:])
		},
	}
}

func (a *app) merge(ctx context.Context, out string, sources []string) error {
	ctx, release := untilSignal(ctx)
	defer release()
	merged, err := runner.Merge(ctx, out, sources, a.kinds)
	if err != nil && ctx.Err() != nil {
		return stoppedEarly(ctx)
	}
	for _, m := range merged {
		fmt.Fprintf(a.stdout, "%s: %s from %s\n", m.Name, overview.Count(m.Added, "new run"), overview.Count(len(m.Sources), "folder"))
	}
	return err
}
