// Package hopfield is the kind that recalls a stored pattern from a noisy cue.
package hopfield

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	kernel "github.com/neurosweep/neurosweep/kernels/hopfield"
)

const (
	maxPatterns = 1e5
	// Limits on neurons × patterns: 2 GiB of bits, or 3 GiB of float64.
	maxHebbSize, maxFactoredSize = 1 << 33, 1e8
	maxFactoredLoad              = 10
	capacity                     = 0.138
)

// Kind declares the hopfield kind.
var Kind = &experiments.Kind{
	Name:    "hopfield",
	Version: 1,
	Title:   "Associative memory: recall against load and noise in the cue",
	Doc: `A network of ±1 neurons stores random patterns, starts from the first one with a share of its bits flipped, and
updates until nothing changes. There are no self-connections, and a zero field keeps the state. A seed gives every rule
the same patterns.

| Rule | Weights |
|---|---|
| ` + "`hebb`" + ` | w = Σ ξ·ξ / N, in exact integers. Capacity tends to 0.138 patterns a neuron |
| ` + "`storkey`" + ` | Each pattern adds (ξᵢξⱼ − ξᵢhⱼᵢ − hᵢⱼξⱼ) / N, where hᵢⱼ is the field at i without neuron j |
| ` + "`projection`" + ` | The projection on the span of the patterns (the pseudo-inverse rule) |

With the last two, a field below 10⁻⁹ counts as zero. Asynchronous updates never raise the energy −½ Σ w·s·s and always
end in a fixed point. Synchronous updates end in a fixed point or a cycle of two states; the results are those of the
state that came round again.

The theory beside ` + "`overlap`" + ` is the retrieval state of an infinite Hebbian network (Amit, Gutfreund and Sompolinsky's
replica-symmetric solution), shown below capacity for an intact cue. Small networks fall short of it near capacity.

Limits: neurons × patterns is at most 2³³ for ` + "`hebb`" + `. For the other rules it is at most 10⁸, at a load of at most 10.`,
	Example: `experiments:
  recall-vs-load:
    kind: hopfield
    seeds: 500
    params:
      neurons: [250, 1000]
      load: {from: 0.1, to: 0.24, step: 0.02}
  recall-vs-noise:
    kind: hopfield
    seeds: 200
    params:
      neurons: 200
      load: 0.13
      rule: [hebb, storkey, projection]
      flip: {from: 0, to: 0.5, step: 0.05}
`,
	Params: []experiments.Param{
		{Name: "neurons", Type: experiments.Int, Default: 100, Range: experiments.Between(1, 1e6), Doc: "Neurons in the network"},
		{Name: "patterns", Type: experiments.Int, DefaultDoc: "from load", Range: experiments.Between(1, maxPatterns), Doc: "Patterns stored"},
		{Name: "load", Label: "patterns per neuron", Type: experiments.Float, DefaultDoc: "0.1", Range: experiments.Positive(maxPatterns),
			Doc: "Instead of patterns: patterns per neuron, rounded half up to a count. Both columns hold what was used"},
		{Name: "flip", Label: "share of the cue flipped", Type: experiments.Float, Default: 0, Range: experiments.Between(0, 1), Doc: "Share of the cue's bits that are wrong, rounded half up to a count"},
		{Name: "dynamics", Type: experiments.Text, Default: "async", Choices: []string{"async", "sync"},
			Doc: "One neuron at a time, in a fresh random order each sweep, or all at once"},
		{Name: "rule", Type: experiments.Text, Default: "hebb", Choices: []string{"hebb", "storkey", "projection"}, Doc: "Learning rule"},
	},
	Results: []experiments.Result{
		{Name: "recalled", Type: experiments.Bool, Doc: "The overlap is at least 0.9", Theory: recallTheory},
		{Name: "overlap", Type: experiments.Float, Doc: "Σ ξ·s / N of the final state with the cued pattern", Theory: overlapTheory},
		{Name: "sweeps", Type: experiments.Int, Doc: "Passes over the neurons, with the one that found the fixed point or cycle"},
		{Name: "energy", Type: experiments.Float, Doc: "Energy of the final state", Minor: true},
		{Name: "cycle", Type: experiments.Bool, Doc: "It ended in a cycle"},
	},
	Tables: []experiments.Table{{
		Name: trajectory, Doc: "The cue, and the state after each sweep",
		Columns: []experiments.Result{
			{Name: "sweep", Type: experiments.Int, Doc: "Sweeps done"},
			{Name: "overlap", Type: experiments.Float, Doc: "Overlap with the cued pattern"},
			{Name: "energy", Type: experiments.Float, Doc: "Energy"},
		},
		Rows: func(cell *experiments.Cell, _ int64) float64 { return expectedSweeps(cell) + 1 },
	}},
	Resolve: resolve,
	Cost:    cost,
	Run:     experiments.EachRun(run),
	Charts: []experiments.Chart{
		{Name: "recall", Title: "Recall", Results: []string{"recalled"}, Along: []string{"load", "flip"}, Guides: guides},
		{Name: "overlap", Title: "Final overlap", Results: []string{"overlap"}, Along: []string{"load", "flip"}, Guides: guides},
	},
	Pictures: pictures,
}

var guides = []experiments.Guide{{Param: "load", At: capacity, Label: "Hebbian capacity"}}

func resolve(d *experiments.Draft) error {
	neurons, blame := d.Int("neurons"), "patterns"
	if d.Given("patterns") && d.Given("load") {
		return experiments.ParamErrorf("load", "give patterns or load, not both")
	}
	if d.Given("load") || !d.Has("patterns") {
		d.Fill("load", 0.1)
		count := experiments.CountOf(d.Float("load"), neurons)
		if count < 1 && d.Given("load") || count > maxPatterns {
			return experiments.ParamErrorf("load", "load of %s on %d neurons is %d patterns; it must give 1 to %d",
				d.Format("load"), neurons, count, int(maxPatterns))
		}
		d.Set("patterns", max(count, 1))
		blame = "load"
	}
	patterns := d.Int("patterns")
	d.Set("load", float64(patterns)/float64(neurons))

	rule, limit := d.Text("rule"), int(maxFactoredSize)
	if rule == "hebb" {
		limit = maxHebbSize
	} else if patterns > maxFactoredLoad*neurons {
		return experiments.ParamErrorf(blame, "the %s rule takes at most %d patterns a neuron", rule, maxFactoredLoad)
	}
	if neurons*patterns > limit {
		return experiments.ParamErrorf(blame, "%d neurons × %d patterns is over the limit of %d for the %s rule; lower one of them",
			neurons, patterns, limit, rule)
	}
	return nil
}

// failing is roughly the chance that the state wanders far from the pattern.
func failing(cell *experiments.Cell) float64 {
	limit := map[string]float64{"hebb": 0.16, "storkey": 0.42, "projection": 0.9}[cell.Text("rule")]
	excess := cell.Float("load")/(limit*max(1-1.8*cell.Float("flip"), 0.1)) - 1
	return min(max(0.5+3*excess, 0), 1)
}

func expectedSweeps(cell *experiments.Cell) float64 {
	return 2 + failing(cell)*math.Sqrt(cell.Float("load")+0.5)*math.Sqrt(float64(cell.Int("neurons")))
}

func cost(cell *experiments.Cell) experiments.Cost {
	n, p, sweeps := float64(cell.Int("neurons")), float64(cell.Int("patterns")), expectedSweeps(cell)
	padded := 1024 * math.Ceil(n/1024)
	switch {
	case cell.Text("rule") != "hebb":
		return experiments.Cost{Nanos: n * (2*p + 2*sweeps) * (8 + p/10), Bytes: int64(32*n*(p+16) + padded*p/8)}
	case n <= kernel.SlicedLimit:
		flips := 10 + n*(cell.Float("flip")+failing(cell)/2)
		return experiments.Cost{Nanos: 300 + flips*padded/1024*(45+p/3), Bytes: int64(padded * (p + 200) * 3 / 8)}
	}
	return experiments.Cost{Nanos: n * (sweeps + 2) * (10 + p/40), Bytes: int64(padded * (p + 64) / 4)}
}
