package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// python starts a script in dir, with an interpreter that has pandas, pyarrow and DuckDB.
func python(t *testing.T, dir string, args ...string) result {
	t.Helper()
	command := exec.CommandContext(t.Context(), os.Getenv("NEUROSWEEP_PYTHON"), args...)
	command.Dir = dir
	return start(t, command)()
}

func skipWithoutPython(t *testing.T) {
	t.Helper()
	if os.Getenv("NEUROSWEEP_PYTHON") == "" {
		t.Skip("set NEUROSWEEP_PYTHON to a Python with pandas, pyarrow and duckdb")
	}
}

func TestTheSnippetsOfTheResultsPageRun(t *testing.T) {
	skipWithoutPython(t)
	dir := t.TempDir()
	for _, b := range blocksOf(readText(t, repository, "docs", "results.md")) {
		switch b.language {
		case "yaml":
			saveYAML(t, dir, b.text)
		case "sh":
			runCommands(t, dir, b.text, false)
		case "python":
			python(t, dir, "-c", b.text).expect(t, 0, "0.6875", "17.917") // Cover's value and 10·ln 6
		case "sql":
			python(t, dir, "-c", "import duckdb, sys; print(duckdb.sql(sys.argv[1]).fetchall())", b.text).expect(t, 0, "[(18.0, 5), (25.0, 10)]")
		}
	}
}

func TestOtherReadersAgreeDuringAndAfterASweep(t *testing.T) {
	skipWithoutPython(t)
	script, err := filepath.Abs(filepath.Join("testdata", "readers.py"))
	if err != nil {
		t.Fatal(err)
	}
	dir := sweepDir(t, `experiments:
  learning: {kind: pla, seeds: 50000, params: {points: [3, 9, 30], bias: [true, false]}}
  gates: {kind: gates, seeds: 256, params: {arity: 3}}
  neurons: {kind: lif, seeds: 3, params: {neurons: 200, duration: 1 s, current: [0 mV, 20 mV], noise: [0, 2 mV]}, record: {spikes: true, voltage: 9}}
`)
	neurosweep(t, dir, "run", "--no-report", "--shard", "1/2").expect(t, 0)
	neurosweep(t, dir, "run", "--no-report").expect(t, 0)
	for name, tables := range map[string][]string{"learning": {"runs"}, "gates": {"runs"}, "neurons": {"runs", "spikes", "voltage"}} {
		for _, table := range tables {
			neurosweep(t, dir, "export", name, name+"-"+table+".arrow", "--table", table).expect(t, 0)
		}
	}
	python(t, dir, script, "finished").expect(t, 0, "5 tables agree")

	dir = sweepDir(t, "experiments: {live: {kind: lif, seeds: 1e9, params: {neurons: 2000, duration: 1 s, noise: 1 mV}, record: {spikes: 2}}}")
	wait := start(t, program(t, dir, "run", "--no-report", "--workers", "1", "--for", "5s"))
	python(t, dir, script, "live").expect(t, 0, "saw the table grow")
	wait().expect(t, 3)
}
