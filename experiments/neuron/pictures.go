package neuron

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

var timeAxis = experiments.Axis{Label: "time", Unit: experiments.Millisecond}

// Pictures draws the voltage traces with their spikes, and the raster, from
// whichever tables were recorded. Rows may come in any order.
func Pictures(r experiments.Recorded) []experiments.Figure {
	var figures []experiments.Figure
	voltage, spikes := r.Tables[VoltageName], r.Tables[SpikesName]
	traced := len(voltage) > 0 && voltage[0].Len() > 0
	if traced {
		figures = append(figures, trace(MembraneOf(r.Cell), voltage, spikes))
	}
	if len(spikes) > 0 && spikes[0].Len() > 0 && (!traced || Recorded(r.Cell, experiments.All) > 1) {
		figures = append(figures, raster(spikes))
	}
	return figures
}

type point struct{ time, value float64 }

func byTime(a, b point) int { return cmp.Compare(a.time, b.time) }

// trace draws the first neurons, for as long as their spikes stay apart on a page.
func trace(m Membrane, voltage, spikes []experiments.Column) experiments.Figure {
	const maxTraces, maxSpikes, maxSamples = 3, 10, 10000
	figure := experiments.Figure{Name: "voltage", Title: "Membrane potential",
		X: timeAxis, Y: experiments.Axis{Label: "v", Unit: experiments.Millivolt}}
	first := slices.Min(voltage[0].Ints)
	samples := pointsOf(voltage, first)
	last := samples[len(samples)-1].time
	end := samples[min(len(samples)-1, maxSamples)].time

	var traces [][]point
	var fired []float64
	for n := first; n < first+maxTraces; n++ {
		points := pointsOf(voltage, n)
		if len(points) == 0 {
			break
		}
		for _, spike := range pointsOf(spikes, n) {
			fired = append(fired, spike.time)
			// The stored voltage is already reset, so a spike is drawn as a stroke.
			for _, v := range []float64{m.Reset, m.Threshold + (m.Threshold-m.Reset)/2, m.Threshold} {
				points = append(points, point{spike.time, v})
			}
		}
		slices.Reverse(points) // a stroke comes before the sample at its time
		slices.SortStableFunc(points, byTime)
		traces = append(traces, points)
	}
	if slices.Sort(fired); len(fired) > maxSpikes {
		end = min(end, fired[maxSpikes])
	}
	for i, points := range traces {
		series := experiments.Series{Label: fmt.Sprint("neuron ", first+int64(i)), Colour: i}
		for _, p := range points {
			if p.time <= end {
				series.X, series.Y = append(series.X, p.time), append(series.Y, p.value)
			}
		}
		figure.Series = append(figure.Series, series)
	}
	figure.Series = append(figure.Series, experiments.Series{Label: "threshold", Mark: experiments.Dashed, Colour: maxTraces,
		X: []float64{samples[0].time, end}, Y: []float64{m.Threshold, m.Threshold}})
	if figure.Caption = upTo(end, last); len(fired) > 0 {
		figure.Caption = strings.TrimSpace(figure.Caption + " Each stroke above the threshold marks a spike.")
	}
	return figure
}

func upTo(end, last float64) string {
	if end >= last {
		return ""
	}
	return fmt.Sprintf("The first %g ms.", math.Round(10*end)/10)
}

// pointsOf is one neuron's rows of the spikes or the voltage, in order of time.
func pointsOf(table []experiments.Column, n int64) (points []point) {
	if len(table) == 0 {
		return nil
	}
	for row, of := range table[0].Ints {
		if of == n {
			points = append(points, point{table[1].Floats[row], table[len(table)-1].Floats[row]})
		}
	}
	slices.SortFunc(points, byTime)
	return points
}

// raster draws the earliest spikes, as many as stay apart on a page.
func raster(spikes []experiments.Column) experiments.Figure {
	const maxDots, maxPerNeuron = 30000, 50
	neurons, times := spikes[0].Ints, slices.Sorted(slices.Values(spikes[1].Floats))
	active := len(slices.Compact(slices.Sorted(slices.Values(neurons))))
	end := times[min(maxDots, maxPerNeuron*active, len(times)-1)]
	dots := experiments.Series{Mark: experiments.Dots}
	for row, time := range spikes[1].Floats {
		if time <= end {
			dots.X, dots.Y = append(dots.X, time), append(dots.Y, float64(neurons[row]))
		}
	}
	return experiments.Figure{Name: "raster", Title: "Spikes", Caption: upTo(end, times[len(times)-1]),
		X: timeAxis, Y: experiments.Axis{Label: "neuron"}, Series: []experiments.Series{dots}}
}
