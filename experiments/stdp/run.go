package stdp

import (
	"fmt"
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/network"
	"github.com/neurosweep/neurosweep/kernels/plasticity"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

const (
	weightsTable, learningTable = "weights", "learning"
	learningSamples             = 200
)

func groupSize(c *experiments.Cell) int {
	return experiments.CountOf(c.Float("correlated_fraction"), c.Int("synapses"))
}

func build(r experiments.Run) *plasticity.Neuron {
	size, dt, m := r.Int("synapses"), r.Float("dt"), neuron.MembraneOf(r.Cell)
	key := rng.NewKey("stdp").With(int64(size)).With(r.Seed)
	inputKey := key.WithFloat(spikesPerStep(r.Cell)).WithFloat(r.Float("correlation")).With(int64(groupSize(r.Cell)))
	n := &plasticity.Neuron{
		Membrane: network.EulerConductance(dt/m.Tau, m.Rest, r.Float("e_exc"), 0),
		Synapses: plasticity.NewSynapses(size, plasticity.Rule{Plus: r.Float("a_plus"), Minus: r.Float("a_minus"), Decay: dt / r.Float("tau_stdp")}),
		Inputs:   plasticity.NewInputs(inputKey, size, groupSize(r.Cell), spikesPerStep(r.Cell), r.Float("correlation")),
		V:        m.Rest, Reset: m.Reset, Refractory: neuron.Steps(r.Cell, "refractory"),
		Strength: r.Float("conductance"), Fade: 1 - dt/r.Float("tau_exc"),
	}
	n.Threshold = m.Threshold
	stream, given := key.Stream(), r.Value("initial_weight")
	for i := range n.Synapses.Weights {
		weight, fixed := given.(float64)
		if !fixed {
			weight = stream.Float64()
		}
		n.Synapses.Weights[i] = weight
	}
	return n
}

// train sums up the output spikes.
type train struct {
	warmup, total, counted, last int64
	sum, squares                 float64 // of the intervals, in steps
}

func (t *train) add(step int64) {
	if t.total++; step <= t.warmup {
		return
	}
	if interval := float64(step - t.last); t.counted > 0 {
		t.sum, t.squares = t.sum+interval, math.FMA(interval, interval, t.squares)
	}
	t.counted, t.last = t.counted+1, step
}

func run(r experiments.Run) error {
	n, group, dt := build(r), groupSize(r.Cell), r.Float("dt")
	weights, steps := n.Synapses.Weights, neuron.Steps(r.Cell, "duration")
	output := train{warmup: neuron.Steps(r.Cell, "warmup")}
	var times, correlated, independent []float64
	var spikes []int
	for done := int64(0); ; {
		if done*(learningSamples-1) >= steps*int64(len(times)) {
			times = append(times, neuron.NewGrid(dt).Time(done))
			correlated, independent = append(correlated, mean(weights[:group])), append(independent, mean(weights[group:]))
			r.Progress(float64(done) / float64(steps))
		}
		if done == steps {
			break
		}
		if err := r.Context().Err(); err != nil {
			return err
		}
		chunk := min(steps-done, plasticity.Chunk)
		spikes = n.Advance(spikes[:0], int(chunk))
		for _, step := range spikes {
			output.add(done + int64(step))
		}
		if limit := r.Float("tau") / (1 + n.Peak); dt > limit {
			return fmt.Errorf("unstable: the conductance reached %.3g leaks, which needs dt below %.3g ms", n.Peak, limit)
		}
		done += chunk
	}
	r.SetInt("spikes", output.total)
	r.SetFloat("rate_hz", 1000*float64(output.counted)/(r.Float("duration")-r.Float("warmup")))
	r.SetFloat("cv_isi", neuron.CV(float64(output.counted-1), output.sum, output.squares))
	r.Write(learningTable, experiments.Floats(times), experiments.Floats(correlated), experiments.Floats(independent))
	reportWeights(r, weights, group)
	return nil
}

func reportWeights(r experiments.Run, weights []float64, group int) {
	numbers, grouped := make([]int64, len(weights)), make([]bool, len(weights))
	var strong, weak float64
	for i, weight := range weights {
		numbers[i], grouped[i] = int64(i), i < group
		if weight >= 0.9 {
			strong++
		} else if weight < 0.1 {
			weak++
		}
	}
	r.SetFloat("weight_correlated", mean(weights[:group]))
	r.SetFloat("weight_independent", mean(weights[group:]))
	r.SetFloat("strong", strong/float64(len(weights)))
	r.SetFloat("weak", weak/float64(len(weights)))
	r.Write(weightsTable, experiments.Ints(numbers), experiments.Column{Type: experiments.Bool, Bools: grouped}, experiments.Floats(weights))
}

// mean sums in order, unlike the library's, and is NaN for no values.
func mean(values []float64) float64 {
	sum := 0.0
	for _, x := range values {
		sum += x
	}
	return sum / float64(len(values))
}
