// Package cli is the neurosweep command line. A program with kinds of its own
// gets every command from one call:
//
//	func main() { cli.Main(mykind.Kind) }
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/all"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

const (
	defaultFile = "experiments.yaml"
	defaultOut  = "out"
)

// The headings under which help lists the commands.
const (
	groupSweep   = "sweep"
	groupResults = "results"
	groupLearn   = "learn"
)

// app is what every command shares.
type app struct {
	kinds []*experiments.Kind
	// Results go to stdout, progress and errors to stderr.
	stdout, stderr io.Writer
}

// Main runs the command line with the built-in kinds and the extra ones, and
// exits.
func Main(extra ...*experiments.Kind) {
	os.Exit(Execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr, extra...))
}

// Execute is [Main] for the given arguments and streams. It returns the exit code.
func Execute(ctx context.Context, args []string, stdout, stderr io.Writer, extra ...*experiments.Kind) int {
	a := &app{kinds: append(all.Kinds(), extra...), stdout: stdout, stderr: stderr}
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args

	// Whatever cobra refuses before a command starts is bad usage.
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateRequiredFlags(); err != nil {
			return err
		}
		if err := command.ValidateFlagGroups(); err != nil {
			return err
		}
		started = true
		if err := isa.Err(); err != nil {
			return badInput(err)
		}
		return a.checkKinds()
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if !started {
		err = badInput(fmt.Errorf("%w\nSee `%s --help`", err, command.CommandPath()))
	}
	fmt.Fprintf(stderr, "%s: %v\n", root.Name(), err)
	return exitCode(err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "neurosweep",
		Short: "Run sweeps of seeded experiments on neurons and perceptrons",
		Long: `Run sweeps of seeded experiments on neurons and perceptrons from one YAML file,
on every core, into Parquet.

Exit codes: 0 done; 1 failure; 2 bad usage or input; 3 stopped early, and the
same command resumes; 4 done, with failed runs.`,
		Example: `  neurosweep init pla     # write experiments.yaml
  neurosweep plan         # check it, and estimate time, disk and memory
  neurosweep run          # run what is missing, then summarise and report`,
		Version:       release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddGroup(
		&cobra.Group{ID: groupSweep, Title: "Run a sweep:"},
		&cobra.Group{ID: groupResults, Title: "Work with results:"},
		&cobra.Group{ID: groupLearn, Title: "Get started:"},
	)
	root.AddCommand(
		a.runCommand(), a.planCommand(), a.statusCommand(), a.submitCommand(),
		a.showCommand(), a.exportCommand(), a.replayCommand(), a.reportCommand(), a.verifyCommand(), a.mergeCommand(),
		a.initCommand(), a.kindsCommand(), a.schemaCommand(), a.versionCommand(),
	)
	return root
}

func (a *app) checkKinds() error {
	for i, kind := range a.kinds {
		if err := kind.Check(); err != nil {
			return err
		}
		if slices.ContainsFunc(a.kinds[:i], func(k *experiments.Kind) bool { return k.Name == kind.Name }) {
			return fmt.Errorf("two kinds are named %s; give yours another name", kind.Name)
		}
	}
	return nil
}

// argOr is the optional first argument.
func argOr(args []string, fallback string) string {
	if len(args) > 0 {
		return args[0]
	}
	return fallback
}
