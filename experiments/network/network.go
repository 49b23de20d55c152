// Package network is the kind that simulates recurrent networks of excitatory
// and inhibitory leaky integrate-and-fire neurons.
package network

import (
	_ "embed"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

//go:embed example.yaml
var example string

// Kind declares the experiment.
var Kind = &experiments.Kind{
	Name: "network", Version: 1,
	Title:   "Recurrent excitatory and inhibitory spiking networks",
	Doc:     doc,
	Example: example,
	Params:  params,
	Results: []experiments.Result{
		{Name: "rate_hz", Label: "rate", Type: experiments.Float, Unit: experiments.Hertz, Theory: meanFieldRate,
			Doc: "The mean rate after the warm-up. For delta synapses its theory is the self-consistent Siegert rate."},
		{Name: "rate_exc_hz", Label: "excitatory rate", Type: experiments.Float, Unit: experiments.Hertz, Minor: true,
			Doc: "The same for the excitatory neurons; null if there are none."},
		{Name: "rate_inh_hz", Label: "inhibitory rate", Type: experiments.Float, Unit: experiments.Hertz, Minor: true,
			Doc: "The same for the inhibitory neurons; null if there are none."},
		{Name: "cv_isi", Label: "CV of intervals", Type: experiments.Float,
			Doc: "The deviation of a neuron's intervals over their mean, averaged over neurons with three spikes or more after the warm-up."},
		{Name: "synchrony", Label: "synchrony χ", Type: experiments.Float,
			Doc: "Golomb's χ of the potentials after the warm-up: 1 in lockstep, about 1/√neurons if independent, null if they stand still."},
		{Name: "peak_hz", Label: "peak frequency", Type: experiments.Float, Unit: experiments.Hertz,
			Doc: "The strongest frequency in the population's spike count after the warm-up. It means little without synchrony."},
		{Name: "spikes", Type: experiments.Int, Minor: true, Doc: "The spikes of the whole run."},
		{Name: "synaptic_events", Label: "synaptic events", Type: experiments.Int, Minor: true,
			Doc: "The spikes of the whole run, each times the synapses of its neuron. External spikes do not count."},
	},
	Tables: []experiments.Table{
		neuron.SpikesTable(roughRate),
		neuron.NeuronsTable(experiments.Result{Name: "excitatory", Type: experiments.Bool, Doc: "Whether it excites."}),
		neuron.VoltageTable(),
	},
	Resolve: resolve,
	Cost:    cost,
	Run:     experiments.EachRun(simulate),
	Charts: []experiments.Chart{
		phaseDiagram("rate", "Rate", "rate_hz"),
		phaseDiagram("irregularity", "Irregularity", "cv_isi"),
		phaseDiagram("synchrony", "Synchrony", "synchrony"),
		phaseDiagram("frequency", "Peak frequency", "peak_hz"),
		{Name: "rate", Title: "Rate", Results: []string{"rate_hz"}, Along: axes},
		{Name: "state", Title: "Irregularity and synchrony", Results: []string{"cv_isi", "synchrony"}, Along: axes},
	},
	Pictures: neuron.Pictures,
}

var axes = []string{"g", "eta", "current", "weight", "conductance", "delay", "neurons"}

func phaseDiagram(name, title, result string) experiments.Chart {
	return experiments.Chart{Name: "phase-" + name, Title: title + " across the phase diagram", Results: []string{result}, Along: []string{"g"}, Across: "eta"}
}

const doc = "Each neuron follows tau·dv/dt = v_rest − v + current + synaptic input.\n\n" +
	"| `synapse` | An excitatory spike | An inhibitory spike | Synaptic input |\n|---|---|---|---|\n" +
	"| `delta` | v += weight | v −= g·weight | none |\n" +
	"| `current` | exc += weight | inh += g·weight | exc − inh |\n" +
	"| `conductance` | exc += conductance | inh += g·conductance | exc·(e_exc − v) + inh·(e_inh − v) |\n\n" +
	"exc and inh start at 0 and decay with `tau_exc` and `tau_inh`. Poisson input acts as excitatory spikes do. " +
	"A spike is stamped at the end of its step and acts exactly `delay` later. v is then held for `refractory`, and delta input in that time is lost. " +
	"A neuron may be its own source. Parameters that the kind of synapse does not use are null.\n\n" +
	"`model` sets defaults only: the current-based and conductance-based benchmarks after Vogels and Abbott (2005), " +
	"or model A of Brunel (2000). [Spiking networks](networks.md) is the guide. A run in which `euler` turns unstable fails and gives no rate."
