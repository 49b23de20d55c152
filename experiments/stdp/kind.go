// Package stdp is the kind in which a neuron's inputs compete by spike timing.
package stdp

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

// maxSpikesPerStep bounds the time between two looks at the context.
const maxSpikesPerStep = 1e4

func share(name string, value any, doc string) experiments.Param {
	return experiments.Param{Name: name, Type: experiments.Float, Default: value, Range: experiments.Between(0, 1), Doc: doc}
}

// Kind declares the stdp kind.
var Kind = &experiments.Kind{
	Name:    "stdp",
	Version: 1,
	Title:   "Competitive Hebbian learning by spike timing",
	Doc: "One leaky integrate-and-fire neuron learns from Poisson inputs, after Song, Miller and Abbott (2000):\n\n" +
		"    tau·dv/dt = v_rest − v + exc·(e_exc − v),   tau_exc·dexc/dt = −exc\n\n" +
		"by forward Euler from v = `v_rest`. An input spike adds `conductance` × its weight to exc. Weights lie in [0, 1]. " +
		"An input Δt before an output spike gains `a_plus`·e^(−Δt/`tau_stdp`), and one Δt after it loses `a_minus`·e^(−Δt/`tau_stdp`). " +
		"All pairs count. Spikes are stamped at the end of their step, and **an input in the same step as an output spike counts as before it**, " +
		"so it gains `a_plus`. A run in which a step would carry v past its target, dt·(1 + exc) > tau, fails.\n\n" +
		"Each input in the correlated group copies the spikes of one shared Poisson train with chance √`correlation`, and fires " +
		"less on its own. All inputs thus have the same rate, and any two in the group have that correlation.\n\n" +
		"The defaults of the neuron and its inputs are those of the example \"STDP\" in the " +
		"[Brian2 manual](https://brian2.readthedocs.io/en/2.5.3/examples/synapses.STDP.html), which adapts that paper and has no inhibition. " +
		"`a_plus` is 0.005, half the example's; `a_minus` is 1.05 times `a_plus`, as there.\n\n" +
		"Limit: all inputs together fire at most 10,000 spikes a step.",
	Example: `experiments:
  weights-split:
    kind: stdp
    params:
      duration: 1000 s
    record: {weights: true, learning: true}
  correlation-wins:
    kind: stdp
    seeds: 5
    params:
      duration: 200 s
      correlation: [0, 0.001, 0.003, 0.01, 0.02]
`,
	Params: []experiments.Param{
		{Name: "synapses", Type: experiments.Int, Default: 1000, Range: experiments.Between(1, 1e5), Doc: "Plastic inputs."},
		{Name: "input_rate", Type: experiments.Float, Unit: experiments.Hertz, Default: 15, Range: experiments.Between(0, 1e6), Doc: "The rate of each input."},
		share("correlation", 0, "The correlation between any two inputs of the correlated group."),
		share("correlated_fraction", 0.5, "The share of the inputs, from the first, in the correlated group."),
		share("a_plus", 0.005, "The most that one pair strengthens, in units of the largest weight."),
		share("a_minus", 0.00525, "The most that one pair weakens."),
		neuron.PositiveTime("tau_stdp", 20, "The time constant of both halves of the pair rule."),
		neuron.Derived(share("initial_weight", nil, "The weight with which every synapse starts."), "uniform on [0, 1)"),
		{Name: "conductance", Type: experiments.Float, Default: 0.01, Range: experiments.Between(0, 1e6), Doc: "The conductance of the largest weight, in units of the leak."},
		neuron.PositiveTime("tau_exc", 5, "The decay time of the conductance."),
		neuron.Voltage("e_exc", 0, "The reversal potential of the synapses."),
		neuron.Tau, neuron.Default(neuron.VRest, -74), neuron.Default(neuron.VReset, -60), neuron.Default(neuron.Threshold, -54), neuron.Refractory,
		neuron.Default(neuron.Duration, 1e6), neuron.Dt, neuron.Warmup,
	},
	Results: []experiments.Result{
		{Name: "rate_hz", Label: "output rate", Type: experiments.Float, Unit: experiments.Hertz, Doc: "The output rate after the warm-up."},
		{Name: "weight_correlated", Label: "correlated group", Type: experiments.Float, Doc: "The final mean weight of the correlated group."},
		{Name: "weight_independent", Label: "independent inputs", Type: experiments.Float, Doc: "The final mean weight of the other inputs."},
		{Name: "strong", Type: experiments.Float, Doc: "The share of synapses that end at 0.9 or above."},
		{Name: "weak", Type: experiments.Float, Doc: "The share of synapses that end below 0.1."},
		{Name: "cv_isi", Type: experiments.Float, Minor: true, Doc: "The coefficient of variation of the output's intervals after the warm-up."},
		{Name: "spikes", Type: experiments.Int, Minor: true, Doc: "Output spikes of the whole run."},
	},
	Tables: []experiments.Table{{
		Name: weightsTable, Doc: "The final weights.",
		Columns: []experiments.Result{
			{Name: "synapse", Type: experiments.Int, Doc: "The input's number, from 0."},
			{Name: "correlated", Type: experiments.Bool, Doc: "It is in the correlated group."},
			{Name: "weight", Type: experiments.Float, Doc: "In units of the largest weight."},
		},
		Rows: func(c *experiments.Cell, _ int64) float64 { return float64(c.Int("synapses")) },
	}, {
		Name: learningTable, Doc: "The mean weights at up to 200 times.",
		Columns: []experiments.Result{
			{Name: "time_ms", Type: experiments.Float, Unit: experiments.Millisecond, Doc: "The time."},
			{Name: "weight_correlated", Type: experiments.Float, Doc: "The mean weight of the correlated group."},
			{Name: "weight_independent", Type: experiments.Float, Doc: "The mean weight of the other inputs."},
		},
		Rows: func(*experiments.Cell, int64) float64 { return learningSamples },
	}},
	Resolve: resolve,
	Cost: func(c *experiments.Cell) experiments.Cost {
		return experiments.Cost{
			Nanos: 2e4 + float64(neuron.Steps(c, "duration"))*(10+6*spikesPerStep(c)*float64(c.Int("synapses"))),
			Bytes: 1e5 + 50*int64(c.Int("synapses")),
		}
	},
	Run: experiments.EachRun(run),
	Charts: []experiments.Chart{
		{Name: "groups", Title: "Mean weight of each group", Results: []string{"weight_correlated", "weight_independent"}, Along: []string{"correlation"}},
		{Name: "rate", Title: "Output rate", Results: []string{"rate_hz"}, Along: []string{"input_rate", "correlation"}},
	},
	Pictures: pictures,
}

// spikesPerStep is the mean of one input.
func spikesPerStep(c *experiments.Cell) float64 { return c.Float("input_rate") * c.Float("dt") / 1000 }

func resolve(d *experiments.Draft) error {
	if err := neuron.CheckMembrane(d); err != nil {
		return err
	}
	for _, name := range []string{"tau", "tau_exc", "tau_stdp"} {
		if d.Float("dt") > d.Float(name) {
			return experiments.ParamErrorf(neuron.Blame(d, "dt", name), "dt of %s is too coarse for %s of %s; make dt smaller than that",
				d.Format("dt"), name, d.Format(name))
		}
	}
	if spikes := spikesPerStep(&d.Cell) * float64(d.Int("synapses")); spikes > maxSpikesPerStep {
		return experiments.ParamErrorf(neuron.Blame(d, "input_rate", "synapses", "dt"),
			"the inputs fire %.0f spikes a step, over the limit of %.0f; lower input_rate, synapses or dt", spikes, maxSpikesPerStep)
	}
	return neuron.ResolveClock(d, "refractory")
}
