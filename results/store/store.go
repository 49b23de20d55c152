// Package store keeps the results of an experiment in a folder of Parquet files.
//
// The folder is the only state. Each file says which runs it holds and what
// they add up to, so one rename commits rows, coverage and totals together,
// and resuming or summarising reads no rows. docs/store-format.md has the format.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The tables that every experiment has.
const (
	RunsTable    = "runs"
	SummaryTable = "summary"
)

// Paths within an experiment's folder. Dataset readers skip names that start with "_".
const (
	summaryFile = SummaryTable + ".parquet"
	stateDir    = "_neurosweep"
	planFile    = stateDir + "/plan"
	locksDir    = stateDir + "/locks"
	tempDir     = stateDir + "/tmp"
	// blocksTable holds what `keep: summary` keeps: totals with no rows.
	blocksTable = stateDir + "/totals"
)

const slotPattern = `(all|\d+of\d+)`

var (
	partName = regexp.MustCompile(`^part-` + slotPattern + `-(\d+)-[0-9a-f]{12}\.(parquet|totals)$`)
	tempName = regexp.MustCompile(`^(\w+)\.[0-9a-f]{12}\.tmp$`)
)

// Refusal is a request that the store turns down, having changed nothing.
type Refusal struct {
	Reason string
	// Live is set when another process is at work on the experiment.
	Live bool
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return &Refusal{Reason: fmt.Sprintf(format, args...)} }

// List names the experiments that have a folder in out, in sorted order.
func List(out string) (names []string, err error) {
	if info, err := os.Stat(out); err != nil || !info.IsDir() {
		return nil, refuse("%s is not a folder of results; `neurosweep run` makes one", out)
	}
	entries, err := os.ReadDir(out)
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), ".") && isExperiment(filepath.Join(out, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func isExperiment(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, planFile)); err == nil {
		return true
	}
	for _, table := range []string{RunsTable, blocksTable} {
		names, _ := fileNames(filepath.Join(dir, table))
		if slices.ContainsFunc(names, partName.MatchString) {
			return true
		}
	}
	return false
}

// fileNames lists a folder, in sorted order. A missing folder is empty.
func fileNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
