// Package gates is the kind that builds truth tables from McCulloch–Pitts neurons.
package gates

import (
	"context"
	"fmt"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/separability"
)

const (
	maxArity      = 16
	maxTableArity = 6 // the table's number then has 64 bits
)

// Kind is `gates`.
var Kind = &experiments.Kind{
	Name:    "gates",
	Version: 1,
	Title:   "Truth tables built from McCulloch–Pitts neurons",
	Doc: `Inputs are 0 or 1, and a neuron fires when its weighted sum reaches its threshold. Seed s is the truth table
number s, unless ` + "`gate`" + ` names one, so the 16 seeds from 0 are all the tables of two inputs.

Whether one neuron is enough is decided exactly. If it is, the run gives small whole weights and a threshold. If not, it
builds a network with one hidden layer, which need not be the smallest. Either is checked on every input pattern.

Of all tables, 4, 14, 104, 1,882 and 94,572 are realizable for 1 to 5 inputs (OEIS A000609), and the summary
sets its own count beside that. Tables by number have at most 6 inputs, and gates by name 16.`,
	Example: `# Which truth tables can one neuron compute? Seed s is table number s.
experiments:
  two-inputs:
    kind: gates
    seeds: 16
  four-inputs:
    kind: gates
    seeds: 65536
    params: {arity: 4}
  named:
    kind: gates
    params:
      gate: [and, or, nand, not, xor]
`,
	Params: []experiments.Param{
		{Name: "arity", Label: "inputs", Type: experiments.Int, Range: experiments.Between(1, maxArity),
			DefaultDoc: "2, or 1 for not and identity", Doc: "The number of inputs."},
		dataset.GateParam("One truth table, instead of that numbered by the seed"),
	},
	Results: []experiments.Result{
		{Name: "realizable", Type: experiments.Bool, Doc: "One neuron computes the table."},
		{Name: "weights", Type: experiments.IntList, Doc: "That neuron's weights, or null."},
		{Name: "threshold", Type: experiments.Int, Minor: true, Doc: "That neuron's threshold, or null."},
		{Name: "neurons", Type: experiments.Int, Doc: "The size of a network that computes the table, output included."},
	},
	Resolve:   resolve,
	SeedLimit: tables,
	Cost:      cost,
	Run:       run,
	Charts: []experiments.Chart{
		{Name: "neurons", Title: "The neurons that a table takes", Results: []string{"neurons"}, Along: []string{"arity", "gate"}},
	},
	Findings: findings,
	Explain:  explain,
}

func resolve(d *experiments.Draft) error {
	if err := dataset.ResolveArity(d); err != nil {
		return err
	}
	if _, err := strconv.ParseUint(d.Text("gate"), 10, 64); d.Int("arity") > maxTableArity && (err == nil || !d.Has("gate")) {
		return experiments.ParamErrorf("arity", "tables by number have an arity of at most %d; lower arity or name a gate", maxTableArity)
	}
	return nil
}

// tables counts the tables that seeds can name, or is 0 if every seed will do.
func tables(c *experiments.Cell) int64 {
	if c.Has("gate") || c.Int("arity") == maxTableArity {
		return 0
	}
	return 1 << (1 << c.Int("arity"))
}

// knownCounts is OEIS A000609, by arity.
var knownCounts = [maxTableArity]int64{2, 4, 14, 104, 1882, 94572}

func cost(c *experiments.Cell) experiments.Cost {
	arity := c.Int("arity")
	cost := experiments.Cost{Nanos: 10, Bytes: 1<<20 + int64(80*arity)<<arity}
	if c.Has("gate") {
		cost.Nanos = float64(1000 + 10*arity<<arity)
	} else if arity < 5 {
		cost.Nanos = []float64{1: 600, 900, 700, 150}[arity]
	}
	return cost
}

func functionOf(c *experiments.Cell, seed int64) function {
	arity := c.Int("arity")
	if c.Has("gate") {
		return function{arity, dataset.Truth(c.Text("gate"), arity)}
	}
	return tableFunction(arity, uint64(seed))
}

func run(b *experiments.Batch) error {
	for i := range b.Spans {
		if err := runSpan(b, &b.Spans[i]); err != nil {
			return err
		}
	}
	return nil
}

func runSpan(b *experiments.Batch, span *experiments.Span) error {
	realizable, threshold, neurons := b.Bools(span, "realizable"), b.Ints(span, "threshold"), b.Ints(span, "neurons")
	weights, judge := b.Column("weights").IntLists[span.Row:], b.Scratch[separability.Judge]()
	var quick *cover
	if arity := span.Cell.Int("arity"); arity >= byteArity && !span.Cell.Has("gate") {
		quick = coverOf(arity)
	}
	for i := range neurons {
		seed := span.Seed + int64(i)
		if quick != nil && quick.ordinary(uint64(seed)) {
			var correct bool
			if neurons[i], correct = quick.size(uint64(seed)); !correct {
				return errWrongNetwork
			}
			continue
		}
		net, err := design(b.Context, judge, functionOf(span.Cell, seed))
		if err != nil {
			return err
		}
		if neurons[i] = int64(len(net.hidden) + 1); net.hidden == nil {
			realizable[i], weights[i], threshold[i] = true, net.output.weights, net.output.threshold
		}
	}
	return b.Context.Err()
}

// findings gives the exact count, which a share with an interval hides.
func findings(summaries []experiments.Summary) []experiments.Finding {
	f := experiments.Finding{Title: "Tables that one neuron computes", Header: []string{"arity", "tables", "realizable", "known for all tables"}}
	for _, s := range summaries {
		if all := tables(s.Cell); all > 0 && s.Runs > 0 {
			arity := s.Cell.Int("arity")
			f.Rows = append(f.Rows, []string{strconv.Itoa(arity), fmt.Sprint(s.Runs), fmt.Sprint(s.Stat("realizable").Events),
				fmt.Sprintf("%d of %d", knownCounts[arity], all)})
		}
	}
	if f.Rows == nil {
		return nil
	}
	return []experiments.Finding{f}
}

func explain(c *experiments.Cell, seed int64) (experiments.Detail, error) {
	f := functionOf(c, seed)
	net, err := design(context.Background(), new(separability.Judge), f)
	if err != nil {
		return experiments.Detail{}, err
	}
	neurons := experiments.Finding{Title: "The network; a neuron fires when its weighted sum reaches its threshold",
		Header: []string{"neuron", "reads", "weights", "threshold"}}
	add := func(name, reads string, n neuron) {
		neurons.Rows = append(neurons.Rows, []string{name, reads, fmt.Sprint(n.weights), fmt.Sprint(n.threshold)})
	}
	reads := "inputs"
	for i, n := range net.hidden {
		add(fmt.Sprint("hidden ", i+1), "inputs", n)
		reads = "hidden"
	}
	add("output", reads, net.output)
	var plane []float64
	if net.hidden == nil {
		plane = append(plane, 0.5-float64(net.output.threshold))
		for _, weight := range net.output.weights {
			plane = append(plane, float64(weight))
		}
	}
	detail, err := separability.ExplainTable(dataset.TruthTable(f.arity, f.output), plane)
	detail.Findings = append([]experiments.Finding{neurons}, detail.Findings...)
	return detail, err
}
