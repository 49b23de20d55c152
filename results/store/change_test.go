package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

func withKind(edit func(*experiments.Kind)) func(*sweep) {
	return func(s *sweep) {
		s.kind = diceKind()
		edit(s.kind)
	}
}

func withData(path, digest string) func(*sweep) {
	return func(s *sweep) {
		s.cells = []map[string]any{{"data": &experiments.DataFile{Path: path, Digest: digest}}}
	}
}

func TestAChangeIsRefusedUntilFresh(t *testing.T) {
	t.Parallel()
	before := diceSweep(10).with(withData("a.csv", "1"))
	start := before.into(t)
	for text, edit := range map[string]func(*sweep){
		"data file a.csv":             withData("./a.csv", "2"),
		"from dice to coin":           withKind(func(k *experiments.Kind) { k.Name = "coin" }),
		"from version 1 to version 2": withKind(func(k *experiments.Kind) { k.Version = 2 }),
		"from 10 ms to 20 ms":         withKind(func(k *experiments.Kind) { k.Params[1].Default = 20 }),
		"parameter label":             withKind(func(k *experiments.Kind) { k.Params[3].Name = "title" }),
		"column wait_ms":              withKind(func(k *experiments.Kind) { k.Results[2].Unit = "" }),
		"table notes":                 withKind(func(k *experiments.Kind) { k.Tables[1].Name = "remarks" }),
	} {
		out, after := copyOf(t, start), before.with(edit)
		_, err := after.try(out)
		expectRefusal(t, err, text, "--fresh")
		expectRefusal(t, CheckMerge(after.into(t), start, "dice", before.kinds()), "cannot be merged")
		before.expectSame(t, out, start)

		notes := filepath.Join(out, "dice", RunsTable, "notes.txt")
		writeFile(t, notes, []byte("mine"))
		expectRuns(t, after.with(fresh).run(t, out), 10)
		after.expectSame(t, out, after.into(t))
		if string(must(os.ReadFile(notes))) != "mine" {
			t.Error("--fresh touched a file of the user's")
		}
		aside := t.TempDir()
		if err := os.Rename(filepath.Join(out, "dice.old-1"), filepath.Join(aside, "dice")); err != nil {
			t.Fatal(err)
		}
		before.expectSame(t, aside, start)
	}
	expectRuns(t, before.with(withData("moved.csv", "1")).run(t, start), 0)
	expectRuns(t, before.with(withData("b.csv", "2")).run(t, start), 10)
}

func TestResultsOpenWithoutTheirKind(t *testing.T) {
	t.Parallel()
	s := diceSweep(10)
	out := s.into(t)
	want := rowsOf(t, s.read(t, out), Query{Table: RunsTable})
	for _, kinds := range [][]*experiments.Kind{nil, s.with(withKind(func(k *experiments.Kind) { k.Version++ })).kinds()} {
		f := must(Summarize(out, "dice", kinds))
		if expectRefusal(t, f.Stale, "dice"); !slices.Equal(rowsOf(t, f, Query{Table: RunsTable}), want) {
			t.Error("the rows differ")
		}
		expectSameSummary(t, out, s.into(t))
	}
}

func TestAKindThatGainsColumnsKeepsOneSchema(t *testing.T) {
	t.Parallel()
	old := diceSweep(50).with(recording(2, 0))
	out := old.with(shard(0, 2)).into(t)
	old.with(shard(1, 2)).run(t, out)
	old.with(recording()).with(summaryOnly).with(seedRange(60, 70)).run(t, out)
	grown := old.with(seedRange(0, 60)).with(withKind(func(k *experiments.Kind) {
		k.Params = slices.Insert(k.Params, 1, experiments.Param{Name: "spin", Type: experiments.Float, Default: 1.5})
		k.Results = slices.Insert(k.Results, 0, experiments.Result{Name: "odd", Type: experiments.Bool})
	}))
	unwritten := rowsOf(t, grown.read(t, out), Query{Table: RunsTable})
	expectRuns(t, grown.run(t, out), 30)
	for _, path := range filesOf(out, RunsTable) {
		reader := must(file.OpenParquetFile(path, false))
		if schema := reader.MetaData().Schema; schema.NumColumns() != 17 || schema.Column(3).Name() != "spin" {
			t.Errorf("%s has the old schema", path)
		}
		reader.Close()
	}
	f := grown.read(t, out)
	if !slices.Equal(rowsOf(t, f, Query{Table: RunsTable, Seeds: seedsOf(&experiments.Span{Count: 50})}), unwritten) || !strings.Contains(unwritten[0], ", 1.5, ") {
		t.Error("the old rows changed, or lack the default")
	}
	if summary := must(f.Summaries(f.Plan.Cells))[1]; summary.Stat("odd").N != 10 || summary.Stat("zero").N != 70 {
		t.Errorf("the new result must be null in old runs: %+v", summary)
	}
	grown.expectProblems(t, out)
	_, err := old.try(out)
	expectRefusal(t, err, "spin")
}

func TestTheUsersFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	s := diceSweep(5).with(recording(1, 0))
	for _, name := range []string{"dice", "dice/runs", "dice/trace", "dice/summary.parquet", "dice/" + planFile} {
		out := t.TempDir()
		writeFile(t, filepath.Join(out, name), []byte("mine"))
		for _, s := range []sweep{s, s.with(fresh)} {
			_, err := s.try(out)
			expectRefusal(t, err, filepath.Join(out, name), "in the way")
		}
		if string(must(os.ReadFile(filepath.Join(out, name)))) != "mine" {
			t.Errorf("%s changed", name)
		}
	}

	out := t.TempDir()
	names := []string{"notes.txt", "runs/part-0.parquet", "runs/x.tmp", "runs/.hidden.parquet", tempDir + "/all.tmp", "plots/a.parquet"}
	for _, name := range names {
		writeFile(t, filepath.Join(out, "dice", name), []byte(name))
	}
	s.run(t, out)
	s.with(fresh).run(t, out)
	must(Repair(t.Context(), out, "dice", s.kinds()))
	s.expectProblems(t, out, "part-0.parquet: not written by neurosweep")
	for _, name := range names {
		if string(must(os.ReadFile(filepath.Join(out, "dice", name)))) != name {
			t.Errorf("%s changed", name)
		}
	}
	for _, name := range []string{summaryFile, "runs/copy.parquet"} {
		_, err := s.read(t, out).Export(t.Context(), Query{Table: RunsTable}, filepath.Join(out, "dice", name))
		expectRefusal(t, err, "stored results")
	}
	for _, name := range []string{"a.csv", "a.jsonl", "a.parquet", "a.arrow"} {
		for _, table := range []string{SummaryTable, RunsTable, "trace"} { // each replaces the last
			must(s.read(t, out).Export(t.Context(), Query{Table: table}, filepath.Join(out, name)))
		}
		writeFile(t, filepath.Join(out, name), []byte("cell,size,label\n1,2,yes\n"))
		_, err := s.read(t, out).Export(t.Context(), Query{Table: RunsTable}, filepath.Join(out, name))
		expectRefusal(t, err, "not an earlier export")
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	t.Parallel()
	s := diceSweep(1)
	out := s.into(t)
	end := must(ending(noRows, header{Format: formatVersion + 1}, nil, nil))
	writeFile(t, filesOf(out, RunsTable)[0], append([]byte(columnar.Magic), end...))
	_, err := s.try(out)
	expectRefusal(t, err, "later neurosweep")
}

// testdata/v1 was written by this sweep and must never be written again: it
// stands for the folders that users already have.
func formatOneSweeps() []sweep {
	s := diceSweep(100).with(func(s *sweep) {
		s.cells = append(s.cells, map[string]any{"data": &experiments.DataFile{Path: "a.csv", Digest: "1"}})
	})
	return []sweep{s, s.with(seedRange(0, 4)).with(recording(2, 1)), s.with(seedRange(0, 200)).with(summaryOnly)}
}

func TestAFolderOfFormatOneOpensAndGoesOn(t *testing.T) {
	t.Parallel()
	out, reference := copyOf(t, "testdata/v1"), t.TempDir()
	sweeps := formatOneSweeps()
	sweeps[0].expectProblems(t, out)
	for _, s := range sweeps {
		expectRuns(t, s.run(t, out), 0)
		s.run(t, reference)
	}
	sweeps[0].expectSame(t, out, reference)
	longer := sweeps[0].with(seedRange(0, 210)).with(recording(3, 1))
	longer.run(t, out)
	longer.expectSame(t, out, longer.into(t))
}
