// Package network has the hot loops of a recurrent spiking network: the neuron
// step, the drawing of wiring and the delivery of spikes.
//
// A refractory neuron's potential is [math.NaN]. It then ignores its input and cannot
// fire, at no cost in the loops. The neurons that pad a group are NaN for good.
package network

import "math"

//go:generate go run -C ../gen ./network

// Group is the number of neurons that kernels take at a time. Every slice of
// neuron state is a multiple of it long.
const Group = 64

// Form is the shape of a step's formula.
type Form uint8

// With push = Drift + ExcPush·exc + InhPush·inh and leak = ExcLeak·exc + InhLeak·inh:
const (
	Jump     Form = iota // v ← Keep·v + Drift + exc, and exc ← 0
	Linear               // v ← Keep·v + push
	Explicit             // v ← (Keep + leak)·v + push
	Implicit             // v ← (v + push) / (Keep + leak)
)

// Membrane is the coefficients of one step.
type Membrane struct {
	Keep, Drift      float64
	ExcPush, InhPush float64
	ExcLeak, InhLeak float64
	Threshold        float64
}

// EulerConductance is the [Explicit] forward Euler step of
// tau·dv/dt = target - v + exc·(eExc - v) + inh·(eInh - v), for h = dt/tau.
func EulerConductance(h, target, eExc, eInh float64) Membrane {
	return Membrane{Keep: 1 - h, Drift: h * target, ExcPush: h * eExc, InhPush: h * eInh, ExcLeak: -h, InhLeak: -h}
}

// weighted is base + a·exc + b·inh.
func weighted(base, a, exc, b, inh float64) float64 { return math.FMA(a, exc, math.FMA(b, inh, base)) }

// Conduct is one neuron's [Explicit] step.
func (m *Membrane) Conduct(v, exc, inh float64) float64 {
	return math.FMA(weighted(m.Keep, m.ExcLeak, exc, m.InhLeak, inh), v, weighted(m.Drift, m.ExcPush, exc, m.InhPush, inh))
}

// Hit is the neurons of one group that are above the threshold.
type Hit struct {
	First int
	Lanes uint64
}

// Neurons is the state that a step works on. A step only reads Exc and Inh:
// their decay is folded into the coefficients, and applied now and then by [Fade].
type Neurons struct {
	Membrane
	V, Exc, Inh []float64
	// Hits has room for every group.
	Hits []Hit
	// Unstable is set once an Explicit step multiplies a potential by -1 or less.
	Unstable bool
}

// Step advances every neuron, and lists the groups with spikes in the order
// visited. Going backward every other step starts on what is still in cache.
func (n *Neurons) Step(form Form, backward bool) []Hit {
	if size := len(n.V); size%Group != 0 || len(n.Exc) != size || form != Jump && len(n.Inh) != size || len(n.Hits) < size/Group {
		panic("network: slices of unequal or ragged length")
	}
	first, stride := 0, Group
	if backward {
		first, stride = len(n.V)-Group, -Group
	}
	return n.Hits[:step(n, int(form), first, stride)]
}

func stepGo(n *Neurons, form, first, stride int) (hits int) {
	for range len(n.V) / Group {
		v, exc := (*[Group]float64)(n.V[first:]), (*[Group]float64)(n.Exc[first:])
		var lanes uint64
		switch Form(form) {
		case Jump:
			lanes = n.jump(v, exc)
		case Linear:
			lanes = n.linear(v, exc, (*[Group]float64)(n.Inh[first:]))
		case Explicit:
			lanes = n.explicit(v, exc, (*[Group]float64)(n.Inh[first:]))
		case Implicit:
			lanes = n.implicit(v, exc, (*[Group]float64)(n.Inh[first:]))
		}
		if lanes != 0 {
			n.Hits[hits] = Hit{first, lanes}
			hits++
		}
		first += stride
	}
	return hits
}

func (m *Membrane) jump(v, exc *[Group]float64) (lanes uint64) {
	keep, drift, threshold := m.Keep, m.Drift, m.Threshold
	for i := range v {
		next := math.FMA(keep, v[i], drift) + exc[i]
		if v[i] = next; next > threshold {
			lanes |= 1 << i
		}
	}
	clear(exc[:])
	return lanes
}

func (m *Membrane) linear(v, exc, inh *[Group]float64) (lanes uint64) {
	keep, drift, excPush, inhPush, threshold := m.Keep, m.Drift, m.ExcPush, m.InhPush, m.Threshold
	for i := range v {
		next := math.FMA(keep, v[i], weighted(drift, excPush, exc[i], inhPush, inh[i]))
		if v[i] = next; next > threshold {
			lanes |= 1 << i
		}
	}
	return lanes
}

func (n *Neurons) explicit(v, exc, inh *[Group]float64) (lanes uint64) {
	keep, drift, excPush, inhPush, excLeak, inhLeak, threshold := n.Keep, n.Drift, n.ExcPush, n.InhPush, n.ExcLeak, n.InhLeak, n.Threshold
	for i := range v {
		factor := weighted(keep, excLeak, exc[i], inhLeak, inh[i])
		if factor <= -1 {
			n.Unstable = true
		}
		next := math.FMA(factor, v[i], weighted(drift, excPush, exc[i], inhPush, inh[i]))
		if v[i] = next; next > threshold {
			lanes |= 1 << i
		}
	}
	return lanes
}

func (m *Membrane) implicit(v, exc, inh *[Group]float64) (lanes uint64) {
	for i := range v {
		next := (v[i] + weighted(m.Drift, m.ExcPush, exc[i], m.InhPush, inh[i])) / weighted(m.Keep, m.ExcLeak, exc[i], m.InhLeak, inh[i])
		if v[i] = next; next > m.Threshold {
			lanes |= 1 << i
		}
	}
	return lanes
}
