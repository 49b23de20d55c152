package neuron

import (
	"github.com/neurosweep/neurosweep/experiments"
)

// The names of the recorded tables.
const (
	SpikesName  = "spikes"
	NeuronsName = "neurons"
	VoltageName = "voltage"
)

var (
	neuronColumn = experiments.Result{Name: "neuron", Type: experiments.Int, Doc: "The neuron's number, from 0."}
	timeColumn   = experiments.Result{Name: "time_ms", Label: "time", Type: experiments.Float, Unit: experiments.Millisecond,
		Doc: "The time since the start of the run."}
)

// Recorded is how many of a cell's neurons a table's count keeps. A kind with
// no `neurons` parameter has one neuron.
func Recorded(c *experiments.Cell, count int64) int64 {
	if c.Kind.ParamIndex("neurons") < 0 {
		return min(1, count)
	}
	return min(int64(c.Int("neurons")), count)
}

// SpikesTable declares the table (neuron, time_ms), given a rough rate.
func SpikesTable(rateHz func(*experiments.Cell) float64) experiments.Table {
	return experiments.Table{
		Name: SpikesName, Counted: "neurons", Doc: "One row a spike, warm-up included.",
		Columns: []experiments.Result{neuronColumn, timeColumn},
		Rows: func(c *experiments.Cell, count int64) float64 {
			return float64(Recorded(c, count)) * rateHz(c) * c.Float(Duration.Name) / 1000
		},
	}
}

// NeuronsTable declares the table (neuron, spikes, rate_hz, cv_isi,
// first_spike_ms), followed by a kind's own columns.
func NeuronsTable(own ...experiments.Result) experiments.Table {
	return experiments.Table{
		Name: NeuronsName, Counted: "neurons", Doc: "One row a neuron.",
		Columns: append([]experiments.Result{
			neuronColumn,
			{Name: "spikes", Type: experiments.Int, Doc: "Its spikes in the whole run."},
			{Name: "rate_hz", Label: "rate", Type: experiments.Float, Unit: experiments.Hertz, Doc: "Its rate after the warm-up."},
			{Name: "cv_isi", Type: experiments.Float,
				Doc: "The deviation of its intervals after the warm-up over their mean; null under three spikes."},
			{Name: "first_spike_ms", Type: experiments.Float, Unit: experiments.Millisecond, Doc: "When it first fired; null if never."},
		}, own...),
		Rows: func(c *experiments.Cell, count int64) float64 { return float64(Recorded(c, count)) },
	}
}

// VoltageTable declares the table (neuron, time_ms, v_mv).
func VoltageTable() experiments.Table {
	return experiments.Table{
		Name: VoltageName, Counted: "neurons", Doc: "One row a neuron at time 0 and at the end of each step, after any reset.",
		Columns: []experiments.Result{neuronColumn, timeColumn,
			{Name: "v_mv", Label: "v", Type: experiments.Float, Unit: experiments.Millivolt, Doc: "The membrane potential."}},
		Rows: func(c *experiments.Cell, count int64) float64 {
			return float64(Recorded(c, count)) * (c.Float(Duration.Name)/c.Float(Dt.Name) + 1)
		},
	}
}
