package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/shard"
	"github.com/neurosweep/neurosweep/runner/slurm"
	"github.com/neurosweep/neurosweep/runner/spec"
)

type submitFlags struct {
	job    slurm.Job
	file   spec.Options
	out    string
	dryRun bool
}

func (a *app) submitCommand() *cobra.Command {
	var f submitFlags
	command := &cobra.Command{
		Use:     "submit [FILE] [-- SBATCH_OPTION...]",
		GroupID: groupSweep,
		Short:   "Run the sweep as a Slurm job array",
		Long: `Submit FILE (default experiments.yaml) as a Slurm job array of shards, and a
dependent job that summarises and reports. The jobs run copies of the file and
of this program, kept with their logs in DIR/slurm/. A shard saves and requeues
itself before its time limit and when pre-empted. Submit again to run whatever
is still missing. Options after -- go to sbatch.`,
		Example: `  neurosweep submit --shards 100 --cpus 8 --mem 4G --time 2h
  neurosweep submit night.yaml --partition long -- --account=lab --qos=low
  neurosweep submit --shards 4 --dry-run`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return cobra.MaximumNArgs(1)(command, args)
		},
		ValidArgsFunction: completeYAML,
		RunE: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args, f.job.Options = args[:dash], args[dash:]
			}
			return a.submit(command.Context(), argOr(args, defaultFile), &f)
		},
	}
	f.declare(command)
	return command
}

func (f *submitFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.Var(whole(&f.job.Shards, 16), "shards", "split the sweep into `N` array tasks")
	flags.Var(whole(&f.job.CPUs, 0), "cpus", "ask for `N` CPUs for each shard")
	flags.Func("mem", "ask for `SIZE` of memory for each shard, such as 4G", func(text string) (err error) {
		f.job.MemoryMiB, err = slurm.ParseMemory(text)
		return err
	})
	flags.Func("time", "the `TIME` limit of each attempt, such as 8h or 08:00:00", f.setTime)
	flags.StringVar(&f.job.Partition, "partition", "", "the Slurm partition's `NAME`")
	flags.Var(whole(&f.job.MaxRunning, 0), "max-running", "run at most `N` shards at once")
	flags.Var(whole(&f.job.MaxRequeues, 20), "max-requeues", "let a shard requeue itself `N` times")
	flags.StringVar(&f.job.Program, "program", "", "the `PATH` of neurosweep on the nodes (default: a copy of this program)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the batch script, and submit nothing")
	flags.StringVar(&f.out, "out", defaultOut, "the `DIR` of results, which all nodes must see")
	flags.StringSliceVar(&f.file.Only, "only", nil, "only the experiments `NAME,…`")
	flags.StringArrayVar(&f.file.Set, "set", nil, "override the file with `NAME.param=VALUE`; may be repeated")
	flags.StringVar(&f.file.Dir, "data-dir", "", "the `DIR` that data paths start from (default: that of FILE)")
}

func (f *submitFlags) setTime(text string) error {
	var limit timeLimit
	if f.job.Time = strings.TrimSpace(text); slurm.IsTime(f.job.Time) {
		return nil
	}
	err := limit.Set(text)
	f.job.Time = slurm.FormatTime(time.Duration(limit))
	return err
}

func (a *app) submit(ctx context.Context, file string, f *submitFlags) error {
	left, err := a.prepareJob(file, f)
	switch {
	case err != nil:
		return err
	case f.dryRun:
		return f.job.DryRun(ctx, a.stdout, a.stderr)
	case left == 0:
		fmt.Fprintln(a.stderr, "Nothing to submit: all runs are already stored.")
		return nil
	}
	jobs, err := f.job.Submit(ctx, a.stderr)
	arrays := strings.Join(jobs.Arrays, " ")
	if err != nil && arrays != "" {
		return fmt.Errorf("%w\nPart of the sweep is queued. Submit again once it has ended, or cancel it with `scancel %s`", err, arrays)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Submitted %s as job array %s, and the report as job %s.\nLogs:     %s\nProgress: neurosweep status %s\nCancel:   scancel %[2]s %[3]s\n",
		overview.Count(f.job.Shards, "shard"), arrays, jobs.Report, f.job.Dir, overview.ShellWord(f.out))
	return err
}

// prepareJob makes every check that a shard would, so that no mistake waits in
// the queue. It returns the number of runs left.
func (a *app) prepareJob(file string, f *submitFlags) (int64, error) {
	job := &f.job
	if f.out == "" {
		return 0, badInput(errors.New("--out is empty; give a folder"))
	}
	if job.Shards < 1 || job.Shards > shard.MaxCount {
		return 0, badInput(fmt.Errorf("--shards must be from 1 to %d, not %d", shard.MaxCount, job.Shards))
	}
	if err := job.Check(); err != nil {
		return 0, badInput(err)
	}
	f.file.Kinds, f.file.Memory = a.kinds, job.MemoryMiB<<20/10*9
	sweep, err := spec.Load(file, f.file)
	if err != nil {
		return 0, err
	}
	dataDir, err := filepath.Abs(sweep.Dir)
	if err != nil {
		return 0, err
	}
	job.Name, job.Source = "neurosweep-"+strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), sweep.Source
	job.RunFlags = []string{"--data-dir", dataDir}
	for _, names := range f.file.Only {
		job.RunFlags = append(job.RunFlags, "--only", names)
	}
	for _, setting := range f.file.Set {
		job.RunFlags = append(job.RunFlags, "--set", setting)
	}
	// The nodes' memory is not this machine's.
	options := runner.Options{Out: f.out, Workers: max(job.CPUs, 1), Memory: math.MaxInt64 / 2}
	if job.MemoryMiB > 0 {
		options.Memory = job.MemoryMiB << 20
		job.RunFlags = append(job.RunFlags, "--memory", fmt.Sprintf("%dMiB", job.MemoryMiB))
	}
	left, err := runner.Check(sweep, options)
	if err != nil {
		return 0, err
	}
	return left, job.Place(f.out)
}
