package network

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	kernel "github.com/neurosweep/neurosweep/kernels/network"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

var errUnstable = errors.New("euler is unstable here: the total conductance rose above 2·tau/dt; lower dt or set method to backward-euler")

// tile is consecutive neurons with the synapses onto them. Within a block of
// steps it depends on no other tile, so any core may advance it.
type tile struct {
	*engine
	first, size int
	wiring      kernel.Wiring
	neurons     kernel.Neurons
	// The true currents or conductances are the stored ones times these, which
	// have decayed for `age` steps.
	excScale, inhScale float64
	age                int

	bank     rng.Bank
	external []int32
	// held is a ring of the refractory neurons, from oldest to before newest.
	held           []hold
	oldest, newest int

	trains  []train
	moments moments

	// The last block: its spikes, where each step's spikes end, and its recorded voltages.
	spikes   []uint32
	ends     [maxBlock + 1]int
	voltages []float64
	err      error
}

type hold struct {
	neuron int
	until  int64
}

func (e *engine) newTile(index int, tick kernel.Tick) (*tile, error) {
	t := &tile{engine: e, first: index * e.TileSize(), excScale: 1, inhScale: 1}
	t.size = min(e.TileSize(), e.Neurons-t.first)
	padded, n := kernel.Padded(t.size), &t.neurons
	n.V, n.Exc, n.Inh = e.arena.Take[float64](padded), e.arena.Take[float64](padded), e.arena.Take[float64](padded)
	n.Membrane, n.Hits = e.membrane, e.arena.Take[kernel.Hit](padded/kernel.Group)
	t.external, t.held = e.arena.Take[int32](padded), e.arena.Take[hold](t.size+1)
	t.trains = e.arena.Take[train](t.size)
	t.moments = moments{ofNeuron: e.arena.Take[float64](padded), ofSample: e.arena.Take[float64](len(e.samples))[:0]}

	key := func(purpose string) rng.Key {
		return rng.NewKey(purpose).With(e.run.Seed).With(int64(e.Neurons)).With(int64(index))
	}
	t.start(key("network/start"))
	t.bank.Seed(key("network/drive"), 0)
	var err error
	t.wiring, err = e.Wire(e.arena, key("network/wiring").With(int64(e.Excitatory)).With(int64(e.Indegree)), t.size, tick)
	return t, err
}

// start sets the potentials at time 0.
func (t *tile) start(key rng.Key) {
	v := t.neurons.V
	t.bank.Seed(key, 0)
	t.bank.Uniform(v)
	for i, u := range v {
		switch {
		case i >= t.size:
			v[i] = math.NaN()
		case t.uniformStart:
			v[i] = math.FMA(u, t.membrane.Threshold-t.reset, t.reset)
		default:
			v[i] = t.rest
		}
	}
	t.traceVoltages()
}

// advance takes the tile through the engine's present block.
func (t *tile) advance() {
	t.spikes, t.voltages = t.spikes[:0], t.voltages[:0]
	for k := range t.arriving {
		now := t.now + int64(k) + 1
		t.receive(&t.arriving[k])
		t.fire(t.step(now), now)
		t.release(now)
		t.ends[k+1] = len(t.spikes)
		if taken := len(t.moments.ofSample); taken < len(t.samples) && t.samples[taken] == now {
			t.moments.sample(t.neurons.V, t.reset)
		}
		t.traceVoltages()
		if t.stopped.Load() {
			return
		}
	}
	if t.neurons.Unstable {
		t.err = errUnstable
	}
	for k := range t.arriving { // apart from the steps, so that its cache misses overlap
		for _, i := range t.spikes[t.ends[k]:t.ends[k+1]] {
			t.trains[int(i)-t.first].add(t.now+int64(k)+1, t.warmup)
		}
	}
}

func (t *tile) receive(spikes *volley) {
	exc, inh := t.neurons.Exc, t.neurons.Inh
	if t.form == kernel.Jump {
		inh = exc
	}
	if len(spikes.exc) > 0 {
		t.wiring.Deliver(exc, spikes.exc, t.excWeight/t.excScale)
	}
	if len(spikes.inh) > 0 {
		t.wiring.Deliver(inh, spikes.inh, t.inhWeight/t.inhScale)
	}
	if t.drive != nil {
		t.drive.Fill(&t.bank, t.external)
		kernel.AddCounts(exc, t.external, t.excWeight/t.excScale)
	}
}

// step moves v on, and lets the synapses decay by changing their scales alone.
func (t *tile) step(now int64) []kernel.Hit {
	n, m := &t.neurons, &t.membrane
	n.ExcPush, n.ExcLeak = m.ExcPush*t.excScale, m.ExcLeak*t.excScale
	n.InhPush, n.InhLeak = m.InhPush*t.inhScale, m.InhLeak*t.inhScale
	backward := now%2 == 0
	hits := n.Step(t.form, backward)
	if backward {
		slices.Reverse(hits)
	}
	t.excScale *= t.excDecay
	t.inhScale *= t.inhDecay
	if t.age++; t.age == t.epoch {
		kernel.Fade(n.V, 1)
		kernel.Fade(n.Exc, t.excScale)
		kernel.Fade(n.Inh, t.inhScale)
		t.excScale, t.inhScale, t.age = 1, 1, 0
	}
	return hits
}

// fire lists the spikes, and makes their neurons refractory.
func (t *tile) fire(hits []kernel.Hit, now int64) {
	for _, hit := range hits {
		for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
			i := hit.First + bits.TrailingZeros64(lanes)
			t.spikes = append(t.spikes, uint32(t.first+i))
			t.neurons.V[i] = math.NaN()
			t.held[t.newest] = hold{i, now + t.refractory}
			if t.newest++; t.newest == len(t.held) {
				t.newest = 0
			}
		}
	}
}

func (t *tile) release(now int64) {
	for t.oldest != t.newest && t.held[t.oldest].until == now {
		t.neurons.V[t.held[t.oldest].neuron] = t.reset
		if t.oldest++; t.oldest == len(t.held) {
			t.oldest = 0
		}
	}
}

// traced is how many of the tile's neurons have their voltage recorded.
func (t *tile) traced() int { return max(0, min(t.size, t.recorder.voltageNeurons-t.first)) }

func (t *tile) traceVoltages() {
	for _, v := range t.neurons.V[:t.traced()] {
		if math.IsNaN(v) {
			v = t.reset
		}
		t.voltages = append(t.voltages, v)
	}
}
