// Package separability is the kind that asks whether a plane separates a set
// of labelled points, and proves its answer. Its [Judge] serves other kinds too.
package separability

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// Kind is `separability`.
var Kind = &experiments.Kind{
	Name:    "separability",
	Version: 1,
	Title:   "Whether a plane separates labelled points, proved exactly",
	Doc: `A set is separable when some w has y·(w·x) > 0 for every point. The verdict is exact for the doubles given,
in any dimension. It rests on a plane, or on a positive mix of the signed points that is zero, checked with rigorous
error bounds or in exact arithmetic. No tolerance decides.

For N points in general position, random labels and D weights, the chance is 2^(1-N) · Σ_{k<D} C(N-1, k) (Cover 1965).
It is one half at two points per weight, and the step there sharpens as D grows. The summary shows it for continuous
inputs whose labels are fair coins; binary inputs, gates and data files are not in general position.`,
	Example: `# How many random points can one neuron separate? About two per weight.
experiments:
  capacity:
    kind: separability
    seeds: 2000
    params:
      inputs: gaussian
      dims: [4, 19, 49]
      alpha: {from: 1, to: 3, step: 0.2}
`,
	Params: dataset.Params(),
	Results: []experiments.Result{{
		Name: "separable", Label: "separable", Type: experiments.Bool, Theory: Cover,
		Doc: "Some w has y·(w·x) > 0 for every point.",
	}},
	Resolve:   dataset.Resolve,
	SeedLimit: dataset.SeedLimit,
	Cost:      Cost,
	Run:       run,
	Charts: []experiments.Chart{{
		Name: "separable", Title: "The chance that a set is separable", Results: []string{"separable"},
		Along:  []string{"points", "alpha", "label_noise", "dims"},
		Guides: []experiments.Guide{{Param: "alpha", At: 2, Label: "two points per weight"}},
	}},
	Explain: func(cell *experiments.Cell, seed int64) (experiments.Detail, error) { return Explain(cell, seed, nil) },
}

type worker struct {
	drawer dataset.Drawer
	judge  Judge
}

func run(b *experiments.Batch) error {
	w, verdicts := b.Scratch[worker](), b.Columns[0].Bools
	for i := range b.Spans {
		span := &b.Spans[i]
		if err := w.drawer.Use(span.Cell); err != nil {
			return err
		}
		decide := w.decideSets
		if w.drawer.InLanes() {
			decide = w.decideBlocks
		}
		if err := decide(b, span, verdicts[span.Row:][:span.Count]); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) decideBlocks(b *experiments.Batch, span *experiments.Span, verdicts []bool) error {
	w.judge.Progress = nil
	for done := 0; done < len(verdicts); done += dataset.Lanes {
		runs := verdicts[done:min(done+dataset.Lanes, len(verdicts))]
		bits, err := w.judge.Block(b.Context, w.drawer.Block(span.Seed+int64(done)), len(runs))
		if err != nil {
			return err
		}
		for lane := range runs {
			runs[lane] = bits>>lane&1 == 1
		}
		if done%1024 == 0 && b.Context.Err() != nil {
			return b.Context.Err()
		}
	}
	return nil
}

func (w *worker) decideSets(b *experiments.Batch, span *experiments.Span, verdicts []bool) (err error) {
	done := 0
	w.judge.Progress = func(share float64) { b.Progress((float64(span.Row+done) + share) / float64(b.Rows)) }
	for ; done < len(verdicts) && err == nil; done++ {
		if err = b.Context.Err(); err == nil {
			verdicts[done], err = w.judge.Set(b.Context, w.drawer.Set(span.Seed+int64(done)))
		}
	}
	return err
}
