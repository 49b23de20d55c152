package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/cmd/cli"
	"github.com/neurosweep/neurosweep/experiments"
)

const shownSweep = `experiments:
  tosses:
    kind: coin
    seeds: 40
    params: {points: [1, 2, 3], wait: 0.001 ms, fault: panic}
    record: {tosses: 2, seeds: 1}
  totals: {kind: coin, seeds: 10, keep: summary}
`

func TestShowAndExport(t *testing.T) {
	dir := sweepDir(t, shownSweep)
	runCoins(t, dir).expect(t, 4)

	t.Run("summary", func(t *testing.T) {
		shown := withCoin(t, dir, "show", "tosses").expect(t, 0, "points", "heads", "95% CI", "1 failed").stdout
		if strings.Contains(shown, "bias") || strings.Contains(shown, "\x1b") {
			t.Errorf("a fixed default or colour in a pipe:\n%s", shown)
		}
	})
	t.Run("rows", func(t *testing.T) {
		withCoin(t, dir, "show", "tosses", "--table", "runs", "--limit", "5").expect(t, 0, "The first 5 of 120 rows")
		withCoin(t, dir, "show", "tosses", "--table", "runs", "--where", "points=2", "--where", "wait=1us").expect(t, 0, "40 rows", "fell off")
		withCoin(t, dir, "show", "tosses", "--table", "tosses").expect(t, 0, "height", "6 rows")
	})
	t.Run("export", func(t *testing.T) {
		withCoin(t, dir, "export", "tosses", "all.parquet").expect(t, 0, "120 rows")
		expectSameRows(t, "the export", storedTable(t, dir, "all.parquet"), storedTable(t, dir, "out/tosses/runs/*.parquet"))
		withCoin(t, dir, "export", "tosses", "some.csv", "--where", "points=1,3").expect(t, 0)
		withCoin(t, dir, "export", "totals", "totals.jsonl").expect(t, 0)
		if lines := strings.Count(readText(t, dir, "some.csv"), "\n"); lines != 81 || !strings.Contains(readText(t, dir, "totals.jsonl"), `"heads_p"`) {
			t.Errorf("%d lines of CSV, or no summary", lines)
		}
	})
	t.Run("mistakes", func(t *testing.T) {
		for args, message := range map[string]string{
			"show toses":                         `"tosses"`,
			"show tosses --where points=9":       "points: 1, 2, 3",
			"show tosses --where piont=1":        "points",
			"show tosses --limit -1":             "--limit",
			"show totals --table runs":           "keep: summary",
			"show totals --table tosses":         "record: {tosses: true}",
			"export tosses x.csv --table summry": `"summary"`,
			"export tosses x.xls":                ".parquet",
			"replay tosses --seed 1":             "points: 1, 2, 3",
		} {
			withCoin(t, dir, strings.Fields(args)...).expect(t, 2, message)
		}
	})
	t.Run("replay", func(t *testing.T) {
		withCoin(t, dir, "replay", "tosses", "--seed", "7", "--where", "points=2").expect(t, 0, "matches the stored row", "tosses: 4 rows")
		withCoin(t, dir, "replay", "tosses", "--seed", "32", "--where", "points=2").expect(t, 4, "fell off the table", "coin_test.go")
		withCoin(t, dir, "replay", "totals", "--seed", "010").expect(t, 0, "no stored row", "seed 10")
		withCoin(t, dir, "replay", "totals", "--seed", "1e3").expect(t, 0, "seed 1000")
	})
	t.Run("cells that left the file", func(t *testing.T) {
		runCoins(t, dir, "--set", "tosses.points=[3, 4]").expect(t, 4)
		withCoin(t, dir, "show", "tosses").expect(t, 0, "2 cells")
		withCoin(t, dir, "show", "tosses", "--all").expect(t, 0, "4 cells")
		withCoin(t, dir, "replay", "tosses", "--where", "points=1").expect(t, 0, "matches")
	})
}

func TestReplayDrawsTheNumPyPerceptron(t *testing.T) {
	dir := sweepDir(t, "experiments:\n  five: {kind: pla, seeds: {from: 137, count: 1}, params: {rng: numpy}}\n")
	neurosweep(t, dir, "run", "--no-report").expect(t, 0)
	shown := neurosweep(t, dir, "replay", "five", "--seed", "137").expect(t, 0, "matches the stored row").stdout
	if words := strings.Join(strings.Fields(shown), " "); !strings.Contains(words, "epochs 13 updates 25") {
		t.Error(shown)
	}
	pictures := 0
	for line := range strings.Lines(shown) {
		if path, found := strings.CutSuffix(line, ".png\n"); found {
			pictures++
			if _, err := os.Stat(filepath.Join(dir, path+".pdf")); err != nil {
				t.Error(err)
			}
		}
	}
	if pictures == 0 {
		t.Error("no picture:\n" + shown)
	}
}

func TestAKindsFaultsAreNamedAndCostNoResults(t *testing.T) {
	drift := 0.0
	kind := &experiments.Kind{
		Name: "drift", Version: 1, Results: []experiments.Result{{Name: "x", Type: experiments.Float}},
		Tables: []experiments.Table{{Name: "path", Columns: []experiments.Result{{Name: "y", Type: experiments.Float}}}},
		Run: experiments.EachRun(func(r experiments.Run) error {
			r.SetFloat("x", drift)
			r.Write("path", experiments.Floats([]float64{1}))
			return nil
		}),
		Findings: func([]experiments.Summary) []experiments.Finding { panic("no findings") },
		Pictures: func(experiments.Recorded) []experiments.Figure { panic("no pictures") },
	}
	dir := sweepDir(t, "experiments:\n  a: {kind: drift, record: {path: true}}\n")
	execute := func(args ...string) result {
		var stdout, stderr strings.Builder
		code := cli.Execute(context.Background(), append(args, "--out", filepath.Join(dir, "out")), &stdout, &stderr, kind)
		return result{stdout.String(), stderr.String(), code}
	}
	execute("run", filepath.Join(dir, "experiments.yaml")).expect(t, 0, "no findings")
	expectInPage(t, readText(t, dir, "out", "report.html"), "no findings", "no pictures")
	drift = 0.5
	execute("replay", "a").expect(t, 1, "x is stored as 0 but is now 0.5", "no pictures")
}
