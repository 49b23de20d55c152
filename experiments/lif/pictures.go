package lif

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

// pictures adds, for a population with a spread, each neuron's rate against its current.
func pictures(r experiments.Recorded) []experiments.Figure {
	const rateColumn, currentColumn, curvePoints = 2, 5, 200
	figures, table, p := neuron.Pictures(r), r.Tables[neuron.NeuronsName], populationOf(r.Cell)
	if len(table) == 0 || table[0].Len() < 2 || p.spread == 0 {
		return figures
	}
	series := []experiments.Series{{Label: "neurons", Mark: experiments.Dots, X: table[currentColumn].Floats, Y: table[rateColumn].Floats}}
	if p.drive.Steady(p.duration) {
		theory := experiments.Series{Label: "theory", Mark: experiments.Dashed, Colour: 1}
		for i := range curvePoints + 1 {
			current := p.current(float64(i) * float64(p.neurons-1) / curvePoints)
			theory.X, theory.Y = append(theory.X, current), append(theory.Y, p.Rate(current, p.noise))
		}
		series = append(series, theory)
	}
	return append(figures, experiments.Figure{Name: "rates", Title: "Rate of each neuron", Series: series,
		X: experiments.Axis{Label: "current", Unit: experiments.Millivolt}, Y: experiments.Axis{Label: "rate", Unit: experiments.Hertz}})
}
