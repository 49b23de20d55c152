package integrators

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/ode"
)

var (
	errUnstable      = errors.New("the equations are too stiff under this drive; bring current and ac_amplitude closer to 0")
	errTooManySpikes = errors.New("over a million spikes; shorten duration, or add a refractory period")
)

// solver follows one neuron with one method. A spike is a rise of the first variable through 0.
type solver struct {
	input
	ctx     context.Context
	stepper *ode.Stepper // nil for the closed form
	// tolerance is 0 for a fixed step, and reach is the longest next step.
	tolerance, reach float64
	onGrid           bool

	t, free       float64 // now, and the end of the refractory period
	y, next       []float64
	spikes        []float64
	steps, solved int64
}

func newSolver(ctx context.Context, p *problem, method string, tolerance float64) *solver {
	s := &solver{problem: p, ctx: ctx, tolerance: tolerance, reach: math.Inf(1)}
	system, start := s.system()
	s.y, s.next = start, slices.Clone(start)
	if m := ode.Named(method); m != nil {
		s.stepper = ode.NewStepper(m, system, 1)
	}
	if tolerance > 0 {
		s.reach = p.dt
	}
	return s
}

// newReference is the closed form, in steps too short to hop over a crossing,
// or else rk45 at the tolerance.
func newReference(ctx context.Context, p *problem, tolerance float64) *solver {
	if !p.leaky {
		return newSolver(ctx, p, ode.RK45.Name, tolerance)
	}
	s := newSolver(ctx, p, neuron.Exact, 0)
	if p.Amplitude != 0 {
		s.reach = 1 / p.Cycles / 1024
	}
	return s
}

func (s *solver) voltage() float64 { return s.y[0] + s.Threshold }

func (s *solver) evaluations() int64 {
	if s.stepper == nil {
		return s.solved
	}
	return s.stepper.Evaluations
}

// try computes the state after a step of h, without taking it.
func (s *solver) try(h float64) {
	if s.stepper != nil {
		s.stepper.Step(s.t, h, s.y, s.next)
		return
	}
	s.solved++
	s.solve(s.t, h, s.y, s.next)
}

func (s *solver) advanceTo(t float64) error {
	for s.t < t {
		if err := s.advance(t); err != nil {
			return err
		}
	}
	return nil
}

// advance takes one step toward the limit, which a reset may cut short.
func (s *solver) advance(limit float64) error {
	const stepsPerLook, maxSpikes = 1 << 10, 1e6
	if s.t < s.free {
		s.t = min(s.free, limit)
		return nil
	}
	end, err := s.attempt(min(limit, s.enter(s.t)))
	if err != nil {
		return err
	}
	if !s.leaky && !s.plausible(s.next) {
		return errUnstable
	}
	if s.fires() {
		end = s.spike(end)
	}
	s.t, s.y, s.next = end, s.next, s.y
	if s.steps++; len(s.spikes) > maxSpikes {
		return errTooManySpikes
	}
	if s.steps%stepsPerLook == 0 {
		return s.ctx.Err()
	}
	return nil
}

func (s *solver) fires() bool {
	if s.leaky {
		return s.next[0] > 0 || s.y[0] > 0 && !s.onGrid
	}
	return s.next[0] > 0 && s.y[0] <= 0
}

// attempt computes the next state, and returns its time. With a tolerance it
// shortens the step until the error is within it, and then chooses the next.
func (s *solver) attempt(limit float64) (end float64, err error) {
	for {
		end = min(limit, s.t+s.reach)
		h := end - s.t
		if s.try(h); s.tolerance == 0 {
			return end, nil
		}
		excess := s.stepper.Error(end, h, s.next) / s.tolerance
		factor := 0.2
		if excess < 1e3 {
			factor = min(0.9*fmath.Pow(max(excess, 1e-9), -0.2), 5)
		}
		if excess <= 1 {
			if end < limit || h*factor > s.reach {
				s.reach = float64(h * factor)
			}
			return end, nil
		}
		if s.reach = float64(h * factor); s.reach < 1e-5*s.timescale() {
			return 0, errUnstable
		}
	}
}

// spike notes the spike of the step that was just computed. For lif it resets
// the neuron, and returns where the step then ends.
func (s *solver) spike(end float64) float64 {
	time, free := end, s.rounded(end+s.Refractory)
	if !s.onGrid {
		after := slices.Clone(s.next)
		time = s.t + s.crossing(end-s.t)
		free, s.next = time+s.Refractory, after
	}
	if s.spikes = append(s.spikes, time); !s.leaky {
		return end
	}
	s.next[0], s.free = s.Reset-s.Threshold, free
	return time
}

// crossing is the length of the step that ends on the threshold, found by the
// Illinois form of false position. The method serves as its own interpolant,
// so spike times keep its order.
func (s *solver) crossing(h float64) float64 {
	const maxTries = 100
	a, b, atA, atB := 0.0, h, s.y[0], s.next[0]
	if atA >= 0 {
		return 0
	}
	for range maxTries {
		c := b - atB*(b-a)/(atB-atA)
		if math.Abs(c-b) < 1e-14*h {
			return c
		}
		if s.try(c); s.next[0]*atB < 0 {
			a, atA = b, atB
		} else {
			atA /= 2
		}
		b, atB = c, s.next[0]
	}
	return b
}
