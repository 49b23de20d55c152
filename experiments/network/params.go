package network

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
)

// The kinds of synapse, and the methods.
const (
	delta       = "delta"
	current     = "current"
	conductance = "conductance"

	exact         = "exact"
	euler         = "euler"
	backwardEuler = "backward-euler"
)

const (
	maxDelaySteps = 1_000_000
	maxDriveMean  = 1e6 // external spikes a neuron and step
)

// models holds the defaults in which the three benchmarks differ.
var models = map[string]map[string]any{
	"cuba": {"neurons": 4000, "indegree": 80, "connectivity": "bernoulli", "synapse": current, "weight": 1.62, "g": 9 / 1.62,
		"current": 0, "eta": 0, "delay": 0, "v_rest": -49, "v_reset": -60, "threshold": -50, "refractory": 5,
		"initial": "uniform", "duration": 10000},
	"coba": {"neurons": 4000, "indegree": 80, "connectivity": "bernoulli", "synapse": conductance, "weight": 1.62, "g": 12.75,
		"current": 20, "eta": 0, "delay": 0.8, "v_rest": -60, "v_reset": -60, "threshold": -50, "refractory": 5,
		"initial": "uniform", "duration": 10000},
	"brunel": {"neurons": 12500, "indegree": 1250, "connectivity": "fixed", "synapse": delta, "weight": 0.1, "g": 5,
		"current": 0, "eta": 2, "delay": 1.5, "v_rest": 0, "v_reset": 10, "threshold": 20, "refractory": 2,
		"initial": "rest", "duration": 1000},
}

var params = []experiments.Param{
	choice("model", "cuba", "The benchmark that sets the other defaults.", "cuba", "coba", "brunel"),
	byModel(whole("neurons", 1, kernel.MaxNeurons, "The number of neurons.")),
	labelled("excitatory fraction", number("excitatory_fraction", 0.8, 1, "The share of neurons that excite. They have the lowest numbers.")),
	byModel(whole("indegree", 0, kernel.MaxIndegree, "Synapses onto a neuron, shared between the two populations by their sizes. The default is at most `neurons`.")),
	byModel(choice("connectivity", "", "`bernoulli` links each ordered pair independently; `fixed` gives each neuron exactly `indegree` distinct sources.",
		"bernoulli", "fixed")),
	byModel(choice("synapse", "", "A spike makes v jump (`delta`), or else a current or a conductance, which then decays.", delta, current, conductance)),
	byModel(experiments.Param{Name: "weight", Type: experiments.Float, Unit: experiments.Millivolt, Range: experiments.Between(0, neuron.MaxVoltage),
		Doc: "The jump that an excitatory spike causes through a delta or current synapse."}),
	number("conductance", 0.4, 1e6, "The jump that an excitatory spike causes through a conductance synapse, in units of the leak."),
	labelled("inhibition g", byModel(number("g", 0, 1e6, "The strength of an inhibitory synapse over that of an excitatory one."))),
	neuron.Voltage("e_exc", 0, "The reversal potential of excitatory conductances."),
	neuron.Voltage("e_inh", -80, "The reversal potential of inhibitory conductances."),
	byModel(neuron.Voltage("current", 0, "A steady input to every neuron, as R·I.")),
	labelled("external drive η", byModel(number("eta", 0, 1e6,
		"The rate of Poisson input to each neuron, over the rate that alone would hold its mean potential at the threshold."))),
	byModel(neuron.Time("delay", 0, "The time from a spike to its effect; for delta synapses at least one step.")),
	neuron.PositiveTime("tau_exc", 5, "The decay time of excitatory currents or conductances."),
	neuron.PositiveTime("tau_inh", 10, "The decay time of inhibitory currents or conductances."),
	neuron.Default(neuron.Tau, 20.0), byModel(neuron.VRest), byModel(neuron.VReset), byModel(neuron.Threshold), byModel(neuron.Refractory),
	byModel(choice("initial", "", "Where v starts: `uniform` between `v_reset` and `threshold`, or at `rest`.", "uniform", "rest")),
	choice("method", "auto", "`auto` is `exact`, but `euler` for conductances, which have no exact step. `backward-euler` is stable at any step.",
		"auto", exact, euler, backwardEuler),
	byModel(neuron.Duration), neuron.Dt, neuron.Warmup,
}

func choice(name, preset, doc string, choices ...string) experiments.Param {
	return experiments.Param{Name: name, Doc: doc, Type: experiments.Text, Default: preset, Choices: choices}
}

func number(name string, preset, limit float64, doc string) experiments.Param {
	return experiments.Param{Name: name, Doc: doc, Type: experiments.Float, Default: preset, Range: experiments.Between(0, limit)}
}

func whole(name string, lo, hi float64, doc string) experiments.Param {
	return experiments.Param{Name: name, Doc: doc, Type: experiments.Int, Range: experiments.Between(lo, hi)}
}

func labelled(label string, p experiments.Param) experiments.Param {
	p.Label = label
	return p
}

// byModel leaves a parameter's default to the model, and documents the three.
func byModel(p experiments.Param) experiments.Param {
	of := func(model string) string {
		value, _ := p.Accept(models[model][p.Name])
		if x, ok := value.(float64); ok {
			value = math.Round(x*1e4) / 1e4
		}
		return model + " " + p.Format(value)
	}
	return neuron.Derived(p, of("cuba")+", "+of("coba")+", "+of("brunel"))
}

func resolve(d *experiments.Draft) error {
	for name, value := range models[d.Text("model")] {
		d.Fill(name, value)
	}
	for _, check := range []func(*experiments.Draft) error{
		resolveWiring, resolveSynapse, neuron.CheckMembrane, resolveTimes, resolveMethod, checkDrive,
	} {
		if err := check(d); err != nil {
			return err
		}
	}
	return nil
}

func resolveWiring(d *experiments.Draft) error {
	neurons := d.Int("neurons")
	if d.Given("indegree") && d.Int("indegree") > neurons {
		return experiments.ParamErrorf("indegree", "indegree (%d) cannot be above neurons (%d), as a pair has at most one synapse; lower indegree or raise neurons",
			d.Int("indegree"), neurons)
	}
	d.Set("indegree", min(d.Int("indegree"), neurons))
	return nil
}

// resolveSynapse makes null what the kind of synapse does not use, so that a
// sweep across kinds computes nothing twice.
func resolveSynapse(d *experiments.Draft) error {
	synapse := d.Text("synapse")
	strength, unused := "weight", []string{"conductance", "e_exc", "e_inh"}
	switch synapse {
	case delta:
		unused = append(unused, "tau_exc", "tau_inh")
	case conductance:
		strength, unused = "conductance", []string{"weight"}
	}
	if d.Given(unused[0]) && !d.Given(strength) {
		return experiments.ParamErrorf(unused[0], "%s does not apply to %s synapses; set %s instead, or both in a sweep over synapse",
			unused[0], synapse, strength)
	}
	for _, name := range unused {
		d.Set(name, nil)
	}
	return nil
}

func resolveTimes(d *experiments.Draft) error {
	if d.Text("synapse") == delta && d.Float("delay") == 0 {
		d.Set("delay", d.Float("dt"))
	}
	if err := neuron.ResolveClock(d, "refractory", "delay"); err != nil {
		return err
	}
	if neuron.Steps(&d.Cell, "delay") > maxDelaySteps {
		return experiments.ParamErrorf(neuron.Blame(d, "delay", "dt"), "delay of %s is over the limit of 10^6 steps of %s; shorten it or raise dt",
			d.Format("delay"), d.Format("dt"))
	}
	return nil
}

func resolveMethod(d *experiments.Draft) error {
	linear := d.Text("synapse") != conductance
	if d.Text("method") == "auto" {
		d.Set("method", map[bool]string{true: exact, false: euler}[linear])
	}
	if d.Text("method") == exact && !linear {
		return experiments.ParamErrorf(neuron.Blame(d, "method", "synapse"), "conductance synapses have no exact step; set method to euler or backward-euler")
	}
	for _, tau := range []string{"tau", "tau_exc", "tau_inh"} {
		if d.Text("method") == euler && d.Has(tau) && d.Float("dt") > d.Float(tau) {
			return experiments.ParamErrorf(neuron.Blame(d, "dt", tau),
				"euler overshoots with dt (%s) above %s (%s), and is unstable above twice that; lower dt or set method to backward-euler",
				d.Format("dt"), tau, d.Format(tau))
		}
	}
	return nil
}

func checkDrive(d *experiments.Draft) error {
	mean := driveMean(&d.Cell)
	switch {
	case d.Float("eta") == 0:
		return nil
	case d.Float("v_rest") >= d.Float("threshold"):
		return experiments.ParamErrorf(neuron.Blame(d, "eta", "v_rest", "threshold"),
			"eta needs v_rest (%s) below threshold (%s), or there is no threshold rate; lower v_rest and give the difference as current",
			d.Format("v_rest"), d.Format("threshold"))
	case d.Has("e_exc") && d.Float("e_exc") <= d.Float("threshold"):
		return experiments.ParamErrorf(neuron.Blame(d, "e_exc", "eta", "threshold", "synapse"),
			"eta needs e_exc (%s) above threshold (%s), or no rate reaches the threshold; raise e_exc", d.Format("e_exc"), d.Format("threshold"))
	case !(mean <= maxDriveMean):
		return experiments.ParamErrorf(neuron.Blame(d, "weight", "conductance", "eta"),
			"eta of %s needs over 10^6 external spikes a step through synapses this weak; strengthen them, or set eta to 0 and use current", d.Format("eta"))
	}
	return nil
}

// driveMean is the mean number of external spikes onto a neuron in a step.
func driveMean(c *experiments.Cell) float64 {
	if c.Float("eta") == 0 {
		return 0
	}
	area := c.Float("weight") * c.Float("tau") // of one spike's effect on tau·dv/dt, at the threshold
	switch c.Text("synapse") {
	case current:
		area = c.Float("weight") * c.Float("tau_exc")
	case conductance:
		area = c.Float("conductance") * (c.Float("e_exc") - c.Float("threshold")) * c.Float("tau_exc")
	}
	return c.Float("eta") * (c.Float("threshold") - c.Float("v_rest")) * c.Float("dt") / area
}
