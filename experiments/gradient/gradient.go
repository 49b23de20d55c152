// Package gradient is the kind for the delta rule and backpropagation.
package gradient

import (
	_ "embed"
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/backprop"
)

const mostWeights = 100_000_000

var (
	//go:embed doc.md
	doc string
	//go:embed example.yaml
	example string

	// In the order of their constants in package backprop.
	activations = []string{"tanh", "sigmoid", "linear", "relu"}
)

// Kind is the `gradient` kind.
var Kind = &experiments.Kind{
	Name:    "gradient",
	Version: 1,
	Title:   "The delta rule and backpropagation",
	Doc:     doc,
	Example: example,
	Params: append(dataset.Params(),
		experiments.Param{Name: "hidden", Type: experiments.Int, Default: 0, Range: experiments.Between(0, 1e6),
			Doc: "Units in the hidden layer. With none, this is the delta rule."},
		experiments.Param{Name: "activation", Type: experiments.Text, Default: "tanh", Choices: activations,
			Doc: "The function of every unit. With relu, the output unit is linear."},
		experiments.Param{Name: "learning_rate", Type: experiments.Float, Range: experiments.Positive(1e300),
			DefaultDoc: "a stable rate for the batch size, the inputs and the layer",
			Doc:        "A step is minus this times the gradient of the batch's summed squared error."},
		experiments.Param{Name: "momentum", Type: experiments.Float, Default: 0, Range: experiments.Between(0, 1),
			Doc: "The share of the last step that is added to the next. It is below 1."},
		experiments.Param{Name: "batch", Type: experiments.Int, Range: experiments.Between(1, 1e15), DefaultDoc: "all points",
			Doc: "How many consecutive points each step looks at. 1 is online learning."},
		experiments.Param{Name: "max_epochs", Type: experiments.Int, Default: 1000, Range: experiments.Between(1, 1e15),
			Doc: "The most passes over the points."},
		experiments.Param{Name: "stop", Type: experiments.Text, Choices: []string{"solved", "settled"},
			DefaultDoc: "settled for linear units, otherwise solved",
			Doc:        "Training ends once the loss has settled, and with `solved` also once every point is classified rightly."},
		experiments.Param{Name: "init_scale", Type: experiments.Float, Default: 1, Range: experiments.Between(0, 100),
			Doc: "Multiplies the random first weights. At 1, a hidden unit's first sums have a variance of 1."},
		dataset.TestPoints,
	),
	Results: []experiments.Result{
		{Name: "solved", Type: experiments.Bool, Doc: "The last weights classify every point rightly."},
		{Name: "epochs", Type: experiments.Int, LowerBoundIf: "out_of_budget", Doc: "Passes made."},
		{Name: "loss", Type: experiments.Float, Theory: lossTheory, Doc: "Σ(target − output)² under the last weights. Null if the run diverged."},
		{Name: "train_error", Label: "training error", Type: experiments.Float, Doc: "The share of the points that they get wrong. Null if the run diverged."},
		{Name: "test_error", Label: "test error", Type: experiments.Float, Doc: "The same share of the test points. Null without them."},
		{Name: "diverged", Type: experiments.Bool, Doc: "The root mean square error passed 1,000."},
		{Name: "out_of_budget", Label: "out of budget", Type: experiments.Bool, Minor: true, Doc: "max_epochs ran out before training stopped by itself."},
	},
	Tables: []experiments.Table{{
		Name: "weights",
		Doc:  "The last weights of each run that did not diverge.",
		Columns: []experiments.Result{
			{Name: "unit", Type: experiments.Int, Doc: "A hidden unit, from 1. The output unit is 0."},
			{Name: "input", Type: experiments.Int, Doc: "The input or hidden unit that is weighted, from 1. The bias is 0."},
			{Name: "weight", Type: experiments.Float, Doc: "Its weight."},
		},
		Rows: func(cell *experiments.Cell, _ int64) float64 { c := configOf(cell); return float64(c.Weights()) },
	}, {
		Name: "curve",
		Doc:  "The loss and the training error after each epoch.",
		Columns: []experiments.Result{
			{Name: "epoch", Type: experiments.Int, Doc: "Passes made."},
			{Name: "loss", Type: experiments.Float, Doc: "Σ(target − output)²."},
			{Name: "train_error", Type: experiments.Float, Doc: "The share of the points that are wrong."},
		},
		Rows: func(cell *experiments.Cell, _ int64) float64 { return float64(cell.Int("max_epochs")) },
	}},
	Resolve:   resolve,
	SeedLimit: dataset.SeedLimit,
	Cost:      cost,
	Run:       run,
	Pictures:  pictures,
	Explain:   explain,
	Charts: []experiments.Chart{
		{Name: "outcomes", Title: "Runs that solve their set, and runs that diverge", Results: []string{"solved", "diverged"}, Along: axes},
		{Name: "learning-time", Title: "Learning time", Results: []string{"epochs"}, Along: axes, LogY: true},
		{Name: "errors", Title: "Share of points that are wrong", Results: []string{"train_error", "test_error"}, Along: axes},
	},
}

var axes = []string{"hidden", "learning_rate", "points", "alpha", "momentum", "batch"}

func resolve(d *experiments.Draft) error {
	if err := dataset.Resolve(d); err != nil {
		return err
	}
	if d.Float("momentum") == 1 {
		return experiments.ParamErrorf("momentum", "momentum must be below 1, or the steps never die down; 0.9 is usual")
	}
	if d.Int("hidden") == 0 && d.Text("activation") == "relu" {
		d.Set("activation", "linear")
	}
	if points := d.Int("points"); !d.Has("batch") || d.Int("batch") > points {
		d.Set("batch", points)
	}
	if d.Text("activation") == "linear" {
		d.Fill("stop", "settled")
	}
	d.Fill("stop", "solved")

	c := configOf(&d.Cell)
	if c.Weights() > mostWeights {
		return experiments.ParamErrorf("hidden", "%d hidden units on %d inputs are over the limit of 10^8 weights; lower hidden", c.Hidden, c.Dims)
	}
	if d.Has("data") && d.File("data").Columns == nil { // a stored cell, whose file is not loaded
		return nil
	}
	size, err := scaleOf(&d.Cell)
	if err == nil && !d.Has("learning_rate") {
		d.Set("learning_rate", stableRate(&c, size))
	}
	return err
}

func configOf(cell *experiments.Cell) backprop.Config {
	shape := dataset.ShapeOf(cell)
	return backprop.Config{
		Points: shape.Points, Dims: shape.Dims, Bias: shape.Bias,
		Hidden:     cell.Int("hidden"),
		Activation: backprop.Activation(slices.Index(activations, cell.Text("activation"))),
		Batch:      cell.Int("batch"),
		Rate:       cell.Float("learning_rate"),
		Momentum:   cell.Float("momentum"),
	}
}

// cost fuses no products, so that shards on different CPUs agree on it.
func cost(cell *experiments.Cell) experiments.Cost {
	c, total := configOf(cell), dataset.Cost(cell)
	point := 0.3 + float64(c.Weights())/12
	if c.Activation <= backprop.Sigmoid {
		point += float64(c.Hidden+1) / 1.5
	}
	step := 2 + 40/float64(c.Lanes()) + float64(c.Weights())/10
	epoch := float64(float64(c.Points)*point) + float64(math.Ceil(float64(c.Points)/float64(c.Batch))*step)
	total.Nanos += float64(epoch*float64(cell.Int("max_epochs"))) + float64(float64(cell.Int("test_points"))*(point+float64(c.Dims)))
	tester := testerConfig(c, cell.Int("test_points"))
	total.Bytes += c.Bytes() + tester.Bytes() + 8*int64(c.Weights())
	if total.Lanes = c.Lanes(); total.Lanes > 1 && total.Nanos < 1e5 {
		total.Lanes *= 8 // so that runs which end early have others to make way for
	}
	return total
}
