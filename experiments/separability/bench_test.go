package separability

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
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

// BenchmarkDegenerate decides sets near capacity, and tall ones from a teacher, that have been spoiled.
func BenchmarkDegenerate(b *testing.B) {
	for _, shape := range []dataset.Shape{{Points: 102, Dims: 50, Bias: true}, {Points: 100000, Dims: 50, Bias: true}} {
		for _, name := range slices.Sorted(maps.Keys(spoilers)) {
			b.Run(fmt.Sprintf("%dx%d-%s", shape.Points, shape.Dims, name), func(b *testing.B) {
				var sets []*dataset.Set
				for seed := range max(2000/shape.Points, 1) {
					builder := build(uint64(seed), shape, "gaussian", shape.Points > 1000)
					spoilers[name](builder)
					sets = append(sets, builder.finish())
				}
				var judge Judge
				for i := 0; b.Loop(); i++ {
					if _, err := judge.Set(b.Context(), sets[i%len(sets)]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
