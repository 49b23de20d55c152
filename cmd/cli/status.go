package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/neurosweep/neurosweep/results/terminal"
	"github.com/neurosweep/neurosweep/runner"
)

// maxDeathsShown bounds the dead shards of an experiment that get a line each.
const maxDeathsShown = 10

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status [DIR]",
		GroupID: groupSweep,
		Short:   "Show the progress of a live or stopped sweep",
		Long: `Show how far each experiment in DIR (default out) has come, over all its shards,
and which shards have died. It only reads, so it is safe while the sweep runs.`,
		Example:           "  neurosweep status\n  neurosweep status /scratch/capacity",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolders,
		RunE:              func(_ *cobra.Command, args []string) error { return a.status(argOr(args, defaultOut)) },
	}
}

func (a *app) status(out string) error {
	names, err := runner.ExperimentsIn(out)
	if err != nil {
		return err
	}
	var rows [][]string
	var details []string
	var unreadable []error
	for _, name := range names {
		s, err := runner.StatusOf(out, name, a.kinds)
		if err != nil {
			unreadable = append(unreadable, err)
			continue
		}
		wanted := humanize.Comma(s.Saved + s.Left)
		if s.Until && s.Left > 0 {
			wanted = "at most " + wanted
		}
		rows = append(rows, []string{
			s.Name, s.Kind, fmt.Sprintf("%s of %s", humanize.Comma(int64(s.Cells-s.UnfinishedCells)), humanize.Comma(int64(s.Cells))),
			humanize.Comma(s.Saved), wanted, humanize.Comma(s.Failed), overallState(s),
		})
		details = append(details, shardDetails(s)...)
	}
	if err := terminal.New(a.stdout).Table([]string{"experiment", "kind", "cells done", "runs saved", "runs wanted", "failed", "state"}, rows); err != nil {
		return err
	}
	if len(details) > 0 {
		_, err = fmt.Fprintf(a.stdout, "\n%s\n", strings.Join(details, "\n"))
	}
	return errors.Join(append(unreadable, err)...)
}

func overallState(s *runner.Status) string {
	var running, died bool
	var speed float64
	var eta time.Duration
	for _, p := range s.Processes {
		died = died || p.State == runner.Died
		if p.State == runner.Running {
			running, speed, eta = true, speed+p.Progress.Rate(), max(eta, p.Progress.ETA)
		}
	}
	switch {
	case running && eta > 0:
		return fmt.Sprintf("%s, %s, ETA %s", runner.Running, rate(speed), roughly(eta))
	case running:
		return string(runner.Running)
	case s.Left == 0:
		return string(runner.Done)
	case died:
		return string(runner.Died)
	}
	return string(runner.Stopped)
}

// shardDetails sorts an experiment's shards by state, and says where any died.
func shardDetails(s *runner.Status) (lines []string) {
	if len(s.Processes) == 0 {
		return nil
	}
	const notStarted runner.State = "not started"
	count := s.Processes[0].Shard.Count
	states := slices.Repeat([]runner.State{notStarted}, max(count, 1))
	for _, p := range s.Processes {
		states[p.Shard.Index] = p.State
		if p.State == runner.Died && s.Left > 0 && len(lines) < maxDeathsShown {
			who := fmt.Sprintf("process %d on %s", p.PID, terminal.Clean(p.Host))
			if count > 1 {
				who = fmt.Sprintf("shard %d/%d (%s)", p.Shard.Index, count, who)
			}
			lines = append(lines, fmt.Sprintf("%s: %s died, last seen %s; the same command resumes it", s.Name, who, humanize.Time(p.Updated)))
		}
	}
	if count <= 1 {
		return lines
	}
	var groups []string
	for _, state := range []runner.State{runner.Done, runner.Running, runner.Stopped, runner.Died, notStarted} {
		if list := listShards(states, state); list != "" {
			groups = append(groups, string(state)+" "+list)
		}
	}
	return append([]string{fmt.Sprintf("%s: of %d shards, %s", s.Name, count, strings.Join(groups, "; "))}, lines...)
}

// listShards writes the shards in a state as sbatch's --array takes them: 0-3,7.
func listShards(states []runner.State, wanted runner.State) string {
	var parts []string
	for i := 0; i < len(states); i++ {
		if states[i] != wanted {
			continue
		}
		part, from := strconv.Itoa(i), i
		for i+1 < len(states) && states[i+1] == wanted {
			i++
		}
		if i > from {
			part += "-" + strconv.Itoa(i)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}
