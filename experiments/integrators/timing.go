package integrators

import (
	"math"
	"runtime"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/lif"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/hh"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

const (
	// leastTimed is how long work is repeated, of which the quickest time counts.
	leastTimed = time.Millisecond
	// leastTimedSteps makes the set-up of lif a small part of its time.
	leastTimedSteps = 1 << 13
)

// nanosPerStep times the method alone, with no reference beside it.
func (t *trial) nanosPerStep() (float64, error) {
	work, steps := t.stepHodgkinHuxley, float64(t.steps)*float64(t.Int("neurons"))
	switch {
	case t.method == ode.RK45.Name:
		work, steps = func() error { return t.newSolver().advanceTo(t.duration) }, float64(t.steps)
	case t.leaky:
		length := t.steps
		if t.method != neuron.Event {
			length = max(length, leastTimedSteps)
		}
		batch, err := t.lifBatch(length)
		if err != nil {
			return math.NaN(), err
		}
		work, steps = func() error { return lif.Kind.Run(batch) }, float64(length)*float64(t.Int("neurons"))
	}
	least, err := quickest(work)
	return float64(least) / steps, err
}

func quickest(work func() error) (least time.Duration, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	least = math.MaxInt64
	for began, now := threadTime(), threadTime(); least == math.MaxInt64 || now-began < leastTimed; {
		// A clock may tick too slowly to see one round.
		start, rounds := now, time.Duration(0)
		for ; now == start; rounds++ {
			if err := work(); err != nil {
				return 0, err
			}
			now = threadTime()
		}
		least = min(least, (now-start)/rounds)
	}
	return least, nil
}

// lifBatch is the neuron as a run of the kind lif, so many steps long.
func (t *trial) lifBatch(steps int64) (*experiments.Batch, error) {
	params := map[string]any{"method": t.method, neuron.Duration.Name: t.Time(steps), neuron.Warmup.Name: 0,
		neuron.Refractory.Name: t.rounded(t.Refractory), neuron.PulseStart.Name: t.On}
	if t.method == ode.ExponentialEuler.Name {
		params["method"] = neuron.Exact // the same kernel
	}
	if t.Off < t.duration {
		params[neuron.PulseEnd.Name] = t.Off
	}
	for _, name := range []string{"neurons", neuron.Dt.Name, neuron.Tau.Name, neuron.VRest.Name, neuron.VReset.Name,
		neuron.Threshold.Name, neuron.Current.Name, neuron.Amplitude.Name, neuron.Frequency.Name} {
		params[name] = t.Value(name)
	}
	cell, err := lif.Kind.CellOf(params)
	if err != nil {
		return nil, err
	}
	batch := new(experiments.Batch)
	batch.Reset(t.Context(), oneCore{t: t}, []experiments.Span{{Cell: cell, Count: 1}})
	return batch, nil
}

// oneCore hosts a batch that records nothing.
type oneCore struct {
	experiments.Host
	t *trial
}

func (oneCore) Borrow(int) int           { return 0 }
func (h oneCore) Progress(share float64) { h.t.Progress((1 + share) / 2) }

// stepHodgkinHuxley steps the copies a block at a time, which keeps all stages in the first-level cache.
func (t *trial) stepHodgkinHuxley() error {
	const block, stepsPerLook = 3 * hh.Run, 1 << 10
	in, neurons := &input{problem: t.problem}, t.Int("neurons")
	system, _ := in.system()
	for done := 0; done < neurons; done += block {
		size := min(neurons-done, block)
		if size > 2 { // below that, a vector takes longer than plain Go
			size = (size + hh.Run - 1) / hh.Run * hh.Run
		}
		stepper, y, next := ode.NewStepper(ode.Named(t.method), system, size), hh.Resting(size), hh.Resting(size)
		for k := range t.steps {
			now := t.Time(k)
			in.enter(now)
			stepper.Step(now, t.dt, y, next)
			if y, next = next, y; k%stepsPerLook == 0 {
				t.Progress((1 + (float64(done)+float64(min(size, neurons-done))*float64(k)/float64(t.steps))/float64(neurons)) / 2)
				if err := t.Context().Err(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
