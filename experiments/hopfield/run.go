package hopfield

import (
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	kernel "github.com/neurosweep/neurosweep/kernels/hopfield"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

const trajectory = "trajectory"

var purpose = rng.NewKey("hopfield")

// workspace is what one worker reuses from run to run.
type workspace struct {
	bank                    rng.Bank
	patterns                kernel.Patterns
	sliced                  kernel.Sliced
	overlaps                kernel.Overlaps
	factored                kernel.Factored
	state, flipped, earlier kernel.State
}

func run(r experiments.Run) error {
	w := r.Batch.Scratch[workspace]()
	neurons, patterns := r.Int("neurons"), r.Int("patterns")
	w.bank.Seed(purpose.With(int64(neurons)).With(int64(patterns)).With(r.Seed), 0)
	w.patterns.Draw(&w.bank, neurons, patterns)
	network, err := w.learn(r)
	if err != nil {
		return err
	}
	// Neurons are interchangeable, so the first ones serve as a random choice.
	w.state = w.patterns.Pattern(w.state, 0)
	for i := range experiments.CountOf(r.Float("flip"), neurons) {
		w.state.Flip(i)
	}
	network.Start(w.state)
	if err := w.relax(r, network); err != nil {
		return err
	}
	overlap := w.patterns.Overlap(w.state, 0)
	r.SetFloat("overlap", overlap)
	r.SetBool("recalled", overlap >= 0.9)
	r.SetFloat("energy", network.Energy())
	return nil
}

func (w *workspace) learn(r experiments.Run) (kernel.Network, error) {
	p, rule := &w.patterns, r.Text("rule")
	switch {
	case rule == "hebb" && p.Neurons <= kernel.SlicedLimit:
		w.sliced.Store(p)
		return &w.sliced, nil
	case rule == "hebb":
		w.overlaps.Store(p)
		return &w.overlaps, nil
	}
	learn, terms := w.factored.LearnProjection, p.Count
	if rule == "storkey" {
		learn, terms = w.factored.LearnStorkey, 2*p.Count
	}
	w.factored.Reset(p.Neurons, terms)
	for mu := range p.Count {
		if err := r.Context().Err(); err != nil {
			return nil, err
		}
		w.state = p.Pattern(w.state, mu)
		learn(w.state)
		if share := float64(mu) / float64(p.Count); p.Neurons*p.Count > 1e5 {
			r.Progress(0.9 * share * share)
		}
	}
	return &w.factored, nil
}

// relax updates until the state is fixed, or returns to that of two steps before.
func (w *workspace) relax(r experiments.Run, network kernel.Network) error {
	sync, recording := r.Text("dynamics") == "sync", r.Span.Recording(trajectory) > 0
	w.flipped, w.earlier = append(w.flipped[:0], w.state...), append(w.earlier[:0], w.state...)
	clear(w.earlier)
	for sweeps, moved, cycle := int64(0), true, false; ; sweeps++ {
		if recording {
			r.Write(trajectory, experiments.Ints([]int64{sweeps}),
				experiments.Floats([]float64{w.patterns.Overlap(w.state, 0)}), experiments.Floats([]float64{network.Energy()}))
		}
		if !moved || cycle {
			r.SetInt("sweeps", sweeps)
			r.SetBool("cycle", cycle)
			return nil
		}
		if err := r.Context().Err(); err != nil {
			return err
		}
		if w.patterns.Neurons > kernel.SlicedLimit && r.Text("rule") == "hebb" {
			r.Progress(min(float64(sweeps)/expectedSweeps(r.Cell), 0.95))
		}
		if sync {
			moved = kernel.Step(network, w.flipped)
			cycle = moved && slices.Equal(w.flipped, w.earlier)
			w.flipped, w.earlier = w.earlier, w.flipped
		} else {
			moved = network.Sweep(&w.bank)
		}
	}
}

func pictures(run experiments.Recorded) (figures []experiments.Figure) {
	columns := run.Tables[trajectory]
	if columns == nil {
		return nil
	}
	sweeps := make([]float64, columns[0].Len())
	for i, sweep := range columns[0].Ints {
		sweeps[i] = float64(sweep)
	}
	for i, name := range []string{"overlap", "energy"} {
		figures = append(figures, experiments.Figure{
			Name: name + "-by-sweep", Title: "The " + name + " after each sweep",
			X: experiments.Axis{Label: "sweep"}, Y: experiments.Axis{Label: name},
			Series: []experiments.Series{{X: sweeps, Y: columns[i+1].Floats}, {Mark: experiments.Points, X: sweeps, Y: columns[i+1].Floats}},
		})
	}
	return figures
}
