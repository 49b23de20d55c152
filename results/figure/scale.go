package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/neurosweep/neurosweep/results/overview"
)

// margin is the share of an axis left free at each end.
const margin = 0.04

// scale maps values onto an axis that runs from 0 to 1.
type scale struct {
	label string
	log   bool
	// names, if any, stand at 0, 1, 2…
	names []string
	// stops, if few, get the ticks: the rows or columns of a heat map.
	stops []float64
	// lo and hi span the values so far, as their logarithms if log is set.
	lo, hi float64

	fixed      bool // further values do not widen the range
	tight      bool // no margins
	fromZero   bool // no margin below zero
	footroom   bool // a strip at the bottom, for marks that have no value
	fractional bool // not all values are whole
}

func newScale(label string, log bool) *scale {
	return &scale{label: label, log: log, lo: math.Inf(1), hi: math.Inf(-1)}
}

// transform is NaN for a value that has no place on the scale.
func (s *scale) transform(v float64) float64 {
	switch {
	case math.IsInf(v, 0) || s.log && v <= 0:
		return math.NaN()
	case s.log:
		return math.Log10(v)
	}
	return min(max(v, -1e300), 1e300)
}

func (s *scale) invert(t float64) float64 {
	if s.log {
		return math.Pow(10, t)
	}
	return t
}

func (s *scale) include(values ...float64) {
	for _, v := range values {
		if t := s.transform(v); !math.IsNaN(t) {
			s.fractional = s.fractional || v != math.Trunc(v)
			if !s.fixed {
				s.lo, s.hi = min(s.lo, t), max(s.hi, t)
			}
		}
	}
}

// ends are the transformed values at 0 and 1.
func (s *scale) ends() (lo, hi float64) {
	switch {
	case s.lo > s.hi:
		return 0, 1
	case s.lo == 0 && s.hi == 0 && !s.log:
		return -margin, 1
	case s.hi-s.lo <= 1e-12*math.Abs(s.hi):
		room := math.Abs(s.hi) / 10
		if s.log || room == 0 {
			room = 1
		}
		return s.lo - room, s.hi + room
	case s.tight:
		return s.lo, s.hi
	case s.fromZero && s.lo == 0:
		return 0, s.hi * (1 + margin)
	}
	room := margin * (s.hi - s.lo)
	if s.footroom {
		return s.lo - 2.5*room, s.hi + room
	}
	return s.lo - room, s.hi + room
}

// norm is a value's place on the axis, or NaN.
func (s *scale) norm(v float64) float64 {
	lo, hi := s.ends()
	return (s.transform(v) - lo) / (hi - lo)
}

// ticks has at most about so many labels, and places them from 0 to 1.
func (s *scale) ticks(most int) []plot.Tick {
	var ticks []plot.Tick
	switch lo, hi := s.ends(); {
	case s.names != nil:
		for i, name := range s.names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(name, 22)})
		}
	case s.stops != nil && len(s.stops) <= most:
		for _, stop := range s.stops {
			ticks = append(ticks, plot.Tick{Value: stop, Label: overview.Significant(stop, 4)})
		}
	case s.log && hi-lo > 0.9:
		ticks = logTicks(lo, hi, most)
	default:
		ticks = linearTicks(s.invert(lo), s.invert(hi), most, !s.fractional)
	}
	inside := ticks[:0]
	for _, tick := range ticks {
		if at := s.norm(tick.Value); at > -1e-9 && at < 1+1e-9 {
			inside = append(inside, plot.Tick{Value: min(max(at, 0), 1), Label: tick.Label})
		}
	}
	return inside
}

// linearTicks steps by 1, 2 or 5 times a power of ten.
func linearTicks(lo, hi float64, most int, whole bool) []plot.Tick {
	least := (hi - lo) / float64(most)
	if whole && hi-lo >= 1 {
		least = max(least, 1)
	}
	if !(least > 1e-300 && least < math.MaxFloat64) {
		return nil
	}
	power, step := int(math.Floor(math.Log10(least))), 0.0
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step = multiple * math.Pow10(power); step >= least {
			break
		}
	}
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	size := max(math.Abs(lo), math.Abs(hi))
	var ticks []plot.Tick
	for i := range most + 2 {
		v := (math.Ceil(lo/step-1e-9) + float64(i)) * step
		label := strconv.FormatFloat(v, 'f', max(decimals, 0), 64)
		if size >= 1e6 || size < 1e-3 {
			label = scientific(v)
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: strings.Replace(label, "-", "−", 1)})
	}
	return ticks
}

// logTicks labels decades, and also 2 and 5 where decades are few.
func logTicks(lo, hi float64, most int) []plot.Tick {
	stride := int(math.Ceil((hi - lo) / float64(most+1)))
	var ticks []plot.Tick
	for power := int(math.Floor(lo)); float64(power) <= hi; power++ {
		for multiple := 1; multiple <= 9; multiple++ {
			tick := plot.Tick{Value: float64(multiple) * math.Pow10(power)}
			switch {
			case multiple == 1 && power%stride == 0, (multiple == 2 || multiple == 5) && 3*(hi-lo) <= float64(min(most, 6)):
				tick.Label = scientific(tick.Value)
				if lo > -4 && hi < 5 {
					tick.Label = overview.Significant(tick.Value, 1)
				}
			case multiple > 1 && hi-lo > 6, stride > 5:
				continue
			}
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

// scientific writes 10⁻³ or 2.5×10⁶.
func scientific(v float64) string {
	if v == 0 {
		return "0"
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 11, 64), "e")
	power, _ := strconv.Atoi(exponent)
	mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	return strings.TrimPrefix(mantissa+"×10", "1×") + translate(strconv.Itoa(power), "-0123456789", superscripts)
}

// looksLogarithmic reports whether ascending positive values lie more evenly
// on a log scale, by the share of the axis that their widest gap takes.
func looksLogarithmic(values []float64) bool {
	n := len(values)
	if n < 3 || values[0] <= 0 || values[n-1] < 8*values[0] {
		return false
	}
	var linear, log float64
	for i := 1; i < n; i++ {
		linear = max(linear, (values[i]-values[i-1])/(values[n-1]-values[0]))
		log = max(log, math.Log(values[i]/values[i-1])/math.Log(values[n-1]/values[0]))
	}
	return log < 0.8*linear
}
