package separability

import (
	"context"
	"fmt"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

// BenchmarkRun draws and decides one run an operation.
func BenchmarkRun(b *testing.B) {
	for _, size := range []struct {
		points, dims int
		inputs       string
	}{
		{11, 2, "uniform"}, {100, 2, "uniform"}, {5, 2, "binary"}, {4, 1, "uniform"}, {8, 3, "uniform"},
		{22, 10, "gaussian"}, {22, 10, "binary"}, {42, 20, "uniform"}, {42, 20, "binary"},
		{102, 50, "gaussian"}, {102, 50, "uniform"}, {102, 50, "binary"}, {402, 200, "gaussian"},
		{10, 1000, "gaussian"}, {10000, 3, "uniform"}, {2000, 1000, "gaussian"},
	} {
		b.Run(fmt.Sprintf("%dx%d-%s", size.points, size.dims, size.inputs), func(b *testing.B) {
			cell := kindtest.Cell(b, Kind, kindtest.Params{"points": size.points, "dims": size.dims, "inputs": size.inputs})
			var batch experiments.Batch
			batch.Reset(context.Background(), quiet{}, []experiments.Span{{Cell: cell, Count: b.N}})
			if err := run(&batch); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(Cost(cell).Nanos, "estimate-ns")
		})
	}
}

type quiet struct{ experiments.Host }

func (quiet) Progress(float64) {}
