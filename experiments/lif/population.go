package lif

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

// population is a cell's parameters.
type population struct {
	neuron.Membrane
	drive                neuron.Drive
	neurons              int64
	spread, noise        float64
	duration, dt, warmup float64
	method               string
	corrected            bool
	// substeps is how many steps of the kernel make one of dt.
	substeps int64
}

func populationOf(c *experiments.Cell) population {
	p := population{
		Membrane: neuron.MembraneOf(c), drive: neuron.DriveOf(c),
		neurons: int64(c.Int("neurons")), spread: c.Float("current_spread"), noise: c.Float("noise"),
		duration: c.Float(neuron.Duration.Name), dt: c.Float(neuron.Dt.Name), warmup: c.Float(neuron.Warmup.Name),
		method: c.Text("method"), corrected: c.Text("crossing") == corrected,
	}
	p.substeps = int64(min(p.substepsNeeded(), maxSubsteps+1))
	return p
}

func (p *population) substep() float64 { return p.dt / float64(p.substeps) }

// current is that of neuron i.
func (p *population) current(i float64) float64 {
	if p.spread == 0 || p.neurons == 1 {
		return p.drive.Current
	}
	last := float64(p.neurons - 1)
	return p.drive.Current + p.spread*math.FMA(2, i, -last)/last
}

// perSecond turns a count of spikes after the warm-up into a rate.
func (p *population) perSecond(count float64) float64 { return 1000 * count / (p.duration - p.warmup) }

func theoryRate(c *experiments.Cell) float64 {
	p := populationOf(c)
	if !p.drive.Steady(p.duration) {
		return experiments.NoTheory()
	}
	return p.stationaryRate()
}

// roughRate guesses the rate under any drive, for the size of a table.
func roughRate(c *experiments.Cell) float64 {
	p := populationOf(c)
	share := max(min(p.drive.Off, p.duration)-p.drive.On, 0) / p.duration
	p.noise += math.Abs(p.drive.Amplitude)
	rate := share*p.stationaryRate() + (1-share)*p.Rate(0, p.noise)
	if p.method != neuron.Event {
		return min(rate, 1000/p.substep())
	}
	return rate
}

// stationaryRate is the mean over the neurons of each one's rate.
func (p *population) stationaryRate() float64 {
	rate := func(i float64) float64 { return p.Rate(p.current(i), p.noise) }
	if p.spread == 0 {
		return rate(0)
	}
	n := float64(p.neurons)
	return sumSmooth(rate, 0, n, simpson(rate, 0, n), 1e-10*n*rate(n-1)) / n
}

// sumSmooth is the sum of a monotone f over the n whole numbers from lo on. It
// halves the range until the estimate stops changing, or every term is used.
func sumSmooth(f func(float64) float64, lo, n, estimate, tolerance float64) float64 {
	if n <= 3 {
		return estimate
	}
	half := math.Floor(n / 2)
	left, right := simpson(f, lo, half), simpson(f, lo+half, n-half)
	if !(math.Abs(left+right-estimate) > tolerance) {
		return left + right
	}
	return sumSmooth(f, lo, half, left, tolerance) + sumSmooth(f, lo+half, n-half, right, tolerance)
}

// simpson estimates that sum from its ends and middle. It is exact for a cubic,
// and for up to three terms.
func simpson(f func(float64) float64, lo, n float64) float64 {
	middle := f(math.FMA(0.5, n-1, lo))
	if n == 1 {
		return middle
	}
	return float64(n * (middle + (f(lo)-middle+f(lo+n-1)-middle)*(n+1)/(6*(n-1))))
}
