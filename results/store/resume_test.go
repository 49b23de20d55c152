package store

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

func TestRowsReadBackAsTheyWereComputed(t *testing.T) {
	t.Parallel()
	s := diceSweep(100)
	f := s.read(t, s.into(t))
	var want []string
	for _, cell := range f.Plan.Cells {
		batch := compute(nil, []experiments.Span{{Cell: cell, Count: 100}})
		for row := range batch.Rows {
			values := slices.Concat([]any{cell.ID, int64(row)}, cell.Values, make([]any, 6))
			if message, failed := batch.Failures[row]; failed {
				values[14] = message
			} else {
				for i := range batch.Columns {
					values[9+i] = batch.Columns[i].Value(row)
				}
			}
			want = append(want, fmt.Sprintf("%#v", values))
		}
	}
	if slices.Sort(want); !slices.Equal(rowsOf(t, f, Query{Table: RunsTable}), want) {
		t.Fatal("the rows differ")
	}
	failures := must(f.Failures())
	if len(failures) != 1 || failures[0].Seed != 8 || failures[0].Message != "die 8 fell off the table" {
		t.Errorf("failures: %v", failures)
	}
	summary := must(f.Summaries(f.Plan.Cells))[0]
	if zero := summary.Stat("zero"); summary.Runs != 100 || summary.Failed != 11 || zero.N != 89 || zero.Theory != 0.05 {
		t.Errorf("summary: %+v", summary)
	}
}

func TestExtendingCostsOnlyTheNewRuns(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(100), t.TempDir()
	s.cells = []map[string]any{{"sides": 10}, {"sides": 30}}
	expectRuns(t, s.run(t, out), 200)
	s.cells, s.to = []map[string]any{{"sides": 30}, {"sides": 20}, {"sides": 10}}, 150
	expectRuns(t, s.run(t, out), 250)
	before := must(os.Stat(filepath.Join(out, "dice", summaryFile)))
	expectRuns(t, s.run(t, out), 0)
	if !os.SameFile(before, must(os.Stat(filepath.Join(out, "dice", summaryFile)))) {
		t.Error("a run that did nothing rewrote the summary")
	}
	s.expectSame(t, out, s.into(t))

	s.cells = s.cells[:1]
	s.run(t, out)
	if f := s.read(t, out); len(f.Plan.Cells) != 1 || len(rowsOf(t, f, Query{Table: SummaryTable})) != 3 {
		t.Error("cells that left the plan must stay in the summary")
	}
}

func TestFilesFollowTheDataAndNotTheCheckpoints(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(0).with(recording(1, 0)), t.TempDir()
	s.cells, s.batch, s.commitEvery = s.cells[:1], 1, 1
	var before []byte
	for _, s.to = range []int64{2, 4, 6, fullGroups + 4} {
		s.run(t, out)
		files := filesOf(out, RunsTable)
		if len(files) != 1 || len(filesOf(out, "trace")) != 1 || len(filesOf(out, tempDir)) != 0 {
			t.Fatalf("files: %v, %v", files, filesOf(out, tempDir))
		}
		now := must(os.ReadFile(files[0]))
		if !bytes.HasPrefix(now, before) {
			t.Error("a longer file moved the rows of the one that it replaced")
		}
		before = now[:bytes.Index(now, []byte(`{"format"`))]
	}
	s.commitEvery = 0
	s.expectSame(t, out, s.into(t))
}

func TestRecordsAreFilledInLater(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(50), t.TempDir()
	s.run(t, out)
	expectRuns(t, s.with(recording(1, 0)).with(seedRange(0, 10)).run(t, out), 30)
	expectRuns(t, s.with(recording(3, 0)).with(seedRange(5, 20)).run(t, out), 45)
	expectRuns(t, s.with(recording(2, 0)).with(seedRange(5, 20)).run(t, out), 0)
	s = s.with(recording(experiments.All, 1))
	expectRuns(t, s.run(t, out), 150)
	expectRuns(t, s.run(t, out), 0)
	s.expectSame(t, out, s.into(t))
	// 5 of the 150 runs fail, and the others record 2 steps of 4 dice.
	expectRuns(t, len(rowsOf(t, s.read(t, out), Query{Table: "trace"})), 145*8)
}

func TestLongRecordsStreamThroughTheDisk(t *testing.T) {
	t.Parallel()
	s, out := diceSweep(3).with(recording(4, 0)), t.TempDir()
	s.cells = []map[string]any{{"steps": 50_000}, {"steps": 20_000}, {"steps": 50_000, "fails": 2}}
	w := must(Open(out, s.plan(), Options{}))
	stage := w.NewStage()
	compute(stage, s.missing(w.Folder)[:1])
	stage.Discard()
	compute(w.NewStage(), s.missing(w.Folder)[:1]) // a worker that never returns
	if err := w.Close(); err != nil || len(filesOf(out, "trace"))+len(filesOf(out, tempDir)) > 0 {
		t.Fatalf("batches that were not appended left files: %v", err)
	}
	s.run(t, out)
	next := map[[2]int64]int64{}
	err := s.read(t, out).Scan(Query{Table: "trace"}, func(c *columnar.Chunk) error {
		for _, span := range c.Spans {
			i := next[[2]int64{span.Cell.ID, span.Seed}]
			for row := span.Row; row < span.Row+span.Count; row, i = row+1, i+1 {
				if c.Columns[0].Ints[row] != i%4 || c.Columns[1].Floats[row] != float64(span.Seed+i/4)+float64(i%4)/8 {
					return fmt.Errorf("row %d of seed %d is wrong", i, span.Seed)
				}
			}
			next[[2]int64{span.Cell.ID, span.Seed}] = i
		}
		return nil
	})
	var rows int64
	for _, n := range next {
		rows += n
	}
	if err != nil || len(next) != 8 || rows != 4*(5*50_000+3*20_000) {
		t.Fatalf("%d rows of %d runs: %v", rows, len(next), err)
	}
}

func TestKeepingOnlyTheSummary(t *testing.T) {
	t.Parallel()
	const edge = 1 << 16 // of the first block
	rows := diceSweep(0).with(seedRange(edge-200, edge+200))
	totals, reference := rows.with(summaryOnly), rows.into(t)

	out := totals.with(seedRange(edge-50, edge+50)).into(t)
	expectRuns(t, totals.run(t, out), 900)
	expectSameSummary(t, out, reference)
	_, err := totals.read(t, out).Layout(RunsTable)
	expectRefusal(t, err, "keep: summary")
	if len(filesOf(out, RunsTable)) != 0 || len(filesOf(out, blocksTable)) != 1 {
		t.Error("want no rows and one file of totals")
	}

	expectRuns(t, rows.with(seedRange(edge-100, edge+100)).run(t, out), 600)
	expectSameSummary(t, out, reference)
	expectRuns(t, rows.run(t, out), 600)
	rows.expectSame(t, out, reference)
	expectRuns(t, totals.run(t, reference), 0)
}

func TestTotalsCanBeCheckedByComputingThemAgain(t *testing.T) {
	t.Parallel()
	s := diceSweep(0).with(seedRange(1<<16-100, 1<<16+300)).with(summaryOnly)
	f := s.read(t, s.into(t))
	for first, same := range map[int64]bool{s.from: true, s.from + 1: false} {
		block := must(f.SmallestBlocks())[f.Plan.Cells[0].ID]
		expectRuns(t, int(block.Seeds.Count()), 100)
		block.Add(compute(nil, []experiments.Span{{Cell: f.Plan.Cells[0], Seed: first, Count: 100}}))
		if differences := block.Differences(); (len(differences) == 0) != same {
			t.Errorf("from seed %d: %q", first, differences)
		}
	}
}

func TestBlocksAreFewAndAligned(t *testing.T) {
	t.Parallel()
	blocks := 0
	for seed := int64(0); seed < 1e12; blocks++ {
		block := blockOf(seed)
		if block.From != seed || blockOf(block.To-1) != block || seed%block.Len() != 0 {
			t.Fatalf("seed %d is in %v", seed, block)
		}
		seed = block.To
	}
	if blocks >= 400 {
		t.Errorf("%d blocks", blocks)
	}
}

func TestLiveTotalsOnManyWorkers(t *testing.T) {
	t.Parallel()
	s := diceSweep(2000).with(recording(1, 1))
	out, reference := s.with(seedRange(0, 300)).into(t), s.into(t)
	w := must(Open(out, s.plan(), Options{Live: true}))
	var workers errgroup.Group
	for spans := range slices.Chunk(s.missing(w.Folder), 20) {
		workers.Go(func() error {
			stage := w.NewStage()
			for span := range slices.Chunk(spans, 1) {
				if err := stage.Append(compute(stage, span)); err != nil {
					return err
				}
			}
			return errors.Join(w.Rest(), w.Commit())
		})
	}
	if err := errors.Join(workers.Wait(), w.Close()); err != nil {
		t.Fatal(err)
	}
	for _, want := range must(s.read(t, reference).Summaries(w.Folder.Plan.Cells)) {
		if got := w.Stat(want.Cell, 2); fmt.Sprint(got) != fmt.Sprint(want.Stats[2]) || math.IsNaN(got.Hi) {
			t.Errorf("got %v, want %v", got, want.Stats[2])
		}
	}
	must(w.Finish())
	s.expectSame(t, out, reference)
	if err := w.NewStage().Append(compute(nil, []experiments.Span{{Cell: w.Folder.Plan.Cells[0], Count: 1}})); !errors.Is(err, ErrClosed) {
		t.Errorf("appending after Close gives %v", err)
	}
}

func TestAFailureAtEveryWriteLosesNothingCommitted(t *testing.T) {
	t.Parallel()
	rows := diceSweep(12).with(recording(2, 1)).with(func(s *sweep) { s.batch, s.commitEvery = 4, 2 })
	for name, s := range map[string]sweep{"rows": rows, "totals": rows.with(recording()).with(summaryOnly)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start, reference, steps := s.with(seedRange(0, 4)).into(t), s.into(t), map[string]int{}
			for at := 1; ; at += 1 + 6*boolRank(testing.Short()) {
				out, step, failed := copyOf(t, start), 0, ""
				var mu sync.Mutex
				faulty := s
				faulty.options.Disk.Fault = func(op, _ string) error {
					mu.Lock()
					defer mu.Unlock()
					if step++; step == at {
						failed = op
					}
					if step == at || step > at && at%2 == 0 { // once, or from then on
						return syscall.ENOSPC
					}
					return nil
				}
				_, err := faulty.try(out)
				if failed == "" {
					break
				}
				if steps[failed]++; !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), filepath.Dir(out)) {
					t.Fatalf("a failed %s at step %d gives %v", failed, at, err)
				}
				s.expectProblems(t, out)
				expectInStep(t, s, out)
				if runs := s.run(t, out); runs > 24 || len(filesOf(out, tempDir)) > 0 {
					t.Fatalf("after step %d: %d runs, and %v", at, runs, filesOf(out, tempDir))
				}
				s.expectSame(t, out, reference)
			}
			if len(steps) != 4 && !testing.Short() {
				t.Errorf("failed only %v", steps)
			}
		})
	}
}

// expectInStep checks that no stored run lacks its records.
func expectInStep(t *testing.T, s sweep, out string) {
	f := s.read(t, out)
	for _, cell := range f.Plan.Cells {
		for table, count := range s.record {
			if bare := f.Stored(cell.ID).Minus(f.Recorded(table, cell.ID, count)); len(bare) > 0 {
				t.Fatalf("runs %v lack table %d", bare, table)
			}
		}
	}
}

func TestAnyHistoryEndsInTheSameResults(t *testing.T) {
	t.Parallel()
	final := diceSweep(24).with(recording(3, 1)).with(func(s *sweep) { s.batch = 5 })
	reference := final.into(t)
	history := rapid.Custom(func(t *rapid.T) sweep {
		from, count := rapid.Int64Range(0, 23).Draw(t, "from"), rapid.IntRange(1, 3).Draw(t, "shards")
		s := final.with(seedRange(from, rapid.Int64Range(from+1, 24).Draw(t, "to"))).
			with(shard(rapid.IntRange(0, count-1).Draw(t, "shard"), count)).
			with(recording(rapid.Int64Range(0, 3).Draw(t, "dice"), rapid.Int64Range(0, 1).Draw(t, "notes")))
		if rapid.IntRange(0, 2).Draw(t, "keep") == 0 {
			return s.with(recording()).with(summaryOnly)
		}
		return s
	})
	for seed := range 12 {
		out, other, done := t.TempDir(), t.TempDir(), seeds.Set(nil)
		for i, s := range rapid.SliceOfN(history, 6, 6).Example(seed) {
			s.run(t, []string{out, other}[i%2])
			for _, span := range s.missing(newFolder("", s.plan())) {
				done = done.Union(seedsOf(&span))
			}
		}
		final.merge(t, out, other)
		f := final.read(t, out)
		for _, summary := range must(f.Summaries(f.Plan.Cells)) {
			expectRuns(t, int(summary.Runs), int(done.Count()))
		}
		final.run(t, out)
		final.expectSame(t, out, reference)
	}
}
