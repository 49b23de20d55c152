// Package coding is the kind that compares rate, temporal and population codes under noise.
package coding

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

const (
	maxBins = 1000
	// maxRateSize bounds neurons·bins², and with it the time to tabulate the rate code.
	maxRateSize = 5e7
)

func chance(name, doc string) experiments.Param {
	return experiments.Param{Name: name, Type: experiments.Float, Default: 0, Range: experiments.Between(0, 1), Doc: doc}
}

var noises = []string{"jitter", "lost", "extra"}

// Kind declares the coding kind.
var Kind = &experiments.Kind{
	Name:    "coding",
	Version: 1,
	Title:   "Rate, temporal and population codes under noise",
	Doc: "A run sends one random word in B = `duration` / `bin` bins, each with at most one spike. The rate code's word is " +
		"the number of spikes, 0 to B. The temporal code's is the whole pattern, one of 2^B. Each of the `neurons` sends its own noisy copy: " +
		"spikes are lost, empty bins gain spikes, and the spikes that were sent move from the middle of their bin by a normal jitter. " +
		"The window is a ring, so jitter never changes a count.\n\n" +
		"| Code | Decoder, which knows the noise | `decode_error` | `information_bits` |\n|---|---|---|---|\n" +
		"| `rate` | The unbiased estimate from all neurons' count, rounded half up to the nearest word | The distance of the unrounded estimate from the word, over B | " +
		"About the word, in the count |\n" +
		"| `temporal` | In each bin, the likelier bit given how many neurons show a spike there | The share of wrong bins | " +
		"About each bit, in that bin's count, summed over the bins |\n\n" +
		"`information_bits` is log₂ P(received given sent) / P(received) for the run. It can be negative; its **mean** is the mutual information, " +
		"with no sampling bias. Under jitter, the temporal code's is a lower bound on what a decoder that read neighbouring bins together could get.\n\n" +
		"Theory comes from the binomial distributions of lost and extra spikes. Under jitter it counts the four nearest bins on each side exactly and " +
		"the rest by their mean, and gives none for `correct`, since errors in neighbouring bins then go together.\n\n" +
		"Limits: 1,000 bins, and for the rate code neurons × bins² of at most 5·10⁷.",
	Example: `experiments:
  codes-vs-jitter:
    kind: coding
    seeds: 1e4
    params:
      code: [rate, temporal]
      jitter: {from: 0 ms, to: 6 ms, step: 0.5 ms}
  population-code:
    kind: coding
    seeds: 1e4
    params:
      code: rate
      lost: 0.2
      extra: 0.05
      neurons: {from: 1, to: 1000, count: 7, scale: log}
`,
	Params: []experiments.Param{
		{Name: "code", Type: experiments.Text, Default: "rate", Choices: []string{"rate", "temporal"}, Doc: "What carries the word: the count of spikes, or their pattern."},
		neuron.PositiveTime("duration", 100, "The length of a word."),
		neuron.PositiveTime("bin", 2, "The time in which one spike is possible."),
		{Name: "jitter", Type: experiments.Float, Unit: experiments.Millisecond, Default: 0, Range: experiments.Between(0, neuron.MaxTime),
			Doc: "The standard deviation of a spike's time; at most 100 times `duration`."},
		chance("lost", "The chance that a spike is lost."),
		chance("extra", "The chance that an empty bin gains a spike. `lost` + `extra` is below 1."),
		{Name: "neurons", Type: experiments.Int, Default: 1, Range: experiments.Between(1, 1e4), Doc: "Neurons that send the same word, each with its own noise."},
	},
	Results: []experiments.Result{
		{Name: "correct", Type: experiments.Bool, Doc: "The decoded word is the one sent.", Theory: func(c *experiments.Cell) float64 { return codeOf(c).expected().correct }},
		{Name: "decode_error", Label: "decoding error", Type: experiments.Float, Doc: "How far the decoder is off, as a share of the bins.",
			Theory: func(c *experiments.Cell) float64 { return codeOf(c).expected().error }},
		{Name: "information_bits", Label: "information (bits)", Type: experiments.Float, Doc: "The information carried, whose mean is the mutual information.",
			Theory: func(c *experiments.Cell) float64 { return codeOf(c).expected().bits }},
		{Name: "capacity_bits", Label: "capacity (bits)", Type: experiments.Float, Doc: "log₂ of `words`: what the code carries without noise."},
		{Name: "words", Type: experiments.Float, Minor: true, Doc: "The number of words in the code."},
	},
	Resolve: resolve,
	Cost:    cost,
	Run:     run,
	Charts: []experiments.Chart{
		{Name: "information", Title: "Information carried", Results: []string{"information_bits"}, Along: noises},
		{Name: "error", Title: "Decoding error", Results: []string{"decode_error"}, Along: append([]string{"neurons"}, noises...)},
	},
	Explain: explain,
}

func binsOf(c *experiments.Cell) int { return int(math.Round(c.Float("duration") / c.Float("bin"))) }

func resolve(d *experiments.Draft) error {
	bins, err := d.Steps("duration", "bin")
	switch {
	case err != nil:
		return err
	case bins < 1 || bins > maxBins:
		return experiments.ParamErrorf(neuron.Blame(d, "duration", "bin"), "duration / bin is %d bins; it must be 1 to %d", bins, maxBins)
	case d.Float("lost")+d.Float("extra") >= 1:
		return experiments.ParamErrorf(neuron.Blame(d, "lost", "extra"), "lost + extra must be below 1, or a spike is no likelier where one was sent")
	case d.Float("jitter") > 100*d.Float("duration"):
		return experiments.ParamErrorf("jitter", "jitter must be at most 100 times duration, not %s", d.Format("jitter"))
	case d.Text("code") == "rate" && int64(d.Int("neurons"))*bins*bins > maxRateSize:
		return experiments.ParamErrorf(neuron.Blame(d, "neurons", "duration"), "the rate code takes at most %d neurons with %d bins", maxRateSize/(bins*bins), bins)
	}
	return nil
}

func cost(c *experiments.Cell) experiments.Cost {
	bins, neurons, perBin := float64(binsOf(c)), float64(c.Int("neurons")), 0.06
	if noiseOf(c).Jitter > 0 {
		perBin = 2
	}
	return experiments.Cost{Nanos: 50 + bins*(0.5+neurons*perBin), Bytes: int64(1e5 + 320*bins*math.Sqrt(neurons*bins) + 24*neurons*bins)}
}
