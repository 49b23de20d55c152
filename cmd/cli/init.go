package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/runner/reference"
	"github.com/neurosweep/neurosweep/runner/spec"
)

const starterKind = "pla"

func (a *app) initCommand() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use:     "init [KIND]",
		GroupID: groupLearn,
		Short:   "Write a starter experiment file",
		Long: `Write an example of KIND (default ` + starterKind + `) to experiments.yaml, ready to run and to
edit. A file that exists is never overwritten.`,
		Example: `  neurosweep init
  neurosweep init lif --file neurons.yaml
  neurosweep init network --file -     # print it`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeKinds,
		RunE:              func(_ *cobra.Command, args []string) error { return a.writeStarter(argOr(args, starterKind), path) },
	}
	command.Flags().StringVar(&path, "file", defaultFile, "the `FILE` to write, or - for standard output")
	return command
}

func (a *app) writeStarter(name, path string) error {
	kind, err := spec.FindKind(a.kinds, name)
	if err != nil {
		return badInput(err)
	}
	if path == "-" {
		_, err := fmt.Fprint(a.stdout, reference.Starter(kind))
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return badInput(fmt.Errorf("%s already exists, and is left as it is; name another file with --file", path))
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(reference.Starter(kind))
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	run := "neurosweep run"
	if path != defaultFile {
		run += " " + overview.ShellWord(path)
	}
	fmt.Fprintf(a.stderr, "Wrote %s. Start it with `%s`; `neurosweep kinds %s` lists the parameters.\n", path, run, kind.Name)
	return nil
}
