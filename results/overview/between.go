package overview

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

// TheoryBetween predicts a result at about n values of a numeric factor that
// lie between those of two cells, in order. It gives none unless that factor
// alone turns the one cell into the other.
func (e *Experiment) TheoryBetween(a, b, result int, along *Factor, n int, log bool) (x, y []float64) {
	defer func() {
		if recover() != nil { // a stored cell lacks the content of its data file
			x, y = nil, nil
		}
	}()
	first, last, p := e.Summaries[a].Cell, e.Summaries[b].Cell, e.Kind.ParamIndex(along.Name)
	_, given := settings(first, e.follows)
	at := func(value any) *experiments.Cell {
		given[p] = value
		cell, _ := e.Kind.NewCell(given)
		return cell
	}
	for _, end := range []*experiments.Cell{first, last} {
		if cell := at(end.Values[p]); cell == nil || cell.ID != end.ID {
			return nil, nil
		}
	}
	from, to := Number(first.Values[p]), Number(last.Values[p])
	for step := range n {
		share := float64(step+1) / float64(n+1)
		value := from + share*(to-from)
		if log {
			value = from * math.Pow(to/from, share)
		}
		if along.Type == experiments.Int {
			value = math.Round(value)
		}
		cell := at(value)
		if cell == nil {
			continue // off a grid of the kind's
		}
		if value = Number(cell.Values[p]); value > from && value < to && !slices.Contains(x, value) {
			if theory := e.Kind.Results[result].Theory(cell); !math.IsNaN(theory) {
				x, y = append(x, value), append(y, theory)
			}
		}
	}
	return x, y
}
