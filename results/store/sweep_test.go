package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// diceKind has every type of parameter, result and table. Its results are
// simple functions of the seed, and testdata/v1 holds some of them.
func diceKind() *experiments.Kind {
	return &experiments.Kind{
		Name: "dice", Version: 1,
		Params: []experiments.Param{
			{Name: "sides", Type: experiments.Int, Default: 6},
			{Name: "tau", Type: experiments.Float, Unit: experiments.Millisecond, Default: 10},
			{Name: "loaded", Type: experiments.Bool, Default: false},
			{Name: "label", Type: experiments.Text},
			{Name: "data", Type: experiments.File},
			{Name: "fails", Type: experiments.Int, Default: 0},
			{Name: "steps", Type: experiments.Int, Default: 2},
		},
		Results: []experiments.Result{
			{Name: "zero", Type: experiments.Bool, Theory: func(c *experiments.Cell) float64 { return 1 / float64(c.Int("sides")) }},
			{Name: "face", Type: experiments.Int},
			{Name: "wait_ms", Type: experiments.Float, Unit: experiments.Millisecond},
			{Name: "word", Type: experiments.Text},
			{Name: "faces", Type: experiments.IntList},
		},
		Tables: []experiments.Table{
			{Name: "trace", Counted: "dice", Columns: []experiments.Result{{Name: "die", Type: experiments.Int}, {Name: "height", Type: experiments.Float}}},
			{Name: "notes", Columns: []experiments.Result{{Name: "height", Type: experiments.Float}}},
		},
		Run: experiments.EachRun(rollDice),
	}
}

func rollDice(r experiments.Run) error {
	face := r.Seed * 7919 % 104729 % int64(r.Int("sides"))
	r.SetBool("zero", face == 0)
	if face != 1 {
		r.SetInt("face", face)
		r.Batch.Column("faces").IntLists[r.Row] = slices.Repeat([]int64{face, -r.Seed}, int(face%3))[: face%3 : face%3]
	}
	if face != 2 {
		r.SetFloat("wait_ms", r.Float("tau")/float64(r.Seed%1000+1))
	}
	r.SetText("word", []string{"", "=1+1", "µ,\"x\"\n"}[face%3])
	if dice := min(r.Span.Recording("trace"), 4); dice > 0 {
		var die []int64
		var height []float64
		for i := range dice * int64(r.Int("steps")) {
			die, height = append(die, i%dice), append(height, float64(r.Seed+i/dice)+float64(i%dice)/8)
		}
		r.Write("trace", experiments.Ints(die), experiments.Floats(height))
	}
	if face == 3 {
		r.Write("notes", experiments.Floats([]float64{math.NaN(), 1}))
	}
	if n := int64(r.Int("fails")); n > 0 && r.Seed%n == n-1 {
		return fmt.Errorf("die %d fell off the table", r.Seed)
	}
	return nil
}

// sweep is a small stand-in for the runner.
type sweep struct {
	kind        *experiments.Kind
	cells       []map[string]any
	from, to    int64
	record      []int64
	summaryOnly bool
	options     Options
	// batch is the number of runs in a batch, and commitEvery counts batches.
	batch, commitEvery int
}

func diceSweep(to int64) sweep {
	return sweep{kind: diceKind(), to: to, batch: 37, cells: []map[string]any{
		{"sides": 20, "tau": 0.3, "label": "=cmd", "fails": 9}, {}, {"loaded": true, "sides": 4},
	}}
}

func (s sweep) with(edit func(*sweep)) sweep {
	edit(&s)
	return s
}

func (s sweep) plan() *Plan {
	plan := &Plan{Name: "dice", Kind: s.kind, Seeds: seeds.Range{From: s.from, To: s.to}, SummaryOnly: s.summaryOnly}
	for _, params := range s.cells {
		plan.Cells = append(plan.Cells, must(s.kind.CellOf(params)))
	}
	return plan
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// missing cuts the runs that are lacking into spans, and keeps the shard's.
func (s sweep) missing(f *Folder) (spans []experiments.Span) {
	for from := s.from; from < s.to; from += int64(s.batch) {
		if shard := s.options.Shard; shard.Count > 1 && int(from)/s.batch%shard.Count != shard.Index {
			continue
		}
		want := seeds.Set{{From: from, To: min(from+int64(s.batch), s.to)}}
		for _, cell := range f.Plan.Cells {
			done := f.Stored(cell.ID)
			for table, count := range s.record {
				if count > 0 {
					done = done.Intersect(f.Recorded(table, cell.ID, count))
				}
			}
			for _, r := range want.Minus(done) {
				spans = append(spans, experiments.Span{Cell: cell, Seed: r.From, Count: int(r.Len()), Record: s.record})
			}
		}
	}
	return spans
}

type stageHost struct {
	experiments.Host
	stage *Stage
}

// Record drops the error, which Append then returns.
func (h stageHost) Record(table int, cell *experiments.Cell, seed int64, columns []experiments.Column) {
	_ = h.stage.Record(table, cell, seed, columns)
}

func compute(stage *Stage, spans []experiments.Span) *experiments.Batch {
	batch := new(experiments.Batch)
	batch.Reset(context.Background(), stageHost{stage: stage}, slices.Clone(spans))
	if err := batch.Kind.Run(batch); err != nil {
		panic(err)
	}
	return batch
}

// try runs what is missing, and says how many runs that was.
func (s sweep) try(out string) (runs int, err error) {
	w, err := Open(out, s.plan(), s.options)
	if err != nil {
		return 0, err
	}
	stage, batches := w.NewStage(), 0
	for spans := range slices.Chunk(s.missing(w.Folder), 2) {
		batch := compute(stage, spans)
		runs, batches, err = runs+batch.Rows, batches+1, stage.Append(batch)
		if err == nil && s.commitEvery > 0 && batches%s.commitEvery == 0 {
			err = w.Commit()
		}
		if err != nil {
			break
		}
	}
	if err != nil {
		return runs, errors.Join(err, w.Close())
	}
	_, err = w.Finish()
	return runs, err
}

func (s sweep) run(t testing.TB, out string) int {
	t.Helper()
	runs, err := s.try(out)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func (s sweep) into(t testing.TB) string {
	t.Helper()
	out := t.TempDir()
	s.run(t, out)
	return out
}

func (s sweep) kinds() []*experiments.Kind { return []*experiments.Kind{s.kind} }

func (s sweep) read(t testing.TB, out string) *Folder {
	t.Helper()
	f, err := Read(out, "dice", s.kinds())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// rowsOf gives a table's rows as sorted text.
func rowsOf(t testing.TB, f *Folder, q Query) (rows []string) {
	t.Helper()
	err := f.Scan(q, func(chunk *columnar.Chunk) error {
		for row := range chunk.Rows {
			rows = append(rows, fmt.Sprintf("%#v", chunk.Row(row)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(rows)
	return rows
}

// expectSame compares every table, and the summary byte for byte.
func (s sweep) expectSame(t testing.TB, got, want string) {
	t.Helper()
	a, b := s.read(t, got), s.read(t, want)
	if !slices.Equal(a.Tables(), b.Tables()) {
		t.Fatalf("the tables are %v, want %v", a.Tables(), b.Tables())
	}
	for _, table := range b.Tables() {
		if _, err := b.Layout(table); err != nil {
			continue
		}
		if x, y := rowsOf(t, a, Query{Table: table}), rowsOf(t, b, Query{Table: table}); !slices.Equal(x, y) {
			t.Fatalf("table %s differs: it has %d rows, want %d", table, len(x), len(y))
		}
	}
	expectSameSummary(t, got, want)
	s.expectProblems(t, got)
}

func expectSameSummary(t testing.TB, got, want string) {
	t.Helper()
	if !slices.Equal(must(os.ReadFile(filepath.Join(got, "dice", summaryFile))), must(os.ReadFile(filepath.Join(want, "dice", summaryFile)))) {
		t.Fatal("summary.parquet differs")
	}
}

// expectProblems checks that verify finds one problem for each text.
func (s sweep) expectProblems(t testing.TB, out string, texts ...string) {
	t.Helper()
	_, problems, err := Verify(context.Background(), out, "dice", s.kinds())
	if err != nil || len(problems) != len(texts) {
		t.Fatalf("verify gives %v, %v; want %q", problems, err, texts)
	}
	for i, text := range texts {
		if !strings.Contains(problems[i].Path+": "+problems[i].What, text) {
			t.Fatalf("verify gives %v, want %q", problems[i], text)
		}
	}
}

func expectRefusal(t testing.TB, err error, texts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*Refusal](err); !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not say %q", err, text)
		}
	}
}

func expectRuns(t testing.TB, got, want int) {
	t.Helper()
	if got != want {
		t.Fatalf("%d runs, want %d", got, want)
	}
}

func filesOf(out, table string) []string {
	return must(filepath.Glob(filepath.Join(out, "dice", table, "*")))
}

func copyOf(t testing.TB, out string) string {
	t.Helper()
	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(out)); err != nil {
		t.Fatal(err)
	}
	return copied
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func recording(counts ...int64) func(*sweep) { return func(s *sweep) { s.record = counts } }
func seedRange(from, to int64) func(*sweep)  { return func(s *sweep) { s.from, s.to = from, to } }
func summaryOnly(s *sweep)                   { s.summaryOnly = true }
func fresh(s *sweep)                         { s.options.Fresh = true }

func shard(index, count int) func(*sweep) {
	return func(s *sweep) { s.options.Shard = Shard{index, count} }
}
