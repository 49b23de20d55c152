package main

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

var decision = &experiments.Kind{
	Name: "decision", Version: 1, Title: "Noisy evidence adds up to one of two bounds",
	Params: []experiments.Param{
		{Name: "bound", Type: experiments.Int, Default: 5, Range: experiments.Between(1, 1000), Doc: "Evidence needed to decide"},
		{Name: "quality", Type: experiments.Float, Default: 0.55, Range: experiments.Between(0.5, 1), Doc: "Chance that a sample is right"},
	},
	Results: []experiments.Result{
		{Name: "correct", Type: experiments.Bool, Theory: gamblersRuin, Doc: "It reached the upper bound"},
		{Name: "samples", Type: experiments.Int, Doc: "Samples taken to decide"},
	},
	Run: experiments.EachRun(decide),
}

func decide(r experiments.Run) error {
	bound, quality := r.Int("bound"), r.Float("quality")
	random := rng.NewKey("decision").With(r.Seed).Stream()
	evidence, samples := 0, int64(0)
	for ; -bound < evidence && evidence < bound; samples++ {
		if random.Float64() < quality {
			evidence++
		} else {
			evidence--
		}
	}
	r.SetBool("correct", evidence > 0)
	r.SetInt("samples", samples)
	return nil
}

func gamblersRuin(c *experiments.Cell) float64 {
	return 1 / (1 + math.Pow(1/c.Float("quality")-1, float64(c.Int("bound"))))
}
