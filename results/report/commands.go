package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// command is a line for a POSIX shell.
type command struct{ Purpose, Line string }

func (s *Section) commands(dir string) []command {
	var commands []command
	if s.File != "" {
		words := []string{"run", asPath(s.File), "--only", s.Name}
		if s.DataDir != "" {
			words = append(words, "--data-dir", s.DataDir)
		}
		for _, setting := range s.Set {
			words = append(words, "--set", setting)
		}
		commands = append(commands, command{"Run it again, or finish it", commandLine(dir, words...)})
	}
	if len(s.Summaries) > 0 {
		commands = append(commands, command{"One run in detail", ReplayCommand(dir, s.Experiment, len(s.Summaries)/2, s.Folder.Plan.Seeds.From)})
	}
	return append(commands, command{"The whole summary", commandLine(dir, "export", s.Name, s.Name+"-summary.csv", "--table", "summary")})
}

// ReplayCommand is the command that replays a seed of cell i. It names the
// cell by its parameters where those are plain, and else by its number.
func ReplayCommand(dir string, e *overview.Experiment, i int, seed int64) string {
	cell := e.Summaries[i].Cell
	var where []string
	for _, f := range e.Leaders() {
		if !cell.Has(f.Name) || f.Type == experiments.File || f.Type == experiments.Text && f.Choices == nil {
			where = []string{"--where", fmt.Sprint("cell=", cell.ID)}
			break
		}
		where = append(where, "--where", f.Name+"="+strings.ReplaceAll(cell.Format(f.Name), " ", ""))
	}
	return commandLine(dir, append([]string{"replay", e.Name, "--seed", fmt.Sprint(seed)}, where...)...)
}

func commandLine(dir string, words ...string) string {
	if filepath.Clean(dir) != "out" {
		words = append(words, "--out", dir)
	}
	for i, word := range words {
		words[i] = overview.ShellWord(word)
	}
	return "neurosweep " + strings.Join(words, " ")
}

// asPath keeps a path from being read as a flag.
func asPath(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
