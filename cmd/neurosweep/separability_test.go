package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// exportedColumn maps one column of an experiment's runs to another.
func exportedColumn(t *testing.T, dir, name, key, value string) map[string]string {
	t.Helper()
	neurosweep(t, dir, "export", name, name+".csv").expect(t, 0)
	rows, err := csv.NewReader(strings.NewReader(readText(t, dir, name+".csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for _, row := range rows[1:] {
		values[row[slices.Index(rows[0], key)]] = row[slices.Index(rows[0], value)]
	}
	return values
}

func TestReferenceDataSetsGetTheirVerdicts(t *testing.T) {
	folder := filepath.Join(repository, "testdata", "reference", "datasets")
	var want map[string]bool
	if err := json.Unmarshal([]byte(readText(t, folder, "separable.json")), &want); err != nil {
		t.Fatal(err)
	}
	names := slices.Sorted(maps.Keys(want))
	dir := sweepDir(t, "experiments: {files: {kind: separability, params: {data: ["+strings.Join(names, ".csv, ")+".csv]}}}")
	for _, name := range names {
		writeFile(t, dir, name+".csv", readText(t, folder, name+".csv"))
	}
	neurosweep(t, dir, "run", "--no-report").expect(t, 0)
	got := exportedColumn(t, dir, "files", "data", "separable")
	for _, name := range names {
		if got[name+".csv"] != fmt.Sprint(want[name]) {
			t.Errorf("%s: separable is %q, want %v", name, got[name+".csv"], want[name])
		}
	}
	neurosweep(t, dir, "replay", "files", "--seed", "0", "--where", "data=xor.csv").expect(t, 0, "these 4 points", "row 5")
}

func TestABadCellIsNamedByRowAndColumn(t *testing.T) {
	dir := sweepDir(t, "experiments:\n  mine:\n    kind: separability\n    params:\n      data: mine.csv\n")
	writeFile(t, dir, "mine.csv", "Ward 3\r\n\r\ndose;age;well\r\n1,5;40;Yes\r\n2,5;;No\r\n")
	neurosweep(t, dir, "run").expect(t, 2, "experiments.yaml:5:", `mine.csv, row 5, column 2 ("age"): the cell is empty`)
}

func TestTheRunnerCountsThresholdFunctions(t *testing.T) {
	text := "experiments:\n"
	for arity := 1; arity <= 4; arity++ {
		text += fmt.Sprintf("  n%d: {kind: gates, seeds: %d, params: {arity: %[1]d}}\n", arity, 1<<(1<<arity))
	}
	out := neurosweep(t, sweepDir(t, text), "run", "--no-report").expect(t, 0).stdout
	for _, row := range []string{`1 +4 +4 `, `2 +16 +14 `, `3 +256 +104 `, `4 +65536 +1882 `} {
		if !regexp.MustCompile(`(?m)^ *` + row).MatchString(out) {
			t.Errorf("no row %q in:\n%s", row, out)
		}
	}
}

func TestSeparabilityAndPLAMeetTheSameSets(t *testing.T) {
	dir := sweepDir(t, `experiments:
  proved: {kind: separability, seeds: 200, params: &data {points: 9, dims: 3, inputs: centered}}
  learned: {kind: pla, seeds: 200, params: *data}
`)
	neurosweep(t, dir, "run", "--no-report").expect(t, 0)
	proved, learned := exportedColumn(t, dir, "proved", "seed", "separable"), exportedColumn(t, dir, "learned", "seed", "separable")
	if len(proved) != 200 || !maps.Equal(proved, learned) {
		t.Errorf("separability gives %v, and pla %v", proved, learned)
	}
}
