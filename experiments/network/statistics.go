package network

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments/neuron"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// train sums up one neuron's spikes.
type train struct {
	all, earliest int64
	// After the warm-up: the spikes, the first and last, and the squared intervals.
	count, first, last int64
	squares            float64
}

func (s *train) add(now, warmup int64) {
	if s.all++; s.all == 1 {
		s.earliest = now
	}
	if now <= warmup {
		return
	}
	if s.count++; s.count == 1 {
		s.first, s.last = now, now
	}
	interval := float64(now - s.last)
	s.last, s.squares = now, s.squares+float64(interval*interval)
}

func (s *train) cv() float64 {
	return neuron.CV(float64(s.count-1), float64(s.last-s.first), s.squares)
}

// moments sums a tile's sampled potentials, taken above the reset.
type moments struct {
	ofNeuron, ofSample []float64
	squares            float64
}

func (m *moments) sample(v []float64, reset float64) {
	total, squares := kernel.Sample(m.ofNeuron, v, reset)
	m.ofSample, m.squares = append(m.ofSample, total), m.squares+squares
}

// sampleCount is how often the potentials are sampled: every step in a short
// window, then every eighth, up to a limit.
func (m *model) sampleCount() int64 { return min(m.window(), max(256, min(m.window()/8, 2048))) }

// sampleSteps picks a step at random in each of equal stretches of the window.
// Evenly spaced samples could lock onto one phase of an oscillation.
func sampleSteps(m *model, seed int64) []int64 {
	stream, n := rng.NewKey("network/samples").With(seed).Stream(), m.sampleCount()
	steps := make([]int64, n)
	for i := range n {
		from, to := i*m.window()/n, (i+1)*m.window()/n
		steps[i] = m.warmup + 1 + from + int64(stream.IntN(int(to-from)))
	}
	return steps
}

// synchrony is Golomb's χ: the root of the variance over time of the mean
// potential, over the mean of each neuron's own variance.
func (e *engine) synchrony() float64 {
	neurons, samples := float64(e.Neurons), float64(len(e.samples))
	means := make([]float64, len(e.samples))
	var squares, ownSquares, overall, shared float64
	for _, t := range e.tiles {
		for i, total := range t.moments.ofSample {
			means[i] += total / neurons
		}
		for _, sum := range t.moments.ofNeuron {
			ownSquares += sum * sum / samples
		}
		squares += t.moments.squares
	}
	if squares-ownSquares <= 1e-11*squares { // no potential moves by more than rounding
		return math.NaN()
	}
	for _, mean := range means {
		overall += mean / samples
	}
	for _, mean := range means {
		shared += float64((mean - overall) * (mean - overall))
	}
	return min(1, math.Sqrt(shared*neurons/(squares-ownSquares)))
}

// synapticEvents counts each spike once for each synapse of its neuron.
func (e *engine) synapticEvents() (events int64) {
	for _, to := range e.tiles {
		if e.stopped.Load() {
			break
		}
		for _, from := range e.tiles {
			for i := range from.trains {
				if spikes := from.trains[i].all; spikes > 0 {
					events += spikes * int64(to.wiring.OutDegree(from.first+i))
				}
			}
		}
	}
	return events
}

// report sets the run's results.
func (e *engine) report() {
	var all, exc, inh int64
	var cvSum, cvCount float64
	for _, t := range e.tiles {
		for i := range t.trains {
			s := &t.trains[i]
			if all += s.all; t.first+i < e.Excitatory {
				exc += s.count
			} else {
				inh += s.count
			}
			if cv := s.cv(); !math.IsNaN(cv) {
				cvSum, cvCount = cvSum+cv, cvCount+1
			}
		}
	}
	e.run.SetFloat("rate_hz", e.rate(exc+inh, e.Neurons))
	e.run.SetFloat("rate_exc_hz", e.rate(exc, e.Excitatory))
	e.run.SetFloat("rate_inh_hz", e.rate(inh, e.Neurons-e.Excitatory))
	e.run.SetFloat("cv_isi", cvSum/cvCount)
	e.run.SetFloat("synchrony", e.synchrony())
	e.run.SetFloat("peak_hz", e.spectrum.peak())
	e.run.SetInt("spikes", all)
	e.run.SetInt("synaptic_events", e.synapticEvents())
}
