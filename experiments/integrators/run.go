package integrators

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

const (
	referenceTolerance = 1e-14
	// maxReferenceError is in mV.
	maxReferenceError = 1e-4
)

// trial is a method's solution beside the reference's.
type trial struct {
	experiments.Run
	*problem
	method            string
	solver, reference *solver
	// worst is the voltage error so far, or NaN.
	worst float64
	steps int64
	rows  [3][]float64
}

func run(r experiments.Run) error {
	t := &trial{Run: r, problem: problemOf(r.Cell), method: r.Text("method"), worst: math.NaN()}
	if t.leaky && ode.Named(t.method) != nil && t.method != ode.RK45.Name && !neuron.Propagate(t.method, t.Tau, t.dt, 0).Stable() {
		return nil
	}
	doubt, err := referenceError(r.Context(), t.problem)
	if err != nil {
		return err
	}
	t.solver, t.reference = t.newSolver(), newReference(r.Context(), t.problem, referenceTolerance)
	stable, err := t.compare()
	if t.writeVoltages(); !stable || err != nil {
		return err
	}
	t.setErrors()
	r.SetFloat("reference_error_mv", doubt)
	nanos, err := t.nanosPerStep()
	r.SetFloat("ns_per_step", nanos)
	r.SetFloat("ns_per_neuron", nanos*float64(t.steps))
	return err
}

func (t *trial) newSolver() *solver {
	s := newSolver(t.Context(), t.problem, t.method, t.Float("tolerance"))
	s.onGrid = t.Text("spike_timing") == onGrid
	return s
}

// referenceError shows that the reference has converged: one with 100 times
// its tolerance, and so other steps, stays this close to it.
func referenceError(ctx context.Context, p *problem) (worst float64, err error) {
	if p.leaky {
		return 0, nil
	}
	coarse, fine := newReference(ctx, p, 100*referenceTolerance), newReference(ctx, p, referenceTolerance)
	for coarse.t < p.duration {
		if err := coarse.advance(p.duration); err != nil {
			return 0, err
		}
		if err := fine.advanceTo(coarse.t); err != nil {
			return 0, err
		}
		if worst = max(worst, math.Abs(coarse.voltage()-fine.voltage())); worst > maxReferenceError {
			return 0, fmt.Errorf("the reference does not converge beyond %.4g ms, where small errors have grown; shorten duration", coarse.t)
		}
	}
	return worst, nil
}

// compare takes the method's steps, with the reference following to the end of each.
func (t *trial) compare() (stable bool, err error) {
	const stepsPerReport = 1 << 12
	s := t.solver
	for t.record(); s.t < t.duration; t.record() {
		if t.steps++; s.tolerance > 0 {
			err = s.advance(t.duration)
		} else {
			err = s.advanceTo(t.Time(t.steps))
		}
		if errors.Is(err, errUnstable) {
			return false, nil
		}
		if err == nil {
			err = t.reference.advanceTo(s.t)
		}
		if err == nil && t.steps%stepsPerReport == 0 {
			t.Progress(s.t / t.duration / 2)
			err = t.Context().Err()
		}
		if err != nil {
			return false, err
		}
		if miss := math.Abs(s.y[0] - t.reference.y[0]); !(miss <= t.worst) && t.belowThreshold() {
			t.worst = miss
		}
	}
	return true, nil
}

// belowThreshold leaves out spikes, where the least shift in time is a large
// error in voltage. After a reset, lif carries that shift on.
func (t *trial) belowThreshold() bool {
	const takeOff = -55 // mV; about where a spike of Hodgkin–Huxley starts
	if t.leaky {
		return len(t.solver.spikes)+len(t.reference.spikes) == 0
	}
	return t.reference.voltage() < takeOff
}

func (t *trial) record() {
	const maxRows = 1 << 14
	if t.Span.Record == nil {
		return
	}
	for i, x := range [...]float64{t.solver.t, t.solver.voltage(), t.reference.voltage()} {
		t.rows[i] = append(t.rows[i], x)
	}
	if len(t.rows[0]) == maxRows {
		t.writeVoltages()
	}
}

func (t *trial) writeVoltages() {
	if rows := &t.rows; len(rows[0]) > 0 {
		t.Write(neuron.VoltageName, experiments.Floats(rows[0]), experiments.Floats(rows[1]), experiments.Floats(rows[2]))
		*rows = [...][]float64{rows[0][:0], rows[1][:0], rows[2][:0]}
	}
}

func (t *trial) setErrors() {
	got, want := t.solver.spikes, t.reference.spikes
	t.SetBool("stable", true)
	t.SetFloat(voltageError, t.worst)
	t.SetInt("steps", t.steps)
	t.SetInt("spikes", int64(len(got)))
	if t.SetInt("evaluations", t.solver.evaluations()); t.method == neuron.Event {
		t.SetInt("evaluations", int64(len(got)+1))
	}
	worst := 0.0
	for k := range min(len(got), len(want)) {
		worst = max(worst, math.Abs(got[k]-want[k]))
		t.SetFloat(spikeError, worst)
	}
	interval := func(times []float64) float64 { return (times[len(times)-1] - times[0]) / float64(len(times)-1) }
	if len(got) > 1 && len(want) > 1 {
		t.SetFloat("rate_error", math.Abs(interval(want)/interval(got)-1))
	} else if len(want) > 0 {
		t.SetFloat("rate_error", math.Abs(float64(len(got))/float64(len(want))-1))
	}
	if rows := max(len(got), len(want)); rows > 0 {
		t.Write(neuron.SpikesName, padded(got, rows), padded(want, rows))
	}
}

// padded is a column of the values, with nulls after them.
func padded(values []float64, rows int) (c experiments.Column) {
	c.Reset(experiments.Float, rows)
	copy(c.Floats, values)
	return c
}

func pictures(r experiments.Recorded) []experiments.Figure {
	table := r.Tables[neuron.VoltageName]
	if len(table) == 0 {
		return nil
	}
	times, method := table[0].Floats, r.Cell.Text("method")
	misses := make([]float64, len(times))
	for i := range misses {
		misses[i] = table[1].Floats[i] - table[2].Floats[i]
	}
	time := experiments.Axis{Label: "time", Unit: experiments.Millisecond}
	return []experiments.Figure{
		{Name: "voltage", Title: "Membrane potential", X: time, Y: experiments.Axis{Label: "v", Unit: experiments.Millivolt},
			Series: []experiments.Series{
				{Label: method, X: times, Y: table[1].Floats},
				{Label: "reference", Mark: experiments.Dashed, Colour: 1, X: times, Y: table[2].Floats},
			}},
		{Name: "error", Title: "Error of " + method, X: time, Y: experiments.Axis{Label: "v − reference", Unit: experiments.Millivolt},
			Series: []experiments.Series{{X: times, Y: misses}}},
	}
}
