// Package integrators is the kind of experiment that measures the accuracy and
// the cost of integration methods on one neuron.
package integrators

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/lif"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/membrane"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

const (
	onGrid, interpolated = "grid", "interpolated"

	voltageError, spikeError = "voltage_error_mv", "spike_time_error_ms"

	maxSteps = 1e10
)

var membraneParams = []experiments.Param{neuron.Tau, neuron.VRest, neuron.VReset, neuron.Threshold, neuron.Refractory}

// Kind declares the experiment.
var Kind = &experiments.Kind{
	Name: "integrators", Version: 1,
	Title: "Accuracy against cost of integration methods", Doc: doc, Example: example,
	Params: slices.Concat([]experiments.Param{
		{Name: "model", Type: experiments.Text, Default: "lif", Choices: []string{"lif", "hh"},
			Doc: "`lif` is the neuron of that kind. `hh` is Hodgkin and Huxley's, which ignores `tau` and the four parameters after it."},
		{Name: "method", Type: experiments.Text, Default: neuron.Auto,
			Choices: append(slices.Clone(lif.Methods), ode.ExponentialEuler.Name, ode.RK45.Name),
			Doc:     "`event` and `exact` exist only for `lif`, where `auto` chooses as in that kind. For `hh`, `auto` is `exponential-euler`."},
		neuron.PositiveTime(neuron.Dt.Name, 0.1, "The time step. For `rk45`, only the first step that it tries."),
		{Name: "tolerance", Type: experiments.Float, DefaultDoc: "1e-6 for `rk45`", Range: experiments.Between(1e-13, 1),
			Doc: "The error that `rk45` allows in one step, relative to 1 + |value|. Null for other methods."},
		neuron.PositiveTime(neuron.Duration.Name, 100, "The simulated time. A run rounds it, and the pulse's times, to whole steps."),
		{Name: "spike_timing", Type: experiments.Text, Default: onGrid, Choices: []string{onGrid, interpolated},
			Doc: "`grid` stamps and resets at the end of the step. `interpolated` finds the crossing within it; `event` and `rk45` always do."},
		neuron.Current, neuron.PulseStart, neuron.PulseEnd, neuron.Amplitude, neuron.Frequency,
	}, membraneParams, []experiments.Param{
		{Name: "neurons", Type: experiments.Int, Default: membrane.Lanes, Range: experiments.Between(1, 1e7),
			Doc: "How many copies of the neuron are stepped to measure `ns_per_step`. The default fills the vector lanes."},
	}),
	Results: []experiments.Result{
		{Name: voltageError, Label: "voltage error", Type: experiments.Float, Unit: experiments.Millivolt,
			Doc: "The largest error below threshold: before the first spike for `lif`, and wherever the reference is under -55 mV for `hh`."},
		{Name: spikeError, Label: "spike time error", Type: experiments.Float, Unit: experiments.Millisecond,
			Doc: "The largest distance of a k-th spike from the reference's k-th; null if either has none."},
		{Name: "rate_error", Label: "relative error of the rate", Type: experiments.Float, Minor: true,
			Doc: "|rate/reference - 1|, from the mean intervals, or from the counts under two spikes; null if the reference is silent."},
		{Name: "stable", Type: experiments.Bool,
			Doc: "For `lif`, a step shrinks errors. For `hh`, v and the gates stayed near their physical range. If false, all else is null."},
		{Name: "evaluations", Type: experiments.Int, Doc: "Evaluations of the model's equations for one neuron, or of its closed form."},
		{Name: "steps", Type: experiments.Int, Minor: true, Doc: "The steps that were taken and kept."},
		{Name: "ns_per_step", Label: "ns per neuron and step", Type: experiments.Float, Timed: true,
			Doc: "The CPU time of one neuron's step among `neurons` copies, on one core. `rk45` is timed on one neuron."},
		{Name: "ns_per_neuron", Label: "ns per neuron", Type: experiments.Float, Timed: true, Minor: true, Doc: "That time for all the steps."},
		{Name: "spikes", Type: experiments.Int, Minor: true, Doc: "The method's spikes."},
		{Name: "reference_error_mv", Label: "error of the reference", Type: experiments.Float, Unit: experiments.Millivolt, Minor: true,
			Doc: "For `hh`, the largest distance between the reference and one with 100 times its tolerance. 0 for a closed form."},
	},
	Tables: []experiments.Table{
		{Name: neuron.SpikesName, Doc: "One row a spike: the method's k-th beside the reference's.",
			Rows: func(c *experiments.Cell, _ int64) float64 { return c.Float(neuron.Duration.Name) / 10 },
			Columns: []experiments.Result{
				{Name: "time_ms", Type: experiments.Float, Unit: experiments.Millisecond, Doc: "The method's spike; null if it has no more."},
				{Name: "reference_ms", Type: experiments.Float, Unit: experiments.Millisecond, Doc: "The reference's spike, likewise."},
			}},
		{Name: neuron.VoltageName, Doc: "One row at time 0 and at the end of each step.",
			Rows: func(c *experiments.Cell, _ int64) float64 { return steps(c) + 1 },
			Columns: []experiments.Result{
				{Name: "time_ms", Type: experiments.Float, Unit: experiments.Millisecond, Doc: "The time since the start of the run."},
				{Name: "v_mv", Type: experiments.Float, Unit: experiments.Millivolt, Doc: "The method's membrane potential."},
				{Name: "reference_mv", Type: experiments.Float, Unit: experiments.Millivolt, Doc: "The reference's."},
			}},
	},
	Resolve: resolve, Cost: cost, Run: experiments.EachRun(run),
	Charts: []experiments.Chart{
		{Name: "voltage-error", Title: "Voltage error against step", Results: []string{voltageError}, Along: refinements, LogX: true, LogY: true},
		{Name: "spike-error", Title: "Spike time error against step", Results: []string{spikeError}, Along: refinements, LogX: true, LogY: true},
		{Name: "work-precision", Title: "Work against precision", Results: []string{voltageError}, Along: refinements,
			Against: "evaluations", LogX: true, LogY: true},
		{Name: "time-precision", Title: "Time against precision", Results: []string{voltageError}, Along: refinements,
			Against: "ns_per_neuron", LogX: true, LogY: true},
	},
	Findings: findings, Pictures: pictures,
}

var refinements = []string{neuron.Dt.Name, "tolerance"}

const doc = "One neuron is solved by a method and compared with a reference. For `lif` that is the closed form. " +
	"For `hh` it is `rk45` at a tolerance of 10^-14, and a run fails unless a second solution confirms it to 10^-4 mV. " +
	"Seeds only repeat the timing.\n\n" +
	"`hh` is the squid axon at 6.3 °C, from rest at -65 mV. A spike is a rise through 0 mV. " +
	"Currents are R·I with R = 1 kΩ·cm², so 18 mV is 18 µA/cm².\n\n" +
	"`lif` is timed on the kernels of that kind, with spikes on the grid. There every fixed-step method reduces to one " +
	"multiply-add and takes the same time; `evaluations` counts the stages that a nonlinear model would pay for.\n\n" +
	"A sweep over `dt` ends with each method's fitted order, the step at which it turns unstable, " +
	"and the cheapest method and step for each power of ten of the error."

const example = `experiments:
  work-precision:
    kind: integrators
    params:
      model: hh
      duration: 40 ms
      spike_timing: interpolated
    cases:
      - method: [euler, backward-euler, exponential-euler, rk2, rk4]
        dt: [0.002 ms, 0.005 ms, 0.01 ms, 0.02 ms, 0.05 ms, 0.1 ms, 0.2 ms]
      - method: rk45
        tolerance: [1e-4, 1e-6, 1e-8, 1e-10]
`

func resolve(d *experiments.Draft) error {
	if err := neuron.CheckDrive(d); err != nil {
		return err
	}
	if err := resolveModel(d); err != nil {
		return err
	}
	method := d.Text("method")
	if method == ode.RK45.Name || method == neuron.Event {
		d.Set("spike_timing", interpolated)
	}
	if d.Fill("tolerance", 1e-6); method != ode.RK45.Name {
		d.Set("tolerance", nil)
	}
	if n := d.Float(neuron.Duration.Name) / d.Float(neuron.Dt.Name); n < 0.5 || n > maxSteps {
		return experiments.ParamErrorf(neuron.Blame(d, neuron.Dt.Name, neuron.Duration.Name),
			"a duration of %s must hold from 1 to 10^10 steps, not %.3g steps of %s; change dt or duration",
			d.Format(neuron.Duration.Name), n, d.Format(neuron.Dt.Name))
	}
	return nil
}

func resolveModel(d *experiments.Draft) error {
	if d.Text("model") == "lif" {
		for _, p := range membraneParams {
			d.Fill(p.Name, p.Default)
		}
		if err := neuron.CheckMembrane(d); err != nil {
			return err
		}
		return lif.ResolveMethod(d, true)
	}
	for _, p := range membraneParams {
		d.Set(p.Name, nil)
	}
	switch method := d.Text("method"); method {
	case neuron.Auto:
		d.Set("method", ode.ExponentialEuler.Name)
	case neuron.Event, neuron.Exact:
		return experiments.ParamErrorf("method", "model hh has no closed form, so no method %s; use exponential-euler, or give each model its methods under `cases`", method)
	}
	return nil
}

func steps(c *experiments.Cell) float64 {
	return math.Round(c.Float(neuron.Duration.Name) / c.Float(neuron.Dt.Name))
}

func cost(c *experiments.Cell) experiments.Cost {
	neurons, duration := float64(c.Int("neurons")), c.Float(neuron.Duration.Name)
	stages := map[string]float64{ode.RK2.Name: 2, ode.RK4.Name: 4, ode.ExponentialEuler.Name: 2, ode.BackwardEuler.Name: 12}[c.Text("method")]
	nanos := math.FMA(steps(c), 100, max(steps(c), leastTimedSteps)*neurons*0.06)
	if c.Text("model") == "hh" {
		nanos = math.FMA(steps(c), math.FMA(max(stages, 1), math.FMA(1.6, neurons, 40), 400), duration*1e5)
	}
	return experiments.Cost{Nanos: nanos + float64(leastTimed), Bytes: 64 << 20}
}
