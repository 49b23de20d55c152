package runner

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/spec"
)

func mustPlan(t *testing.T, sweep *spec.Sweep, o Options) Estimate {
	t.Helper()
	forecast, err := Plan(t.Context(), sweep, o)
	if err != nil {
		t.Fatal(err)
	}
	return forecast.Total
}

func expectWithinTwofold(t *testing.T, what string, estimate, truth float64) {
	t.Helper()
	if estimate > 2*truth || estimate < truth/2 {
		t.Errorf("%s is estimated at %.3g, and is %.3g", what, estimate, truth)
	}
}

func TestPlanForeseesTheRunsAndDiskOfUntil(t *testing.T) {
	o := Options{Out: t.TempDir()}
	sweep := sweepOf(t, drawing(func(u float64) float64 { return u }), 1e9, []int{1, 2}, &spec.Until{Halfwidth: 0.002})
	estimate := mustPlan(t, sweep, o)
	expectWithinTwofold(t, "the runs", float64(estimate.Left), float64(mustRun(t, sweep, o).Totals().Runs))

	var size int64
	err := filepath.Walk(o.Out, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	expectWithinTwofold(t, "the disk", estimate.Disk, float64(size))
	if left := mustPlan(t, sweep, o).Left; left != 0 {
		t.Errorf("%d runs are left of a finished sweep", left)
	}
}

func TestPlanMeasuresMemoryThatIsUndeclaredOrOverstated(t *testing.T) {
	const needs = 100e6
	for _, declared := range []int64{0, 4 * needs} {
		kind := testKind(costing(experiments.Cost{Bytes: declared}), func(b *experiments.Batch) error {
			*b.Scratch[[]byte]() = make([]byte, needs)
			return nil
		})
		estimate := mustPlan(t, sweepOf(t, kind, 1, 1, nil), Options{Out: t.TempDir(), Workers: 1})
		expectWithinTwofold(t, "the memory", estimate.Memory, needs+programBytes)
	}
}
