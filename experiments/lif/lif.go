// Package lif is the kind of experiment that simulates uncoupled leaky
// integrate-and-fire neurons.
package lif

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/membrane"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

// Kind declares the experiment.
var Kind = &experiments.Kind{
	Name: "lif", Version: 1,
	Title: "Uncoupled leaky integrate-and-fire neurons", Doc: doc, Example: example,
	Params: []experiments.Param{
		{Name: "neurons", Type: experiments.Int, Default: 1, Range: experiments.Between(1, 1e12), Doc: "The size of the population."},
		neuron.Duration, neuron.Dt, neuron.Warmup,
		neuron.Tau, neuron.VRest, neuron.VReset, neuron.Threshold, neuron.Refractory,
		neuron.Current,
		size("current_spread", "The neurons' currents are spread evenly over `current` ± this, ends included."),
		neuron.PulseStart, neuron.PulseEnd, neuron.Amplitude, neuron.Frequency,
		size("noise", "The strength of white noise. Without a threshold, v would deviate by noise/√2."),
		{Name: "method", Type: experiments.Text, Default: neuron.Auto, Choices: Methods,
			Doc: "`event` is the closed form, with spikes off the grid; `exact` is the exact propagator on the grid. " +
				"`auto` is `event` if there is neither noise nor a sine, and else `exact`. The column holds what ran."},
		{Name: "crossing", Type: experiments.Text, Default: corrected, Choices: []string{corrected, "grid"},
			Doc: "With noise, `corrected` accounts for crossings between grid points. `grid` ignores them, which lowers the rate."},
	},
	Results: []experiments.Result{
		rateResult: {Name: "rate_hz", Label: "rate", Type: experiments.Float, Unit: experiments.Hertz, Theory: theoryRate, StandardError: "rate_se_hz",
			Doc: "The mean over neurons of the spikes after the warm-up, divided by that time."},
		rateErrorResult: {Name: "rate_se_hz", Label: "standard error of the rate", Type: experiments.Float, Unit: experiments.Hertz, Minor: true,
			Doc: "The standard error of that mean over neurons; null for one neuron."},
		spikesResult: {Name: "spikes", Type: experiments.Int, Doc: "The spikes of all neurons in the whole run."},
		cvResult: {Name: "cv_isi", Label: "CV of intervals", Type: experiments.Float,
			Doc: "The deviation of a neuron's intervals over their mean, averaged over neurons with three spikes or more after the warm-up."},
		intervalResult: {Name: "isi_ms", Label: "interval", Type: experiments.Float, Unit: experiments.Millisecond, Minor: true,
			Doc: "A neuron's mean interval, averaged over neurons with two spikes or more after the warm-up."},
		firstResult: {Name: "first_spike_ms", Label: "first spike", Type: experiments.Float, Unit: experiments.Millisecond,
			Doc: "The time of the run's earliest spike; null if there is none."},
		substepsResult: {Name: "substeps", Type: experiments.Int, Minor: true,
			Doc: "Into how many parts `exact` split each step, to keep corrected crossings accurate. Mostly 1."},
	},
	Tables: []experiments.Table{
		spikesTable: neuron.SpikesTable(roughRate),
		neuronsTable: neuron.NeuronsTable(experiments.Result{Name: "current_mv", Label: "current",
			Type: experiments.Float, Unit: experiments.Millivolt, Doc: "Its own current."}),
		voltageTable: neuron.VoltageTable(),
	},
	Resolve: resolve, Cost: cost, Run: runBatch,
	Charts: []experiments.Chart{
		{Name: "rate", Title: "Firing rate", Results: []string{"rate_hz"}, Along: []string{"current", "noise", "ac_frequency", "ac_amplitude", "dt"}},
		{Name: "irregularity", Title: "Irregularity of firing", Results: []string{"cv_isi"}, Along: []string{"current", "noise", "ac_frequency"}},
	},
	Pictures: pictures,
}

// The positions of the results and of the tables.
const (
	rateResult = iota
	rateErrorResult
	spikesResult
	cvResult
	intervalResult
	firstResult
	substepsResult
)

const (
	spikesTable = iota
	neuronsTable
	voltageTable
	tables
)

const corrected = "corrected"

// Methods are the choices of `method`.
var Methods = []string{neuron.Auto, neuron.Event, neuron.Exact, ode.Euler.Name, ode.BackwardEuler.Name, ode.RK2.Name, ode.RK4.Name}

func size(name, doc string) experiments.Param {
	p := neuron.Voltage(name, 0, doc)
	p.Range = experiments.Between(0, neuron.MaxVoltage)
	return p
}

const doc = "tau · dv/dt = −(v − v_rest) + I(t) + noise · √tau · ξ(t), from v = `v_rest`. " +
	"When v passes `threshold` the neuron spikes, and v is held at `v_reset` for `refractory`.\n\n" +
	"On the grid a spike is stamped at the end of its step, and `duration`, `warmup`, `refractory` and the pulse's times " +
	"must be whole numbers of steps. With noise, `exact` splits steps that are too coarse for a right rate; see `substeps`. A method that is unstable at `dt` gives a failed run. " +
	"A run may take up to 10^18 neuron-steps.\n\n" +
	"The theory is the stationary rate, averaged over the spread: the closed form, or Siegert's with noise. " +
	"There is none under a pulse or a sine."

const example = `experiments:
  f-i-curve:
    kind: lif
    params:
      neurons: 200
      duration: 5 s
      refractory: 2 ms
      current: {from: 5 mV, to: 30 mV, step: 1 mV}
      noise: [0, 2 mV, 5 mV]
  one-neuron:
    kind: lif
    params:
      current: 18 mV
      duration: 100 ms
    record: {spikes: true, voltage: true}
`

func resolve(d *experiments.Draft) error {
	if err := neuron.CheckMembrane(d); err != nil {
		return err
	}
	if err := neuron.CheckDrive(d); err != nil {
		return err
	}
	if err := ResolveMethod(d, d.Float("noise") == 0); err != nil {
		return err
	}
	if d.Text("method") == neuron.Event {
		return neuron.FillWarmup(d)
	}
	if err := neuron.ResolveClock(d, neuron.Refractory.Name, neuron.PulseStart.Name, neuron.PulseEnd.Name); err != nil {
		return err
	}
	p := populationOf(&d.Cell)
	if p.substeps > maxSubsteps {
		return experiments.ParamErrorf(neuron.Blame(d, "dt", "v_reset", "noise"),
			"dt of %s is over 10^4 times too long for a right rate with this noise, drive and reset; lower dt or v_reset, or set crossing to grid", d.Format("dt"))
	}
	if work := float64(p.neurons) * p.duration / p.substep(); work > maxCount {
		return experiments.ParamErrorf("neurons", "%.3g neuron-steps are over the limit of 10^18 a run; lower neurons or duration", work)
	}
	return nil
}

// maxCount keeps a run's steps and spikes within 64 bits.
const maxCount = 1e18

// ResolveMethod replaces `auto`, and refuses `event` where it does not apply.
func ResolveMethod(d *experiments.Draft, noiseless bool) error {
	closed := noiseless && neuron.DriveOf(&d.Cell).Amplitude == 0
	switch method := d.Text("method"); {
	case method == neuron.Auto && closed:
		d.Set("method", neuron.Event)
	case method == neuron.Auto:
		d.Set("method", neuron.Exact)
	case method == neuron.Event && !closed:
		return experiments.ParamErrorf("method", "method event has no closed form under noise or a sine; use exact, or auto")
	}
	return nil
}

func cost(c *experiments.Cell) experiments.Cost {
	p := populationOf(c)
	cost := experiments.Cost{Nanos: math.FMA(float64(p.neurons), p.nanosPerNeuron(), 100), Bytes: 8 << 20}
	if p.method != neuron.Event {
		cost.Lanes = int(membrane.Lanes / p.neurons)
	}
	return cost
}

// nanosPerNeuron is from AVX-512 on Zen 5.
func (p *population) nanosPerNeuron() float64 {
	const setup = 20
	perStep := 0.055
	if p.method == neuron.Event {
		return setup
	}
	if p.noise > 0 {
		perStep += 0.15
	}
	if p.drive.Amplitude != 0 {
		perStep += 0.045
	}
	return math.FMA(perStep, p.duration/p.substep(), setup)
}
