package network

import (
	"fmt"
	"testing"

	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

// BenchmarkModels times whole runs, construction included, at a tenth of the
// usual size, at that size and at ten times it.
func BenchmarkModels(b *testing.B) {
	for _, model := range []string{"cuba", "coba", "brunel"} {
		usual := models[model]["neurons"].(int)
		for _, neurons := range []int{usual / 10, usual, usual * 10} {
			b.Run(fmt.Sprint(model, "/", neurons), func(b *testing.B) {
				var o *kindtest.Outcome
				for b.Loop() {
					o = kindtest.Run(b, Kind, kindtest.Params{"model": model, "neurons": neurons}, 1)
				}
				b.ReportMetric(o.Mean("synaptic_events")*float64(b.N)/b.Elapsed().Seconds(), "events/s")
				b.ReportMetric(o.Mean("rate_hz"), "Hz")
			})
		}
	}
}
