// Package sample makes up summaries, for the tests of what shows them.
package sample

import (
	"math"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// Kind has a parameter of each type. As for a perceptron, `alpha` and `points`
// each set the other, and `warmup` follows `duration`.
func Kind(charts ...experiments.Chart) *experiments.Kind {
	return &experiments.Kind{
		Name: "sample", Version: 1, Charts: charts,
		Params: []experiments.Param{
			{Name: "points", Type: experiments.Int},
			{Name: "dims", Type: experiments.Int, Default: 2},
			{Name: "alpha", Type: experiments.Float},
			{Name: "duration", Type: experiments.Float, Unit: experiments.Millisecond, Default: 100},
			{Name: "warmup", Type: experiments.Float, Unit: experiments.Millisecond},
			{Name: "noise", Type: experiments.Float, Unit: experiments.Millivolt, Default: 0},
			{Name: "method", Type: experiments.Text, Default: "euler", Choices: []string{"euler", "rk2", "rk4"}},
			{Name: "tag", Type: experiments.Text},
		},
		Results: []experiments.Result{
			{Name: "solved", Type: experiments.Bool},
			{Name: "capped", Type: experiments.Bool, Minor: true},
			{Name: "time_ms", Type: experiments.Float, Unit: experiments.Millisecond, LowerBoundIf: "capped"},
		},
		Resolve: func(d *experiments.Draft) error {
			weights := float64(d.Int("dims") + 1)
			if d.Given("alpha") {
				d.Set("points", math.Round(d.Float("alpha")*weights))
			}
			d.Fill("points", 5)
			d.Set("alpha", float64(d.Int("points"))/weights)
			d.Fill("warmup", d.Float("duration")/10)
			return nil
		},
	}
}

// Axis is a parameter and its values.
type Axis struct {
	Name   string
	Values []any
}

// Over is an axis with the given values.
func Over(name string, values ...any) Axis { return Axis{name, values} }

// Steps is an axis of n evenly spaced values.
func Steps(name string, from, step float64, n int) Axis {
	axis := Axis{Name: name}
	for i := range n {
		axis.Values = append(axis.Values, from+step*float64(i))
	}
	return axis
}

// Sweep crosses the axes. Each cell has 1,000 runs, whose results are smooth
// in the parameters; `solved` has theory.
func Sweep(t testing.TB, kind *experiments.Kind, axes ...Axis) *overview.Experiment {
	t.Helper()
	e := &overview.Experiment{Name: "sweep", Kind: kind}
	params := map[string]any{}
	var cross func(rest []Axis)
	cross = func(rest []Axis) {
		if len(rest) > 0 {
			for _, params[rest[0].Name] = range rest[0].Values {
				cross(rest[1:])
			}
			return
		}
		cell, err := kind.CellOf(params)
		if err != nil {
			t.Fatal(err)
		}
		e.Summaries, e.Unfinished = append(e.Summaries, summarise(cell)), append(e.Unfinished, false)
	}
	cross(axes)
	for _, axis := range axes {
		if len(axis.Values) > 1 {
			e.Swept = append(e.Swept, axis.Name)
		}
	}
	return e
}

func summarise(cell *experiments.Cell) experiments.Summary {
	const runs = 1000
	p := 1 / (1 + math.Exp((cell.Float("alpha")-2)*math.Sqrt(float64(cell.Int("dims")))+cell.Float("noise")/5))
	spread := 2 * math.Sqrt(p*(1-p)/runs)
	time := cell.Float("duration") * (cell.Float("alpha") + cell.Float("noise")) * float64(len(cell.Text("method")))
	return experiments.Summary{Cell: cell, Runs: runs, Stats: []experiments.Stat{
		{N: runs, Events: int64(p * runs), Mean: p, Lo: max(p-spread-0.004*p, 0), Hi: min(p+spread+0.004*(1-p), 1), Theory: p},
		{N: runs, Hi: 0.004, Theory: math.NaN()},
		{N: runs, Mean: time, Lo: 0.95 * time, Hi: 1.05 * time, Theory: math.NaN()},
	}}
}
