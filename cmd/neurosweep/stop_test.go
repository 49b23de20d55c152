//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// endless has quick runs, and one that would outlast any test.
const endless = `
experiments:
  quick: {kind: coin, seeds: 50}
  long: {kind: coin, params: {wait: 3000 s, deaf: DEAF}}
`

func TestSignalsSaveAndLeaveLongRunsPending(t *testing.T) {
	t.Parallel()
	for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGUSR1, syscall.SIGHUP} {
		dir := sweepDir(t, strings.Replace(endless, "DEAF", strconv.FormatBool(i == 0), 1))
		command := coinProgram(t, dir, "run", "--no-report", "--workers", "2")
		wait := start(t, command)
		awaitStatus(t, dir, "done\n")
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		wait().expect(t, 3, "the same command resumes")
		if rows := storedTable(t, dir, "out/*/runs/*.parquet"); len(rows) != 50 || countRowsWith(rows, "error=(null)") != 50 {
			t.Errorf("%v left %d rows, want the 50 quick ones and no failure", signal, len(rows))
		}
		withCoin(t, dir, "status").expect(t, 0, "stopped")
	}
}

func TestASweepUnderNohupOutlivesTheTerminal(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, strings.Replace(endless, "DEAF", "false", 1))
	command := inShell(t, `trap "" HUP`, coinProgram(t, dir, "run", "--no-report"))
	wait := start(t, command)
	awaitStatus(t, dir, "running")
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	wait().expect(t, 3, "terminated")
}

// inShell makes the command start after a line of shell.
func inShell(t *testing.T, setup string, command *exec.Cmd) *exec.Cmd {
	shell := exec.CommandContext(t.Context(), "sh", append([]string{"-c", setup + `; exec "$@"`, "sh"}, command.Args...)...)
	shell.Dir, shell.Env = command.Dir, command.Env
	return shell
}

func TestStoppingEarlyLeavesTheWholeCurve(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, `
experiments:
  first: {kind: coin, seeds: 1e6, params: {wait: 1 ms, points: {from: 1, to: 8}}}
  second: {kind: coin, seeds: 1e6, params: {wait: 1 ms, points: {from: 1, to: 8}}}
`)
	runCoins(t, dir, "--for", "2s", "--workers", "4").expect(t, 3, "--for 2s")
	summary := storedTable(t, dir, "out/*/summary.parquet")
	if len(summary) != 16 || countRowsWith(summary, " runs=0 ") > 0 {
		t.Errorf("not every cell has runs:\n%s", strings.Join(summary, "\n"))
	}
}

func TestASecondRunIsRefusedAndADeadOneIsNot(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, strings.Replace(endless, "DEAF", "false", 1))
	first := coinProgram(t, dir, "run", "--only", "long")
	wait := start(t, first)
	awaitStatus(t, dir, "running")
	pid := strconv.Itoa(first.Process.Pid)
	runCoins(t, dir).expect(t, 2, pid)
	runCoins(t, dir, "--only", "long", "--shard", "0/2").expect(t, 2, pid)
	runCoins(t, dir, "--only", "quick").expect(t, 0, "50 new runs")

	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wait()
	withCoin(t, dir, "status").expect(t, 0, "died", pid)
	runCoins(t, dir, "--for", "0.1s").expect(t, 3)
}

func TestStatusNamesTheShardsThatDied(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin, cases: [{wait: 3000 s}, {wait: 2000 s}, {points: 1}]}}")
	runCoins(t, dir, "--shard", "2/5").expect(t, 0)
	victim, survivor := coinProgram(t, dir, "run", "--shard", "0/5"), coinProgram(t, dir, "run", "--shard", "1/5", "--no-report")
	waitVictim, waitSurvivor := start(t, victim), start(t, survivor)
	awaitStatus(t, dir, "running 0-1")
	if err := victim.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	waitVictim()
	withCoin(t, dir, "status").expect(t, 0, "done 2; running 1; died 0; not started 3-4")
	if err := survivor.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	waitSurvivor().expect(t, 3)
}

// killable takes over a second, so that kills fall before, during and after
// checkpoints, and as its shorter experiments are closed and summarised.
const killable = `
experiments:
  slow:
    kind: coin
    seeds: 1200
    params: {wait: 2 ms, points: [1, 2, 3], fault: panic}
    record: {tosses: 2, seeds: 700}
  precise:
    kind: coin
    seeds: 1e5
    until: {halfwidth: 0.03}
    params: {wait: 1 ms, bias: [0.05, 0.5]}
  totals: {kind: coin, seeds: 10000, keep: summary}
  quick: {kind: coin, seeds: 200, record: {tosses: true}}
`

func TestRandomKillsEndInTheReferenceRows(t *testing.T) {
	t.Parallel()
	kills := 4
	if slowTests() {
		kills = 200
	}
	dir := sweepDir(t, killable)
	runCoins(t, dir, "--workers", "64").expect(t, 4)
	want := storedResults(t, filepath.Join(dir, "out"))
	const killsASweep, together = 2, 8
	slots := make(chan struct{}, together)
	var sweeps sync.WaitGroup
	for sweep := range kills / killsASweep {
		slots <- struct{}{}
		sweeps.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprint("sweep", sweep), func(t *testing.T) {
				out, random := t.TempDir(), rand.New(rand.NewPCG(uint64(sweep), 0))
				for range killsASweep {
					// Squaring favours the start, where most files are made.
					moment := random.Float64()
					killAfter(t, coinProgram(t, dir, "run", "--no-report", "--workers", "4", "--out", out), time.Duration(moment*moment*1.4e9))
					storedTable(t, out, "*/*/*.parquet")
					storedTable(t, out, "*/*.parquet")
				}
				runCoins(t, dir, "--workers", "64", "--out", out).expect(t, 4)
				expectSameRows(t, "after kills", storedResults(t, out), want)
				withCoin(t, dir, "verify", out, "--sample", "0").expect(t, 0)
			})
		})
	}
	sweeps.Wait()
}

func killAfter(t *testing.T, command *exec.Cmd, delay time.Duration) {
	wait := start(t, command)
	defer time.AfterFunc(delay, func() { _ = command.Process.Kill() }).Stop()
	if ended := wait(); ended.code != -1 {
		ended.expect(t, 4)
	}
}

func TestLimitsOfTheShellAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin}, b: {kind: coin}, c: {kind: coin}}")
	start(t, inShell(t, "ulimit -n 32", coinProgram(t, dir, "run")))().expect(t, 2, "ulimit -n")
	// The race detector maps more than any such limit allows.
	if runtime.GOOS == "linux" && !testing.Short() {
		start(t, inShell(t, "ulimit -v 4000000", coinProgram(t, dir, "run", "--set", "c.megabytes=4000")))().expect(t, 2, "of memory")
	}
	if files := filesUnder(t, dir); len(files) != 1 {
		t.Errorf("a refused sweep wrote %v", files)
	}
}

// A limit on the size of files makes writes fail as on a full disk.
func TestAFullDiskLosesNothingCommitted(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 100}}")
	runCoins(t, dir).expect(t, 0)
	before := storedTable(t, dir, "out/a/runs/*.parquet")

	full := inShell(t, "ulimit -f 64", coinProgram(t, dir, "run", "--set", "a.seeds=1e12"))
	start(t, full)().expect(t, 1, filepath.Join("out", "a"), "file too large")
	if after := storedTable(t, dir, "out/a/runs/*.parquet"); slices.ContainsFunc(before, func(row string) bool { return !slices.Contains(after, row) }) {
		t.Error("committed rows were lost")
	}
	runCoins(t, dir, "--set", "a.seeds=5000").expect(t, 0)
	runCoins(t, dir, "--set", "a.seeds=5000", "--out", "unbroken").expect(t, 0)
	expectSameRows(t, "resumed", storedResults(t, filepath.Join(dir, "out")), storedResults(t, filepath.Join(dir, "unbroken")))
}
