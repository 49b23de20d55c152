package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/limits"
	"github.com/neurosweep/neurosweep/runner/shard"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// sweepFlags are the flags that `run` and `plan` share.
type sweepFlags struct {
	file    spec.Options
	options runner.Options
}

func (f *sweepFlags) declare(a *app, command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Out, "out", defaultOut, "the `DIR` of results")
	flags.StringSliceVar(&f.file.Only, "only", nil, "only the experiments `NAME,...`")
	flags.StringArrayVar(&f.file.Set, "set", nil, "override the file with `NAME.param=VALUE`; may be repeated")
	flags.Func("workers", "use `N` cores (default: all that the process may use)", func(text string) (err error) {
		if f.options.Workers, err = strconv.Atoi(text); err != nil || f.options.Workers < 1 {
			return errors.New("give a whole number of 1 or more")
		}
		return nil
	})
	flags.Func("memory", "use at most `SIZE`, such as 8GB (default: the system's or the cgroup's limit)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size < 1e6 || size > math.MaxInt64 {
			return errors.New("give a size with its unit, such as 500MB or 8GB")
		}
		f.options.Memory = int64(size)
		return nil
	})
	flags.Func("shard", "only part `I/N` of the sweep, with I from 0", func(text string) (err error) {
		f.options.Shard, err = shard.Parse(text)
		return err
	})
	flags.BoolVar(&f.options.Fresh, "fresh", false, "move the stored results aside and start anew")
	flags.StringVar(&f.file.Dir, "data-dir", "", "the `DIR` that data paths start from (default: that of FILE)")

	_ = command.MarkFlagDirname("out")
	_ = command.MarkFlagDirname("data-dir")
	_ = command.RegisterFlagCompletionFunc("only", func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		sweep, err := spec.Load(argOr(args, defaultFile), spec.Options{Kinds: a.kinds})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return sweep.Names, cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *sweepFlags) load(a *app, file string) (*spec.Sweep, runner.Options, error) {
	if f.options.Out == "" {
		return nil, f.options, badInput(errors.New("--out is empty; give a folder"))
	}
	f.options.Memory = min(cmp.Or(f.options.Memory, math.MaxInt64), limits.Memory())
	// Have the collector work harder before the system would end the process.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), f.options.Memory/10*9))
	f.file.Kinds, f.file.Memory = a.kinds, f.options.Memory/10*9
	sweep, err := spec.Load(file, f.file)
	return sweep, f.options, badInput(err)
}

func completeYAML(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// timeLimit is a flag's duration, which may start with days.
type timeLimit time.Duration

func (l *timeLimit) Set(text string) error {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	text = strings.Replace(text, "min", "m", 1)
	days, rest, found := strings.Cut(text, "d")
	if !found {
		days, rest = "0", text
	}
	whole, errDays := time.ParseDuration(days + "h")
	part, errRest := time.ParseDuration(cmp.Or(rest, "0"))
	total := 24*whole.Seconds() + part.Seconds()
	if errDays != nil || errRest != nil || total <= 0 || total > 9e9 {
		return errors.New("give a time with its unit, such as 90s, 45m, 8h or 1d12h")
	}
	*l = timeLimit(24*whole + part)
	return nil
}

func (l *timeLimit) String() string {
	if *l == 0 {
		return ""
	}
	return fmt.Sprint(time.Duration(*l))
}

func (*timeLimit) Type() string { return "TIME" }
