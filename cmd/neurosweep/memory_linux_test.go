package main

import (
	"fmt"
	"syscall"
	"testing"
)

func peakMegabytes(t *testing.T, file string, args ...string) int64 {
	t.Helper()
	command := program(t, sweepDir(t, file), append([]string{"run", "--no-report", "--quiet"}, args...)...)
	start(t, command)().expect(t, 0)
	return command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

func TestWaitingExperimentsHoldLittleMemory(t *testing.T) {
	skipUnlessSlowTests(t)
	file := "experiments:\n"
	for i := range 40 {
		file += fmt.Sprintf("  e%d: {kind: pla, seeds: 2e6, params: {points: 6}}\n", i)
	}
	if peak := peakMegabytes(t, file, "--workers", "4"); peak > 200 {
		t.Errorf("40 experiments took %d MB", peak)
	}
}

func TestMemoryDoesNotGrowWithRuns(t *testing.T) {
	skipUnlessSlowTests(t)
	const file = "experiments: {a: {kind: separability, seeds: %g, params: {points: {from: 1, to: 10}}}}"
	few, many := peakMegabytes(t, fmt.Sprintf(file, 1e5), "--workers", "2"), peakMegabytes(t, fmt.Sprintf(file, 1e7), "--workers", "2")
	if many > few+30 {
		t.Errorf("10^6 runs took %d MB, and 10^8 took %d MB", few, many)
	}
}

func TestPlanSaysWhatWillNotFitOnTheDisk(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: pla, seeds: 1e15, params: {points: 5}}}")
	neurosweep(t, dir, "plan", "--out", "not/there/yet").expect(t, 0, "will not fit")
}

func TestCellsThatCannotFitAreRefused(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: pla, params: {points: 5, max_epochs: {from: 1, to: 1e6}}}}")
	neurosweep(t, dir, "run", "--memory", "500MB").expect(t, 2, "experiments.yaml:1:15", "1,000,000 cells", "room for 450 MB")
}
