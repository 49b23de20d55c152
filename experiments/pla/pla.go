// Package pla is the kind for Rosenblatt's perceptron learning algorithm.
package pla

import (
	_ "embed"
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability"
	"github.com/neurosweep/neurosweep/kernels/perceptron"
)

var (
	//go:embed doc.md
	doc string
	//go:embed example.yaml
	example string

	// In the order of their constants in package perceptron.
	visits = []string{"cyclic", "random", "misclassified"}
	ties   = []string{"positive", "negative", "mistake"}
)

// Kind is the `pla` kind.
var Kind = &experiments.Kind{
	Name:    "pla",
	Version: 1,
	Title:   "Rosenblatt's perceptron learning algorithm",
	Doc:     doc,
	Example: example,
	Params: append(dataset.Params(),
		experiments.Param{Name: "visit", Type: experiments.Text, Default: "cyclic", Choices: visits,
			Doc: "The order of the points: passes in turn, random picks among all, or random picks among the misclassified."},
		experiments.Param{Name: "tie", Type: experiments.Text, Default: "positive", Choices: ties,
			Doc: "What w·x = 0 predicts. Without a bias it is always a mistake."},
		experiments.Param{Name: "init", Type: experiments.Text, Default: "small", Choices: []string{"small", "zero"},
			Doc: "The first weights: uniform on [0, 0.01), or zero."},
		experiments.Param{Name: "learning_rate", Type: experiments.Float, Default: 1, Range: experiments.Positive(math.MaxFloat64),
			Doc: "A mistake adds learning_rate · y · x to the weights."},
		experiments.Param{Name: "max_epochs", Type: experiments.Int, Default: 1000, Range: experiments.Between(1, 1e15),
			Doc: "The budget. In the random orders an epoch is `points` picks."},
		dataset.TestPoints,
		experiments.Param{Name: "train_inseparable", Type: experiments.Bool, DefaultDoc: "true if test_points is above 0",
			Doc: "Train on inseparable sets too, to the budget, so that mean errors are not those of the separable sets alone."},
	),
	Results: []experiments.Result{
		{Name: "converged", Type: experiments.Bool, Doc: "The weights came to classify every point within the budget."},
		{Name: "separable", Type: experiments.Bool, Theory: separability.Cover, Doc: "Such weights exist. This is proved or disproved exactly."},
		{Name: "out_of_budget", Label: "out of budget", Type: experiments.Bool, Doc: "The set is separable, but max_epochs ran out first."},
		{Name: "epochs", Type: experiments.Int, LowerBoundIf: "out_of_budget",
			Doc: "Epochs begun; in cyclic order the last, clean pass counts. Null for an inseparable set."},
		{Name: "updates", Type: experiments.Int, LowerBoundIf: "out_of_budget", Doc: "Mistakes corrected. Null for an inseparable set."},
		{Name: "train_error", Label: "training error", Type: experiments.Float, Minor: true,
			Doc: "The share of the points that the last weights get wrong. Null if the run was not trained."},
		{Name: "test_error", Label: "test error", Type: experiments.Float, Doc: "The same share of the test points. Null without them."},
	},
	Tables: []experiments.Table{{
		Name: "weights",
		Doc:  "The last weights of each run that was trained.",
		Columns: []experiments.Result{
			{Name: "input", Type: experiments.Int, Doc: "The input that is weighted, from 1. The bias is 0."},
			{Name: "weight", Type: experiments.Float, Doc: "Its weight."},
		},
		Rows: func(cell *experiments.Cell, _ int64) float64 { return float64(dataset.ShapeOf(cell).Weights()) },
	}},
	Resolve:   resolve,
	SeedLimit: dataset.SeedLimit,
	Cost:      cost,
	Run:       run,
	Explain:   explain,
	Charts: []experiments.Chart{
		{Name: "outcomes", Title: "The three outcomes: converged, out of budget, or not separable",
			Results: []string{"separable", "converged", "out_of_budget"}, Along: sizes},
		{Name: "learning-time", Title: "Learning time on separable sets", Results: []string{"epochs", "updates"}, Along: sizes, LogY: true},
		{Name: "errors", Title: "Error on new points", Results: []string{"test_error"}, Along: sizes},
	},
}

var sizes = []string{"points", "alpha", "max_epochs", "dims", "label_noise"}

func resolve(d *experiments.Draft) error {
	if err := dataset.Resolve(d); err != nil {
		return err
	}
	if !d.Bool("bias") { // zero weights would otherwise pass any set of one class
		d.Set("tie", "mistake")
	}
	d.Fill("train_inseparable", d.Int("test_points") > 0)
	return nil
}

func configOf(cell *experiments.Cell) perceptron.Config {
	shape := dataset.ShapeOf(cell)
	return perceptron.Config{
		Points: shape.Points, Dims: shape.Dims, Bias: shape.Bias,
		Rate:      cell.Float("learning_rate"),
		Tie:       perceptron.Tie(slices.Index(ties, cell.Text("tie"))),
		Visit:     perceptron.Visit(slices.Index(visits, cell.Text("visit"))),
		MaxEpochs: int64(cell.Int("max_epochs")),
	}
}

// noisy is whether much of the cell's training is likely to be on inseparable sets.
func noisy(cell *experiments.Cell) bool {
	return cell.Bool("train_inseparable") && separableShare(cell) < 0.9
}

// separableShare guesses how many of a cell's sets are separable.
func separableShare(cell *experiments.Cell) float64 {
	if share := separability.Cover(cell); !math.IsNaN(share) {
		return share
	}
	if cell.Has("data") || cell.Has("gate") || cell.Text("labels") == "random" {
		return 0.5
	}
	return 1 / (1 + float64(cell.Float("label_noise")*float64(cell.Int("points"))))
}

// cost fuses no products, so that shards on different CPUs agree on it.
func cost(cell *experiments.Cell) experiments.Cost {
	c, total, share := configOf(cell), separability.Cost(cell), separableShare(cell)
	width, budget := float64(c.Width()), float64(c.MaxEpochs)

	// Random labels leave far thinner margins than a teacher's.
	epochs := min(20+float64(c.Points)/(2+float64(width/8)), 25*width)
	if cell.Text("labels") == "random" {
		epochs = 10 * float64(c.Points)
	}
	epochs = float64(share * min(epochs, budget))
	if cell.Bool("train_inseparable") {
		epochs += float64((1 - share) * budget)
	}

	visit, laneBytes := 1+width/30, c.LaneBytes(noisy(cell))
	switch {
	case laneBytes > 0:
		visit = width / 13
	case noisy(cell) || cell.Text("labels") == "random": // every few visits are a mistake
		visit *= 5
	case c.Visit == perceptron.Cyclic:
		visit = min(visit, width/7)
	}
	total.Nanos += 10 + float64(epochs*float64(c.Points)*visit) + float64(cell.Int("test_points"))*(3+width)/3
	if laneBytes > 0 { // more than one load, so that runs which end early have others to make way for
		total.Lanes = perceptron.Group * int(max(1, min(32, 1e5/total.Nanos)))
	}
	total.Bytes += dataset.Cost(cell).Bytes + c.TrainerBytes() + laneBytes
	return total
}
