package ode

import "math"

// implicit solves to = from + h·f(t + h, to). A guess of the voltage gives the
// other variables, and they give a voltage back, so one root per neuron is all
// there is to find. A linear model needs no search, as its first answer is right.
func (s *Stepper) implicit(t, h float64, from, to []float64) {
	const maxGuesses = 200
	n, slope, guess := len(from)/s.system.Variables(), s.slopes[0], s.stage
	if n == len(from) {
		s.derive(t+h, from, slope, s.rate)
		damp(to, from, slope, s.rate, h)
		return
	}
	copy(guess, from)
	s.searches = append(s.searches[:0], make([]search, n)...)
	for guesses, open := 0, true; open && guesses < maxGuesses; guesses++ {
		s.derive(t+h, guess, slope, s.rate)
		damp(to[n:], from[n:], slope[n:], s.rate[n:], h)
		copy(to, from[:n])
		s.derive(t+h, to, slope, s.rate)
		damp(to[:n], from, slope, s.rate, h)
		open = false
		for i, v := range guess[:n] {
			if miss := to[i] - v; math.Abs(miss) > 1e-12*(1+math.Abs(v)) {
				guess[i], open = s.searches[i].next(v, miss), true
			}
		}
	}
}

// search finds where a function falls through zero: by secants, kept within
// the bracket once there is one, and heading for one until then.
type search struct {
	x, f            float64 // the last guess and its value
	lo, hi          float64
	hasLow, hasHigh bool
}

// next takes the value f at the guess x, and returns the next guess.
func (s *search) next(x, f float64) float64 {
	guess := x + f
	if s.hasLow || s.hasHigh {
		if guess = x - f*(x-s.x)/(f-s.f); s.hasLow != s.hasHigh && f*s.f > 0 {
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
