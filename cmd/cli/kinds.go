package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner/reference"
	"github.com/neurosweep/neurosweep/runner/spec"
)

func (a *app) kindsCommand() *cobra.Command {
	var markdown bool
	command := &cobra.Command{
		Use:     "kinds [KIND]",
		GroupID: groupLearn,
		Short:   "List the kinds of experiment, or one kind's parameters and columns",
		Example: `  neurosweep kinds
  neurosweep kinds lif
  neurosweep kinds lif --markdown     # with the model and an example`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeKinds,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listKinds(markdown)
			}
			kind, err := spec.FindKind(a.kinds, args[0])
			if err != nil {
				return badInput(err)
			}
			return a.describeKind(kind, markdown)
		},
	}
	command.Flags().BoolVar(&markdown, "markdown", false, "print the page of the manual")
	return command
}

func (a *app) listKinds(markdown bool) error {
	if markdown {
		_, err := fmt.Fprint(a.stdout, reference.Index(a.kinds))
		return err
	}
	var rows [][]string
	for _, kind := range a.kinds {
		rows = append(rows, []string{kind.Name, kind.Title})
	}
	return terminal.New(a.stdout).Table([]string{"kind", "what it runs"}, rows)
}

func (a *app) describeKind(kind *experiments.Kind, markdown bool) error {
	var text string
	if markdown {
		text = reference.Page(kind)
	} else {
		text = reference.Text(kind, terminal.New(a.stdout).Width)
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

func (a *app) completeKinds(_ *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, kind := range a.kinds {
		if len(args) == 0 && strings.HasPrefix(kind.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(kind.Name, kind.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
