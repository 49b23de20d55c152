package stdp

import "github.com/neurosweep/neurosweep/experiments"

const histogramBins = 20

var groupNames = []string{"correlated group", "independent inputs"}

func pictures(r experiments.Recorded) (figures []experiments.Figure) {
	if columns := r.Tables[weightsTable]; columns != nil {
		figures = append(figures, histogram(columns[2].Floats, columns[1].Bools, r.Cell.Float("correlation") > 0))
	}
	if columns := r.Tables[learningTable]; columns != nil {
		figure := experiments.Figure{
			Name: "learning", Title: "Mean weight while learning",
			X: experiments.Axis{Label: "time", Unit: experiments.Millisecond}, Y: experiments.Axis{Label: "mean weight", Max: 1},
		}
		for i, name := range groupNames {
			figure.Series = append(figure.Series, experiments.Series{Label: name, Colour: i, X: columns[0].Floats, Y: columns[i+1].Floats})
		}
		figures = append(figures, figure)
	}
	return figures
}

// histogram shows the groups apart only if they differ.
func histogram(weights []float64, correlated []bool, apart bool) experiments.Figure {
	centres := make([]float64, histogramBins)
	for i := range centres {
		centres[i] = (float64(i) + 0.5) / histogramBins
	}
	series := []experiments.Series{{Mark: experiments.Bars, X: centres, Y: make([]float64, histogramBins)}}
	if apart {
		series = append(series, experiments.Series{Label: groupNames[1], Mark: experiments.Bars, Colour: 1, X: centres, Y: make([]float64, histogramBins)})
		series[0].Label = groupNames[0]
	}
	for i, weight := range weights {
		counts := series[len(series)-1].Y
		if correlated[i] {
			counts = series[0].Y
		}
		counts[min(int(weight*histogramBins), histogramBins-1)]++
	}
	return experiments.Figure{
		Name: "weights", Title: "Final weights", Series: series,
		X: experiments.Axis{Label: "weight, in units of the largest", Max: 1}, Y: experiments.Axis{Label: "synapses"},
	}
}
