package integrators

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/hh"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

// problem is a cell's neuron and drive, with their times on the cell's grid.
type problem struct {
	// Of the membrane, Hodgkin–Huxley has only the threshold, 0, and tau, 1 ms.
	neuron.Membrane
	neuron.Drive
	neuron.Grid
	leaky        bool
	dt, duration float64
	steps        int64
}

func problemOf(c *experiments.Cell) *problem {
	p := &problem{Membrane: neuron.MembraneOf(c), Drive: neuron.DriveOf(c), leaky: c.Text("model") == "lif",
		dt: c.Float(neuron.Dt.Name), steps: int64(steps(c))}
	p.Grid = neuron.NewGrid(p.dt)
	p.duration = p.Time(p.steps)
	p.On, p.Off = p.rounded(p.On), p.rounded(p.Off)
	if !p.leaky {
		p.Tau = 1
	}
	return p
}

// rounded is the nearest time on the grid.
func (p *problem) rounded(time float64) float64 {
	return p.Time(int64(math.Round(min(time, p.duration) / p.dt)))
}

// timescale is the shorter of tau and the sine's period.
func (p *problem) timescale() float64 { return min(p.Tau, 1/p.Cycles) }

// input is the drive within one step, which never straddles an edge of the pulse.
type input struct {
	*problem
	level float64
}

// enter readies the input for a step from time t, and returns the next edge.
func (in *input) enter(t float64) (edge float64) {
	switch in.level = 0; {
	case t < in.On:
		return in.On
	case t < in.Off:
		in.level = in.Current
		return in.Off
	}
	return math.Inf(1)
}

func (in *input) sine(t float64) (sin, cos float64) {
	if in.Amplitude == 0 {
		return 0, 0
	}
	sin, cos = fmath.SincosTurns(float64(in.Cycles * t))
	return float64(in.Amplitude * sin), float64(in.Amplitude * cos)
}

func (in *input) at(t float64) float64 {
	sin, _ := in.sine(t)
	return in.level + sin
}

// system is the model under this input, and one neuron's state at time 0.
// That of lif is v - threshold, so that rounding cannot lift it over.
func (in *input) system() (ode.System, []float64) {
	if in.leaky {
		return leak{in}, []float64{in.Rest - in.Threshold}
	}
	return &hh.System{Current: in.at}, hh.Resting(1)
}

// leak is the equation of lif.
type leak struct{ *input }

func (leak) Variables() int { return 1 }

func (l leak) Derive(t float64, y, slope, rate []float64) {
	sin, _ := l.sine(t)
	if slope[0] = (l.Excess(l.level) + sin - y[0]) / l.Tau; rate != nil {
		rate[0] = 1 / l.Tau
	}
}

// solve is the closed form of a step of lif.
func (in *input) solve(t, h float64, from, to []float64) {
	step := neuron.Propagate(neuron.Exact, in.Tau, h, in.Cycles)
	sin, cos := in.sine(t)
	to[0] = from[0] + math.FMA(step.Gain, in.Excess(in.level)-from[0], math.FMA(step.Sine, sin, step.Cosine*cos))
}

// plausible reports whether a state of Hodgkin–Huxley is near what the
// equations allow: gates from 0 to 1, and v between the reversal potentials
// unless the current pushes it further against the leak.
func (p *problem) plausible(y []float64) bool {
	const spareVoltage, spareGate = 50, 0.5
	push := (math.Abs(p.Current)+math.Abs(p.Amplitude))/hh.GLeak + spareVoltage
	for _, gate := range y[1:] {
		if !(gate > -spareGate && gate < 1+spareGate) {
			return false
		}
	}
	return y[0] > hh.EK-push && y[0] < hh.ENa+push
}
