package store

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

// benchPlan has 24 parameters, and the first of a perceptron's seven results.
func benchPlan(cells, results int) *Plan {
	kind := &experiments.Kind{Name: "bench", Version: 1}
	for i := range 24 {
		kind.Params = append(kind.Params, experiments.Param{Name: fmt.Sprint("p", i), Type: experiments.Int, Default: 1000 + i})
	}
	types := []experiments.Type{experiments.Bool, experiments.Bool, experiments.Bool, experiments.Int, experiments.Int, experiments.Float, experiments.Float}
	for i, t := range types[:results] {
		kind.Results = append(kind.Results, experiments.Result{Name: fmt.Sprint("r", i), Type: t})
	}
	plan := &Plan{Name: "bench", Kind: kind}
	for i := range cells {
		plan.Cells = append(plan.Cells, must(kind.CellOf(map[string]any{"p0": i / 300, "p1": i % 300})))
	}
	return plan
}

// benchBatch has a quarter of its runs converge, with heavy-tailed counts.
func benchBatch(b testing.TB, spans []experiments.Span) *experiments.Batch {
	batch, random := new(experiments.Batch), rand.New(rand.NewPCG(1, 2))
	batch.Reset(b.Context(), nil, spans)
	for row := range batch.Rows {
		if c := batch.Columns; random.IntN(4) == 0 {
			if c[0].Bools[row] = true; len(c) > 1 {
				epochs := math.Min(5/random.Float64(), 1000)
				c[1].Bools[row], c[3].Ints[row], c[4].Ints[row], c[5].Floats[row] = true, int64(epochs), int64(2.3*epochs), 0
			}
		}
	}
	return batch
}

func BenchmarkStoreRuns(b *testing.B) {
	const rows = 1 << 14
	for _, results := range []int{1, 7} {
		plan := benchPlan(19, results)
		batch, out := benchBatch(b, []experiments.Span{{Cell: plan.Cells[0], Count: rows}}), b.TempDir()
		b.Run(fmt.Sprint("write/results=", results), func(b *testing.B) {
			w := must(Open(out, plan, Options{Fresh: true}))
			stage := w.NewStage()
			for i := range b.N {
				batch.Spans[0].Cell, batch.Spans[0].Seed = plan.Cells[i%19], int64(i/19*rows)
				if err := stage.Append(batch); err != nil {
					b.Fatal(err)
				}
			}
			if err := w.Close(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(must(w.Finish()).Bytes())/float64(b.N*rows), "B/run")
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/run")
		})
		b.Run(fmt.Sprint("read/results=", results), func(b *testing.B) {
			f, left := must(Read(out, plan.Name, nil)), b.N*rows
			for left > 0 && len(f.files) > 0 {
				err := f.Scan(Query{Table: RunsTable}, func(chunk *columnar.Chunk) error {
					if left -= chunk.Rows; left <= 0 {
						return Stop
					}
					return nil
				})
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/run")
		})
	}
}

// BenchmarkStoreCells is all that the store does for a sweep of one-seed cells.
func BenchmarkStoreCells(b *testing.B) {
	const cells, perBatch = 100_000, 1000
	plan := benchPlan(cells, 7)
	spans := make([]experiments.Span, perBatch)
	for i := range spans {
		spans[i] = experiments.Span{Cell: plan.Cells[0], Count: 1}
	}
	batch := benchBatch(b, spans)
	for b.Loop() {
		w := must(Open(b.TempDir(), plan, Options{}))
		stage := w.NewStage()
		var err error
		for i, cell := range plan.Cells {
			if spans[i%perBatch].Cell = cell; i%perBatch == perBatch-1 {
				err = errors.Join(err, stage.Append(batch))
			}
		}
		if err = errors.Join(err, w.Close()); err != nil {
			b.Fatal(err)
		}
		must(must(w.Finish()).Summaries(plan.Cells))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*cells), "ns/cell")
}
