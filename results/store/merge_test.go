package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
)

func (s sweep) merge(t testing.TB, out, source string) int {
	t.Helper()
	added, err := Merge(t.Context(), out, source, "dice", s.kinds(), func(w *Writer, spans []experiments.Span) error {
		stage := w.NewStage()
		return stage.Append(compute(stage, spans))
	})
	if err == nil {
		_, err = Summarize(out, "dice", s.kinds())
	}
	if err != nil {
		t.Fatal(err)
	}
	return int(added)
}

func TestMergeCountsOverlapOnce(t *testing.T) {
	t.Parallel()
	rows := diceSweep(150).with(recording(3, 1))
	for _, s := range []sweep{rows, rows.with(recording()).with(summaryOnly)} {
		first, second, out := s.with(seedRange(0, 100)).into(t), s.with(seedRange(50, 150)).into(t), t.TempDir()
		expectRuns(t, s.merge(t, out, first), 300)
		expectRuns(t, s.merge(t, out, second), 150)
		for _, source := range []string{first, second, out} {
			expectRuns(t, s.merge(t, out, source), 0)
		}
		s.expectSame(t, out, s.into(t))
		expectRuns(t, s.run(t, out), 0)
	}
}

func TestMergingGrowingTotalsAgainComputesNothing(t *testing.T) {
	t.Parallel()
	s, out, sources := diceSweep(0).with(summaryOnly), t.TempDir(), []string{t.TempDir(), t.TempDir()}
	for _, s.to = range []int64{100, 300} {
		for i, source := range sources {
			runs := s.with(shard(i, 2)).run(t, source)
			expectRuns(t, int(must(Merge(t.Context(), out, source, "dice", s.kinds(), nil))), runs)
		}
	}
	expectRuns(t, s.run(t, out), 0)
	s.expectSame(t, out, s.into(t))
}

func TestMergeCopiesLargeFilesAndCanBeStopped(t *testing.T) {
	t.Parallel()
	s := diceSweep(40).with(recording(4, 0))
	s.cells = []map[string]any{{"steps": 1500}}
	out, source := s.with(shard(1, 2)).into(t), s.with(shard(0, 2)).into(t)
	if size := must(os.Stat(filesOf(source, "trace")[0])).Size(); size < copiedWhole {
		t.Fatalf("the source has only %d bytes", size)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Merge(stopped, out, source, "dice", s.kinds(), nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	expectRuns(t, s.merge(t, out, source), 37)
	s.expectSame(t, out, s.into(t))
}

func TestMergeKeepsTheCellsOfBoth(t *testing.T) {
	t.Parallel()
	s := diceSweep(5)
	out := s.with(func(s *sweep) { s.cells = s.cells[:2] }).into(t)
	s.merge(t, out, s.with(func(s *sweep) { s.cells = s.cells[1:] }).into(t))
	if cells := s.read(t, out).Plan.Cells; !slices.EqualFunc(cells, s.plan().Cells, func(a, b *experiments.Cell) bool { return a.ID == b.ID }) {
		t.Errorf("the plan has %d cells", len(cells))
	}
}

func TestVerifyFindsAnyFlippedByte(t *testing.T) {
	t.Parallel()
	s := diceSweep(3).with(recording(1, 0))
	out := s.into(t)
	for _, path := range []string{filesOf(out, "trace")[0], filepath.Join(out, "dice", planFile)} {
		sound := must(os.ReadFile(path))
		file := must(os.OpenFile(path, os.O_WRONLY, 0))
		for at := range sound {
			must(file.WriteAt([]byte{sound[at] ^ 1<<(at%8)}, int64(at)))
			if err := withPart(path, (*part).check); !isFlaw(err) {
				t.Fatalf("a flip at byte %d of %s gives %v", at, path, err)
			}
			must(file.WriteAt(sound[at:at+1], int64(at)))
		}
		file.Close()
	}
}

func flip(t *testing.T, path string, at int) {
	data := must(os.ReadFile(path))
	data[(at+len(data))%len(data)] ^= 0x10
	writeFile(t, path, data)
}

func TestRepairLeavesOnlyWhatWasLostToRecompute(t *testing.T) {
	t.Parallel()
	s := diceSweep(30).with(recording(2, 0))
	start := s.with(seedRange(0, 10)).into(t) // a first row group of 30 runs
	s.run(t, start)
	for name, c := range map[string]struct {
		harm    func(out, runs string)
		problem string
		lost    int
	}{
		"rows":    {func(_, runs string) { flip(t, runs, 100) }, "30 rows at byte 4", 30},
		"records": {func(out, _ string) { flip(t, filesOf(out, "trace")[0], 100) }, "damaged", 30},
		"footer":  {func(_, runs string) { flip(t, runs, -20) }, "footer", 0},
		"cut":     {func(_, runs string) { writeFile(t, runs, must(os.ReadFile(runs))[:500]) }, "cut short", 90},
		"summary": {func(out, _ string) { flip(t, filepath.Join(out, "dice", summaryFile), 50) }, summaryFile, 0},
		"plan":    {func(out, _ string) { flip(t, filepath.Join(out, "dice", planFile), 50) }, "plan", 0},
		"missing": {func(_, runs string) { os.Remove(runs) }, "missing", 90},
		"twice": {func(out, runs string) {
			writeFile(t, filepath.Join(filepath.Dir(runs), "copy.parquet"), must(os.ReadFile(runs)))
			must(Summarize(out, "dice", s.kinds()))
			expectSameSummary(t, out, start)
		}, "copy.parquet: duplicate runs: 90", 0},
	} {
		t.Run(name, func(t *testing.T) {
			out := copyOf(t, start)
			c.harm(out, filesOf(out, RunsTable)[0])
			s.expectProblems(t, out, c.problem)
			if aside := must(Repair(t.Context(), out, "dice", s.kinds())); (aside == "") != (name == "missing") {
				t.Errorf("the flawed file went to %q", aside)
			}
			s.expectProblems(t, out)
			expectRuns(t, s.run(t, out), c.lost)
			s.expectSame(t, out, start)
		})
	}
}

func TestDamageIsNeverReadOrCopied(t *testing.T) {
	t.Parallel()
	s := diceSweep(10)
	out := s.into(t)
	flip(t, filesOf(out, RunsTable)[0], 100)
	_, exportErr := s.read(t, out).Export(t.Context(), Query{Table: RunsTable}, filepath.Join(out, "runs.csv"))
	_, mergeErr := Merge(t.Context(), t.TempDir(), out, "dice", s.kinds(), nil)
	if _, err := os.Stat(filepath.Join(out, "runs.csv")); !isFlaw(exportErr) || !isFlaw(mergeErr) || err == nil {
		t.Errorf("export gives %v, and merge %v", exportErr, mergeErr)
	}
	expectRuns(t, s.with(seedRange(0, 20)).run(t, out), 30)
	s.expectProblems(t, out, "damaged")
}
