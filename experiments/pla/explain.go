package pla

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/internal/rerun"
	"github.com/neurosweep/neurosweep/experiments/separability"
)

// explain shows the learned weights, if there are any, beside the verdict.
func explain(cell *experiments.Cell, seed int64) (experiments.Detail, error) {
	table, err := rerun.Table(cell, seed, "weights")
	if err != nil {
		return experiments.Detail{}, err
	}
	var learned []float64
	if table != nil {
		learned = table[1].Floats
	}
	return separability.Explain(cell, seed, learned)
}
