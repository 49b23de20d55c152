package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/runner/spec"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		GroupID: groupLearn,
		Short:   "Print a JSON Schema of experiment files, for editors",
		Long: `Print a JSON Schema with which an editor completes and checks experiment files.
With the YAML language server, start the file with the line

  # yaml-language-server: $schema=neurosweep.schema.json`,
		Example: "  neurosweep schema > neurosweep.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := spec.Schema(a.kinds)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", schema)
			}
			return err
		},
	}
}
