package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestShardsEndInTheRowsOfOneProcess(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, mixedCoins)
	runCoins(t, dir).expect(t, 0)
	want := storedResults(t, filepath.Join(dir, "out"))
	expectWhole := func(out string) {
		t.Helper()
		expectSameRows(t, out, storedResults(t, filepath.Join(dir, out)), want)
		withCoin(t, dir, "verify", out).expect(t, 0)
		runCoins(t, dir, "--out", out).expect(t, 0, "Nothing to run")
	}
	together := func(out string, count int, shards ...int) {
		t.Helper()
		var waits []func() result
		for _, i := range shards {
			waits = append(waits, start(t, coinProgram(t, dir, "run", "--no-report", "--out", out, "--shard", fmt.Sprintf("%d/%d", i, count))))
		}
		for _, wait := range waits {
			wait().expect(t, 0)
		}
	}

	together("shared", 4, 0, 1, 2, 3)
	expectWhole("shared")

	together("regrouped", 5, 1, 4)
	together("regrouped", 3, 0, 1, 2)
	expectWhole("regrouped")

	// These sources overlap, also within blocks of totals.
	together("a", 2, 0)
	together("b", 2, 1)
	together("c", 3, 1)
	withCoin(t, dir, "merge", "merged", "c", "a", "b").expect(t, 0)
	withCoin(t, dir, "merge", "merged", "a", "out", "c").expect(t, 0, "plain: 0 new runs", "totals: 0 new runs")
	expectWhole("merged")
}

func TestMergeRefusesWhatIsNoResults(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin}}")
	runCoins(t, dir).expect(t, 0)
	withCoin(t, dir, "merge", "merged", "out", "typo").expect(t, 2, "typo")
	if _, err := os.Stat(filepath.Join(dir, "merged")); err == nil {
		t.Error("a refused merge made its folder")
	}
	withCoin(t, dir, "status", "typo").expect(t, 2, "typo")
	withCoin(t, dir, "verify", "typo").expect(t, 2, "typo")
}

func TestVerifyFindsDamageAndRunMendsIt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string, data []byte) error{
		"flipped": func(path string, data []byte) error {
			data[len(data)/3] ^= 1
			return os.WriteFile(path, data, 0o666)
		},
		"missing": func(path string, _ []byte) error { return os.Remove(path) },
		"twice": func(path string, data []byte) error {
			return os.WriteFile(filepath.Join(filepath.Dir(path), "copy.parquet"), data, 0o666)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := sweepDir(t, "experiments: {a: {kind: coin, seeds: 1000}, b: {kind: coin, seeds: 10}}")
			runCoins(t, dir).expect(t, 0)
			want := storedTable(t, dir, "out/a/runs/*.parquet")
			paths, _ := filepath.Glob(filepath.Join(dir, "out/a/runs/*.parquet"))
			data, err := os.ReadFile(paths[0])
			if err != nil {
				t.Fatal(err)
			}
			if err := damage(paths[0], data); err != nil {
				t.Fatal(err)
			}
			withCoin(t, dir, "verify").expect(t, 1, filepath.Join("a", "runs"), "--repair", "b: ok")
			withCoin(t, dir, "verify", "--repair").expect(t, 0)
			runCoins(t, dir).expect(t, 0)
			withCoin(t, dir, "verify").expect(t, 0, "a: ok")
			expectSameRows(t, "mended", storedTable(t, dir, "out/a/runs/*.parquet"), want)
		})
	}
}

func TestRepairDoesNotClaimToMendAUsersFile(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, "experiments: {a: {kind: coin}}")
	runCoins(t, dir).expect(t, 0)
	writeFile(t, dir, "out/a/runs/mine.parquet", "mine")
	withCoin(t, dir, "verify", "--repair").expect(t, 1, "mine.parquet", "move them elsewhere")
}
