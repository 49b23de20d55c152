package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/store"
)

func (a *app) exportCommand() *cobra.Command {
	var flags selection
	command := &cobra.Command{
		Use:     "export NAME FILE",
		GroupID: groupResults,
		Short:   "Write a table as one Parquet, Arrow, CSV or JSON Lines file",
		Long: `Write one table of an experiment as one file, in the format that its extension
names: .parquet, .arrow, .csv or .jsonl. Rows are streamed, so a table may be
larger than memory. The file appears only when it is whole.`,
		Example: `  neurosweep export pla-vs-n runs.parquet
  neurosweep export pla-vs-n summary.csv --table summary
  neurosweep export noisy spikes.arrow --table spikes --where noise=2mV`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			picked, err := flags.open(a, args[0])
			if err != nil {
				return err
			}
			if picked.query.Table == "" {
				if picked.query.Table = store.RunsTable; picked.Plan.SummaryOnly {
					picked.query.Table = store.SummaryTable
				}
			}
			ctx, release := untilSignal(command.Context()) // so that no temporary file is left
			defer release()
			rows, err := picked.Export(ctx, picked.query, args[1])
			if err == nil {
				fmt.Fprintf(a.stderr, "Wrote %s of %s to %s\n", overview.Count(rows, "row"), picked.query.Table, overview.Printable(args[1]))
			}
			return err
		},
	}
	flags.addFlags(command)
	flags.addTableFlag(a, command, "", "`TABLE`: runs, summary or a recorded one (default runs, or summary under keep: summary)")
	return command
}
