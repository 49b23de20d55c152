// Package neuron holds what the kinds built on leaky integrate-and-fire
// neurons share: parameters and their checks, rates from theory, recorded
// tables and their pictures. Times are in ms, voltages in mV and rates in Hz.
package neuron

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
)

// The stated limits on voltages and times.
const (
	MaxVoltage = 1e6
	MaxTime    = 1e12
	minTime    = 1e-9
)

// The parameters of a neuron and of the clock.
var (
	Tau        = PositiveTime("tau", 10, "The membrane time constant.")
	VRest      = Voltage("v_rest", 0, "The resting potential.")
	VReset     = Voltage("v_reset", 0, "The potential after a spike.")
	Threshold  = Voltage("threshold", 15, "A spike needs v > threshold.")
	Refractory = Time("refractory", 0, "How long v is held at `v_reset` after a spike.")

	Duration = PositiveTime("duration", 10000, "The simulated time, warm-up included.")
	Dt       = PositiveTime("dt", 0.1, "The time step.")
	Warmup   = Derived(Time("warmup", 0, "The first part of `duration`, which rates and intervals leave out."),
		"a tenth of `duration`, in whole steps")
)

// Voltage declares a voltage.
func Voltage(name string, mV float64, doc string) experiments.Param {
	return experiments.Param{Name: name, Doc: doc, Type: experiments.Float, Unit: experiments.Millivolt,
		Default: mV, Range: experiments.Between(-MaxVoltage, MaxVoltage)}
}

// Time declares a time that may be zero.
func Time(name string, ms float64, doc string) experiments.Param {
	return experiments.Param{Name: name, Doc: doc, Type: experiments.Float, Unit: experiments.Millisecond,
		Default: ms, Range: experiments.Between(0, MaxTime)}
}

// PositiveTime declares a time that must be above zero.
func PositiveTime(name string, ms float64, doc string) experiments.Param {
	p := Time(name, ms, doc)
	p.Range = experiments.Between(minTime, MaxTime)
	return p
}

// Default is the parameter with another default.
func Default(p experiments.Param, value any) experiments.Param {
	p.Default = value
	return p
}

// Derived is the parameter with its default left to the kind's Resolve.
func Derived(p experiments.Param, how string) experiments.Param {
	p.Default, p.DefaultDoc = nil, how
	return p
}

// Membrane is the values of a neuron's parameters.
type Membrane struct{ Tau, Rest, Reset, Threshold, Refractory float64 }

// MembraneOf reads a cell's neuron.
func MembraneOf(c *experiments.Cell) Membrane {
	return Membrane{c.Float(Tau.Name), c.Float(VRest.Name), c.Float(VReset.Name), c.Float(Threshold.Name), c.Float(Refractory.Name)}
}

// CheckMembrane refuses a reset that is not below the threshold.
func CheckMembrane(d *experiments.Draft) error {
	if d.Float(VReset.Name) < d.Float(Threshold.Name) {
		return nil
	}
	return experiments.ParamErrorf(Blame(d, VReset.Name, Threshold.Name),
		"v_reset (%s) must be below threshold (%s); lower v_reset or raise threshold", d.Format(VReset.Name), d.Format(Threshold.Name))
}

// Blame is the first of the parameters that the user gave, so that an error
// points into the file.
func Blame(d *experiments.Draft, names ...string) string {
	for _, name := range names {
		if d.Given(name) {
			return name
		}
	}
	return names[0]
}

// CheckGrid refuses any of the times that is not a whole number of steps.
func CheckGrid(d *experiments.Draft, times ...string) error {
	for _, name := range times {
		if _, err := d.Steps(name, Dt.Name); err != nil {
			return experiments.ParamErrorf(Blame(d, name, Dt.Name), "%w", err)
		}
	}
	return nil
}

// Steps is a time that has passed [CheckGrid], in steps.
func Steps(c *experiments.Cell, name string) int64 {
	return int64(math.Round(c.Float(name) / c.Float(Dt.Name)))
}

// FillWarmup gives the warm-up its default, and refuses one that leaves no time.
func FillWarmup(d *experiments.Draft) error {
	duration, dt := d.Float(Duration.Name), d.Float(Dt.Name)
	if !d.Has(Warmup.Name) {
		d.Set(Warmup.Name, experiments.GridTime(int64(min(math.Round(duration/dt), 1e18))/10, dt))
	}
	if d.Float(Warmup.Name) < duration {
		return nil
	}
	return experiments.ParamErrorf(Blame(d, Warmup.Name, Duration.Name),
		"warmup (%s) must be shorter than duration (%s), which includes it", d.Format(Warmup.Name), d.Format(Duration.Name))
}

// ResolveClock fills in the warm-up, and checks that it, the duration and any
// other named times lie on the grid.
func ResolveClock(d *experiments.Draft, times ...string) error {
	if err := FillWarmup(d); err != nil {
		return err
	}
	if err := CheckGrid(d, Duration.Name, Warmup.Name); err != nil {
		return err
	}
	return CheckGrid(d, times...)
}

// Grid turns counts of steps into times that read as decimals: step 179 of
// 0.1 ms is 17.9, not 17.900000000000002.
type Grid struct{ ticks, ticksPerMs float64 }

// NewGrid is the grid of the step dt.
func NewGrid(dt float64) Grid {
	for scale := 1.0; scale <= 1e9; scale *= 10 {
		if ticks := math.Round(dt * scale); ticks/scale == dt {
			return Grid{ticks, scale}
		}
	}
	return Grid{dt, 1}
}

// Split is the grid with n steps in each of this one's.
func (g Grid) Split(n int64) Grid { return Grid{g.ticks, g.ticksPerMs * float64(n)} }

// Time is the time after so many steps.
func (g Grid) Time(steps int64) float64 { return float64(steps) * g.ticks / g.ticksPerMs }

// CV is the standard deviation (over n, not n-1) of n intervals divided by
// their mean, from their sum and the sum of their squares. It is NaN for fewer
// than two intervals.
func CV(n, sum, squares float64) float64 {
	if n < 2 {
		return math.NaN()
	}
	return math.Sqrt(max(float64(n*squares)-float64(sum*sum), 0)) / sum
}
