package neurosweep

import (
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/all"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// BenchmarkWorkloads runs each workload of docs/performance.md from cells to
// Parquet, on as many workers as -cpu says.
func BenchmarkWorkloads(b *testing.B) {
	sweep, err := spec.Load("docs/peers/workloads.yaml", spec.Options{Kinds: all.Kinds()})
	if err != nil {
		b.Fatal(err)
	}
	for _, experiment := range sweep.Experiments {
		b.Run(experiment.Name, func(b *testing.B) {
			alone := &spec.Sweep{Experiments: []*spec.Experiment{experiment}}
			var runs int64
			for b.Loop() {
				outcome, err := runner.Run(b.Context(), alone, runner.Options{Out: b.TempDir()})
				if err != nil || outcome.Failed > 0 {
					b.Fatalf("outcome %+v, error %v", outcome, err)
				}
				runs += outcome.Runs
			}
			rate := float64(runs) / b.Elapsed().Seconds()
			b.ReportMetric(rate, "runs/s")
			if steps := neuronSteps(experiment.Cells[0]); steps > 0 {
				b.ReportMetric(rate*steps, "neuron-steps/s")
			}
		})
	}
}

func neuronSteps(cell *experiments.Cell) float64 {
	if cell.Kind.ParamIndex("neurons") < 0 || cell.Kind.ParamIndex("dt") < 0 {
		return 0
	}
	return float64(cell.Int("neurons")) * cell.Float("duration") / cell.Float("dt")
}
