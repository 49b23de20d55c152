package ode

import "math"

// implicit solves to = from + h·f(t + h, to). A guess of the voltage gives the
// other variables, and they give a voltage back, so one root per neuron is all
// there is to find. A linear model needs no search, as its first answer is right.
func (s *Stepper) implicit(t, h float64, from, to []float64) {
	const maxGuesses = 200
	neurons, slope := len(from)/s.system.Variables(), s.slopes[0]
	solved := func(i int) float64 { return to[i] + (math.FMA(h, slope[i], from[i])-to[i])/math.FMA(h, s.rate[i], 1) }
	copy(to, from)
	if neurons == len(from) {
		s.derive(t+h, to, slope, s.rate)
		for i := range to {
			to[i] = solved(i)
		}
		return
	}
	s.searches = append(s.searches[:0], make([]search, neurons)...)
	for guess, open := 0, true; open && guess < maxGuesses; guess++ {
		s.derive(t+h, to, slope, s.rate)
		for first := neurons; first < len(to); first += neurons {
			for i := range s.searches {
				if !s.searches[i].done {
					to[first+i] = solved(first + i)
				}
			}
		}
		s.derive(t+h, to, slope, s.rate)
		open = false
		for i := range s.searches {
			miss := solved(i) - to[i]
			if s.searches[i].done = !(math.Abs(miss) > 1e-12*(1+math.Abs(to[i]))); !s.searches[i].done {
				to[i], open = s.searches[i].next(to[i], miss), true
			}
		}
	}
}

// search finds where a function falls through zero: by secants, kept within
// the bracket once there is one, and heading for one until then.
type search struct {
	x, f                  float64 // the last guess and its value
	lo, hi                float64
	hasLow, hasHigh, done bool
}

// next takes the value f at the guess x, and returns the next guess.
func (s *search) next(x, f float64) float64 {
	guess := x + f
	if s.hasLow || s.hasHigh {
		if guess = x - f*(x-s.x)/(f-s.f); !(s.hasLow && s.hasHigh) && f*s.f > 0 {
			if stride := (guess - x) / (x - s.x); !(stride > 0 && stride < 4) {
				guess = math.FMA(2, x-s.x, x)
			}
		}
	}
	if s.x, s.f = x, f; f > 0 {
		s.lo, s.hasLow = x, true
	} else {
		s.hi, s.hasHigh = x, true
	}
	if s.hasLow && s.hasHigh && !((guess-s.lo)*(guess-s.hi) < 0) {
		return (s.lo + s.hi) / 2
	}
	return guess
}
