package runner

import (
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// BenchmarkOverhead times a kind that does nothing: the runner and store alone.
func BenchmarkOverhead(b *testing.B) {
	idle := testKind(costing(experiments.Cost{Nanos: 10}), func(*experiments.Batch) error { return nil })
	for _, size := range []struct {
		per          string
		cells, seeds int64
	}{{"run", 20, 1e6}, {"cell", 1e5, 1}} {
		b.Run(size.per, func(b *testing.B) {
			sweep := sweepOf(b, idle, size.seeds, spec.Range{From: 1, To: size.cells}, nil)
			for b.Loop() {
				mustRun(b, sweep, Options{Workers: 1})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*size.cells*size.seeds), "ns/"+size.per)
		})
	}
}
