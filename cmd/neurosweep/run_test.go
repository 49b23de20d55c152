package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// mixedCoins has every feature that affects which runs there are.
const mixedCoins = `
experiments:
  plain:
    kind: coin
    seeds: {from: 5, count: 300}
    params: {points: [1, 2, 3]}
    record: {tosses: 2, seeds: 40}
  precise:
    kind: coin
    seeds: 1e6
    until: {halfwidth: 0.04}
    params: {bias: [0, 0.1, 0.5]}
  rare:
    kind: coin
    seeds: 2000
    until: {events: 10}
    params: {bias: [0, 0.02]}
  totals:
    kind: coin
    seeds: 9000
    keep: summary
    params: {points: [1, 2]}
`

func TestRowsDoNotDependOnWorkers(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, mixedCoins)
	runCoins(t, dir, "--workers", "1").expect(t, 0, "plain", "totals")
	want := storedResults(t, filepath.Join(dir, "out"))
	for _, workers := range []string{"2", "3", "7", "16"} {
		runCoins(t, dir, "--workers", workers, "--out", workers).expect(t, 0)
		expectSameRows(t, workers+" workers", storedResults(t, filepath.Join(dir, workers)), want)
	}
	if rows := storedTable(t, dir, "out/totals/runs/*.parquet"); len(rows) > 0 {
		t.Errorf("keep: summary stored %d rows", len(rows))
	}
	if n := countRowsWith(storedTable(t, dir, "out/totals/summary.parquet"), " runs=9000 "); n != 2 {
		t.Errorf("%d cells have all their runs in the summary, want 2", n)
	}
}

func TestExtendingCostsOnlyTheNewRuns(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 100, params: {points: [10, 30], bias: 0.3}}}")
	runCoins(t, dir).expect(t, 0, "Ran 200 new runs")
	writeFile(t, dir, "experiments.yaml", "experiments: {a: {params: {bias: 0.3, points: [10, 20, 30]}, seeds: 150, kind: coin}}")
	if plan := withCoin(t, dir, "plan").expect(t, 0).stdout; !regexp.MustCompile(`coin +3 +450 +200 +250 `).MatchString(plan) {
		t.Errorf("plan does not count 450 runs, 200 done and 250 to run:\n%s", plan)
	}
	runCoins(t, dir).expect(t, 0, "Ran 250 new runs")
	runCoins(t, dir).expect(t, 0, "Nothing to run")
	runCoins(t, dir, "--out", "unbroken").expect(t, 0)
	expectSameRows(t, "extended", storedResults(t, filepath.Join(dir, "out")), storedResults(t, filepath.Join(dir, "unbroken")))

	runCoins(t, dir, "--set", "a.points=20").expect(t, 0, "Nothing to run")
	if rows := storedTable(t, dir, "out/a/runs/*.parquet"); len(rows) != 450 {
		t.Errorf("%d rows are left after cells left the file, want 450", len(rows))
	}
}

func TestRefiningUntilEndsWhereAFreshSweepDoes(t *testing.T) {
	t.Parallel()
	const file = "experiments: {a: {kind: coin, seeds: SEEDS, until: {of: draw, halfwidth: WIDTH}, params: {points: [1, 2]}}}"
	dir := t.TempDir()
	for _, step := range [][2]string{{"50", "0.05"}, {"1e5", "0.05"}, {"1e5", "0.015"}} {
		writeFile(t, dir, "experiments.yaml", strings.NewReplacer("SEEDS", step[0], "WIDTH", step[1]).Replace(file))
		runCoins(t, dir).expect(t, 0, "new runs")
	}
	runCoins(t, dir).expect(t, 0, "Nothing to run")
	runCoins(t, dir, "--out", "fresh").expect(t, 0)
	expectSameRows(t, "refined", storedResults(t, filepath.Join(dir, "out")), storedResults(t, filepath.Join(dir, "fresh")))
}

func TestRecordingLaterFillsInTheTables(t *testing.T) {
	t.Parallel()
	const file = "experiments: {a: {kind: coin, seeds: 20, params: {points: [1, 2]}, RECORD}}"
	dir := t.TempDir()
	for _, step := range []struct{ record, output string }{
		{"keep: runs", "40 new runs"},
		{"record: {tosses: 1, seeds: 3}", "6 new runs"},
		{"record: {tosses: 3, seeds: 5}", "10 new runs"},
		{"record: {tosses: 3, seeds: 5}", "Nothing to run"},
	} {
		writeFile(t, dir, "experiments.yaml", strings.Replace(file, "RECORD", step.record, 1))
		runCoins(t, dir).expect(t, 0, step.output)
	}
	if rows := storedTable(t, dir, "out/a/tosses/*.parquet"); len(rows) != 2*5*3 {
		t.Errorf("%d recorded rows, want 30", len(rows))
	}
	runCoins(t, dir, "--out", "fresh").expect(t, 0)
	expectSameRows(t, "filled in", storedResults(t, filepath.Join(dir, "out")), storedResults(t, filepath.Join(dir, "fresh")))
}

func TestChangedDataOrKindIsRefused(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 3, params: {data: mine.csv}}}")
	writeFile(t, dir, "mine.csv", "x,y\n1,1\n2,0\n")
	runCoins(t, dir).expect(t, 0)
	withCoin(t, dir, "verify").expect(t, 0, "3 recomputed")
	before := storedResults(t, filepath.Join(dir, "out"))

	newer := coinProgram(t, dir, "run")
	newer.Env = append(newer.Env, coinVersion+"=2")
	start(t, newer)().expect(t, 2, "version", "--fresh")
	writeFile(t, dir, "mine.csv", "x,y\n5,1\n2,0\n")
	runCoins(t, dir).expect(t, 2, "mine.csv", "--fresh")
	withCoin(t, dir, "plan").expect(t, 2, "mine.csv", "--fresh")
	expectSameRows(t, "after refusals", storedResults(t, filepath.Join(dir, "out")), before)

	runCoins(t, dir, "--fresh").expect(t, 0, "Moved the earlier results", "3 new runs")
	if rows := storedTable(t, dir, "out/*/runs/*.parquet"); len(rows) != 6 {
		t.Errorf("%d old and new rows, want 6", len(rows))
	}
}

func TestFailedRunsAreRows(t *testing.T) {
	t.Parallel()
	for fault, message := range map[string]string{"panic": "fell off", "error": "on its edge", "overflow": "draw is +Inf"} {
		dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 100, params: {fault: "+fault+"}}}")
		failed := runCoins(t, dir).expect(t, 4, "3 runs failed", message)
		rows := storedTable(t, dir, "out/a/runs/*.parquet")
		if len(rows) != 100 || countRowsWith(rows, message) != 3 || countRowsWith(rows, "error=(null)") != 97 || countRowsWith(rows, "draw=(null)") != 3 {
			t.Fatalf("%s: want 97 good rows and 3 failed, got\n%s", fault, strings.Join(rows, "\n"))
		}
		runCoins(t, dir).expect(t, 4, "Nothing to run")
		hint := regexp.MustCompile("`neurosweep (replay .*)`").FindStringSubmatch(failed.stderr)
		withCoin(t, dir, strings.Fields(hint[1])...).expect(t, 4, message, "matches the stored row")
	}
}

func TestProgressCountsFailuresLive(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 1e6, params: {fault: error, wait: 1 ms}}}")
	stopped := runCoins(t, dir, "--for", "2s").expect(t, 3)
	if !regexp.MustCompile(`(?m)^ +\d+% .* \d+ failed .* runs/s +ETA \d`).MatchString(stopped.stderr) || strings.Contains(stopped.stderr, "\r") {
		t.Errorf("no plain line with failures, rate and ETA in\n%s", stopped.stderr)
	}
}

func TestMistakesAreCaughtBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	const good = "experiments:\n  good: {kind: coin}\n"
	for _, c := range []struct{ file, flags, message string }{
		{good + "  bad: {kind: coin, params: {bais: 1}}", "", "experiments.yaml:3:"},
		{good + "  huge: {kind: coin, params: {megabytes: 1e9}}", "", "of memory"},
		{good + "  large: {kind: coin, params: {megabytes: 900}}", "--memory 500MB", "experiments.yaml:3:"},
		{good, "--shard 4/4", "0/4 to 3/4"},
		{good, "--shard 0/2 --fresh", "--fresh"},
		{good, "--workers 0", "--workers"},
		{good, "--only god", `"good"`},
		{good, "missing.yaml", "missing.yaml"},
	} {
		dir := sweepDir(t, c.file)
		for _, command := range []string{"run", "plan"} {
			withCoin(t, dir, append([]string{command}, strings.Fields(c.flags)...)...).expect(t, 2, c.message)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("%q %s: something was written", c.file, c.flags)
		}
	}
	dir := sweepDir(t, good)
	for _, limit := range []string{"8", "0s", "8:00", "999999d"} {
		runCoins(t, dir, "--for", limit).expect(t, 2, "8h")
	}
	runCoins(t, dir, "--for", "1d 30 MIN").expect(t, 0)
	command := coinProgram(t, dir, "run")
	command.Env = append(command.Env, "NEUROSWEEP_ISA=sse9")
	start(t, command)().expect(t, 2, "avx2")
}

func TestPlanIsImmediateAndWritesNothing(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, `
experiments:
  many: {kind: coin, seeds: 1e11, params: {points: {from: 1, to: 10}}}
  long: {kind: coin, params: {wait: 3000 s}}
`)
	plan := withCoin(t, dir, "plan").expect(t, 0, "1,000,000,000,000", " TB")
	if !regexp.MustCompile(`(?m)^long .* (4\d|5\d) min`).MatchString(plan.stdout) {
		t.Errorf("the long run is not timed at about 50 min:\n%s", plan.stdout)
	}
	if files := filesUnder(t, dir); len(files) != 1 {
		t.Errorf("plan wrote %v", files)
	}
}

func TestManyCellsMakeFewFiles(t *testing.T) {
	t.Parallel()
	cells := 2000
	if slowTests() {
		cells = 100_000
	}
	dir := sweepDir(t, "experiments: {a: {kind: coin, params: {points: {from: 1, to: "+strconv.Itoa(cells)+"}}}}")
	if quiet := runCoins(t, dir, "--quiet").expect(t, 0); quiet.stderr != "" || !strings.HasPrefix(quiet.stdout, "a: coin") {
		t.Errorf("--quiet printed %+v", quiet)
	}
	if rows := storedTable(t, dir, "out/a/runs/*.parquet"); len(rows) != cells {
		t.Errorf("%d rows, want %d", len(rows), cells)
	}
	if files := filesUnder(t, dir); len(files) > 12 {
		t.Errorf("%d files: %v", len(files), files)
	}
}
