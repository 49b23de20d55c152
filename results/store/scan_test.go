package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

func TestExportsDoNotDependOnTheOrderOfWork(t *testing.T) {
	t.Parallel()
	s := diceSweep(200).with(recording(2, 1))
	plain, sharded := s.into(t), s.with(shard(2, 3)).into(t)
	s.run(t, sharded)
	for _, table := range s.read(t, plain).Tables() {
		var files [2][]byte
		for i, out := range []string{plain, sharded} {
			path := filepath.Join(out, "export.csv")
			must(s.read(t, out).Export(t.Context(), Query{Table: table}, path))
			files[i] = must(os.ReadFile(path))
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("the exports of %s differ", table)
		}
	}
}

func TestQueriesPickCellsAndSeeds(t *testing.T) {
	t.Parallel()
	s := diceSweep(100).with(recording(2, 0))
	f := s.read(t, s.into(t))
	q := Query{Cells: func(c *experiments.Cell) bool { return c.Int("sides") < 10 }, Seeds: seeds.Set{{From: 30, To: 40}, {From: 99, To: 500}}}
	for table, want := range map[string]int{RunsTable: 22, "trace": 88, SummaryTable: 2} {
		q.Table = table
		expectRuns(t, len(rowsOf(t, f, q)), want)
		if count, known := f.Count(q); known != (table != "trace") || known && count != int64(want) {
			t.Errorf("%s: counted %d", table, count)
		}
	}
	expectRefusal(t, f.Scan(Query{Table: "notes"}, nil), "record")
	expectRefusal(t, f.Scan(Query{Table: "spikes"}, nil), "runs, summary, trace")
}

// The runs fill all the windows, and many row groups.
func TestALargeTableIsReadWholeAndStartsInOrder(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("stores 2·10^7 runs")
	}
	const rows, batches = 100_000, 100
	plan, out := benchPlan(2, 1), t.TempDir()
	w := must(Open(out, plan, Options{}))
	stage, batch := w.NewStage(), benchBatch(t, []experiments.Span{{Cell: plan.Cells[0], Count: rows}})
	var err error
	for i := range 2 * batches {
		batch.Spans[0].Cell, batch.Spans[0].Seed = plan.Cells[1-i%2], int64(batches-1-i/2)*rows
		err = errors.Join(err, stage.Append(batch))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	seen, read := coverage{}, int64(0)
	err = must(Read(out, plan.Name, nil)).Scan(Query{Table: RunsTable}, func(c *columnar.Chunk) error {
		for _, span := range c.Spans {
			inOrder := span.Cell.ID == plan.Cells[read/(rows*batches)].ID && span.Seed == read%(rows*batches)
			if read < windows*windowRows && !inOrder || c.Columns[0].Bools[span.Row] != batch.Columns[0].Bools[span.Seed%rows] {
				return fmt.Errorf("row %d is wrong", read)
			}
			seen.add(span.Cell.ID, extent{seedsOf(&span), whole})
			read += int64(span.Count)
		}
		return nil
	})
	if distinct := seen.seeds(plan.Cells[0].ID).Count() + seen.seeds(plan.Cells[1].ID).Count(); err != nil || read != 2*rows*batches || distinct != read {
		t.Fatalf("read %d rows, %d distinct: %v", read, distinct, err)
	}
}
