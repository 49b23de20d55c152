package neuron

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
)

// The parameters of a [Drive].
var (
	Current    = Voltage("current", 18, "The input current, given as R·I.")
	PulseStart = Time("pulse_start", 0, "When `current` comes on.")
	PulseEnd   = Derived(Time("pulse_end", 0, "When `current` goes off."), "never")
	Amplitude  = Voltage("ac_amplitude", 0, "The amplitude of a sine that is added throughout the run, from phase 0.")
	Frequency  = experiments.Param{Name: "ac_frequency", Doc: "The frequency of the sine.",
		Type: experiments.Float, Unit: experiments.Hertz, Default: 0, Range: experiments.Between(0, 1e9)}
)

// Drive is an input of Current from On until Off, plus a sine at all times.
type Drive struct {
	Current, On, Off float64
	// Cycles is the sine's frequency per ms.
	Amplitude, Cycles float64
}

// DriveOf reads a cell's drive. Off is infinite if the current stays on.
func DriveOf(c *experiments.Cell) Drive {
	d := Drive{Current: c.Float(Current.Name), On: c.Float(PulseStart.Name), Off: math.Inf(1)}
	if c.Has(PulseEnd.Name) {
		d.Off = c.Float(PulseEnd.Name)
	}
	if amplitude, hertz := c.Float(Amplitude.Name), c.Float(Frequency.Name); amplitude != 0 && hertz != 0 {
		d.Amplitude, d.Cycles = amplitude, hertz/1000
	}
	return d
}

// Steady reports whether the input stays the same for the whole duration.
func (d Drive) Steady(duration float64) bool {
	return d.On == 0 && d.Off >= duration && d.Amplitude == 0
}

// CheckDrive refuses a pulse that ends before it starts, and a sine whose
// frequency was forgotten.
func CheckDrive(d *experiments.Draft) error {
	if drive := DriveOf(&d.Cell); drive.Off < drive.On {
		return experiments.ParamErrorf(PulseEnd.Name, "pulse_end (%s) must not be before pulse_start (%s); both count from the start of the run",
			d.Format(PulseEnd.Name), d.Format(PulseStart.Name))
	}
	if d.Float(Amplitude.Name) != 0 && d.Float(Frequency.Name) == 0 && !d.Given(Frequency.Name) {
		return experiments.ParamErrorf(Amplitude.Name, "ac_amplitude needs a frequency, such as `ac_frequency: 40 Hz`")
	}
	return nil
}
