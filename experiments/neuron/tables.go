package neuron

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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

var timeAxis = experiments.Axis{Label: "time", Unit: experiments.Millisecond}

// Pictures draws the voltage traces with their spikes, and the raster, from
// whichever tables were recorded. Rows may come in any order.
func Pictures(r experiments.Recorded) []experiments.Figure {
	var figures []experiments.Figure
	voltage, spikes := r.Tables[VoltageName], r.Tables[SpikesName]
	traced := len(voltage) > 0 && voltage[0].Len() > 0
	if traced {
		figures = append(figures, trace(r.Cell, voltage, spikes))
	}
	if len(spikes) > 0 && spikes[0].Len() > 0 && (!traced || Recorded(r.Cell, experiments.All) > 1) {
		figures = append(figures, raster(spikes))
	}
	return figures
}

// trace draws the first few neurons. A spike is a stroke up through the
// threshold, since the stored voltage is already reset.
func trace(c *experiments.Cell, voltage, spikes []experiments.Column) experiments.Figure {
	const maxTraces = 4
	m := MembraneOf(c)
	figure := experiments.Figure{Name: "voltage", Title: "Membrane potential",
		X: timeAxis, Y: experiments.Axis{Label: "v", Unit: experiments.Millivolt}}
	for n := range maxTraces {
		points := pointsOf(voltage, int64(n), func(row int) float64 { return voltage[2].Floats[row] })
		if len(points) == 0 {
			continue
		}
		end := slices.MaxFunc(points, byTime).time
		peaks := pointsOf(spikes, int64(n), func(int) float64 { return m.Threshold + (m.Threshold-m.Reset)/2 })
		var strokes []point
		for _, peak := range peaks {
			if peak.time <= end {
				strokes = append(strokes, point{peak.time, m.Threshold}, peak, point{peak.time, m.Reset})
				figure.Caption = "Each stroke above the threshold marks a spike."
			}
		}
		points = append(strokes, points...)
		slices.SortStableFunc(points, byTime)
		series := experiments.Series{Label: fmt.Sprint("neuron ", n), Colour: n}
		for _, p := range points {
			series.X, series.Y = append(series.X, p.time), append(series.Y, p.value)
		}
		figure.Series = append(figure.Series, series)
	}
	times := voltage[1].Floats
	figure.Series = append(figure.Series, experiments.Series{Label: "threshold", Mark: experiments.Dashed, Colour: maxTraces,
		X: []float64{slices.Min(times), slices.Max(times)}, Y: []float64{m.Threshold, m.Threshold}})
	return figure
}

type point struct{ time, value float64 }

func byTime(a, b point) int { return cmp.Compare(a.time, b.time) }

// pointsOf is one neuron's rows of a table that starts with neuron and time_ms.
func pointsOf(table []experiments.Column, n int64, value func(row int) float64) (points []point) {
	if len(table) == 0 {
		return nil
	}
	for row, of := range table[0].Ints {
		if of == n {
			points = append(points, point{table[1].Floats[row], value(row)})
		}
	}
	return points
}

// raster draws the earliest spikes, as many as stay apart on a page.
func raster(spikes []experiments.Column) experiments.Figure {
	const maxDots, maxPerNeuron = 30000, 150
	figure := experiments.Figure{Name: "raster", Title: "Spikes", X: timeAxis, Y: experiments.Axis{Label: "neuron"}}
	neurons, times := spikes[0].Ints, spikes[1].Floats
	end := math.Inf(1)
	if limit := int(min(maxDots, maxPerNeuron*(slices.Max(neurons)+1))); len(times) > limit {
		end = slices.Sorted(slices.Values(times))[limit]
		figure.Caption = fmt.Sprintf("The spikes up to %.4g ms.", end)
	}
	dots := experiments.Series{Mark: experiments.Dots}
	for row, time := range times {
		if time <= end {
			dots.X, dots.Y = append(dots.X, time), append(dots.Y, float64(neurons[row]))
		}
	}
	figure.Series = []experiments.Series{dots}
	return figure
}
