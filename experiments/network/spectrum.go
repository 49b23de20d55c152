package network

import (
	"math"
	"math/bits"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

const (
	binMs      = 0.2
	maxSegment = 8192 // bins
)

// spectrum averages the periodograms of the population's spike count over
// equal segments of the window, as the counts come in (Welch's method).
type spectrum struct {
	binSteps, inBin, count int
	binMs                  float64
	segment                []float64 // filled up to `length`
	length                 int
	power                  []float64
	re, im, cos, sin       []float64
}

func (s *spectrum) reset(window int64, dt float64) {
	s.binSteps = int(max(1, math.Round(binMs/dt)))
	bins := max(1, window/int64(s.binSteps))
	s.length = int(bins / ((bins + maxSegment - 1) / maxSegment))
	s.binMs, s.inBin, s.count, s.segment = float64(s.binSteps)*dt, 0, 0, s.segment[:0]
	if n := max(2, 1<<bits.Len(uint(s.length-1))); n != len(s.re) {
		s.re, s.im, s.power = make([]float64, n), make([]float64, n), make([]float64, n/2+1)
		s.cos, s.sin = make([]float64, n/2), make([]float64, n/2)
		for k := range s.cos {
			s.sin[k], s.cos[k] = fmath.SincosTurns(float64(k) / float64(n))
		}
	}
	clear(s.power)
}

// add takes the spikes of the next step.
func (s *spectrum) add(spikes int) {
	s.count += spikes
	if s.inBin++; s.inBin == s.binSteps {
		s.closeBin()
	}
}

func (s *spectrum) closeBin() {
	s.segment = append(s.segment, float64(s.count))
	if s.inBin, s.count = 0, 0; len(s.segment) < s.length {
		return
	}
	sum, n := 0.0, float64(s.length)
	for _, count := range s.segment {
		sum += count
	}
	clear(s.re)
	clear(s.im)
	shift := 64 - bits.Len(uint(len(s.re)-1))
	for i, count := range s.segment {
		taper := float64(i+1) * (n - float64(i)) // Welch's parabola
		s.re[bits.Reverse64(uint64(i))>>shift] = (count - sum/n) * taper
	}
	s.transform()
	for k := range s.power {
		s.power[k] += float64(s.re[k]*s.re[k]) + float64(s.im[k]*s.im[k])
	}
	s.segment = s.segment[:0]
}

// transform is the radix-2 Fourier transform of values in bit-reversed order.
// Library transforms do not give the same bits on every CPU.
func (s *spectrum) transform() {
	re, im, n := s.re, s.im, len(s.re)
	for half := 1; half < n; half *= 2 {
		stride := n / (2 * half)
		for start := 0; start < n; start += 2 * half {
			for k := range half {
				a, b, cos, sin := start+k, start+k+half, s.cos[k*stride], s.sin[k*stride]
				x := float64(re[b]*cos) + float64(im[b]*sin)
				y := float64(im[b]*cos) - float64(re[b]*sin)
				re[a], im[a], re[b], im[b] = re[a]+x, im[a]+y, re[a]-x, im[a]-y
			}
		}
	}
}

// peak is the frequency in Hz with the most power, or NaN if the count never
// changes. Bands of five bins are compared, since a line between bins would
// lose to one on a bin. Of bands within 5% of the strongest the lowest wins,
// since sharp volleys give their harmonics equal power.
func (s *spectrum) peak() float64 {
	const reach = 2
	around := func(k int) (first int, band []float64) {
		first = max(1, k-reach)
		return first, s.power[first:min(len(s.power), k+reach+1)]
	}
	bands := make([]float64, len(s.power))
	for k := 1; k < len(bands); k++ {
		_, band := around(k)
		for _, power := range band {
			bands[k] += power
		}
	}
	strongest := slices.Max(bands)
	if strongest == 0 {
		return math.NaN()
	}
	first, band := around(slices.IndexFunc(bands, func(power float64) bool { return power >= 0.95*strongest }))
	return 1000 * float64(first+slices.Index(band, slices.Max(band))) / (float64(len(s.re)) * s.binMs)
}
