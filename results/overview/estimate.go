package overview

import (
	"math"
	"slices"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
)

// estimate is one result of one cell, as text.
type estimate struct{ value, interval, theory string }

func (t *tabulation) addResult(r int) {
	result := &t.Kind.Results[r]
	var stats []experiments.Stat
	for _, i := range t.cells {
		stats = append(stats, t.Stat(i, r))
	}
	write := meanWriter(stats)
	if result.Type == experiments.Bool {
		write = shareWriter(stats)
	}
	written := map[int]estimate{}
	note := "≥ marks a lower bound: some runs of that cell were " + result.LowerBoundIf + "."
	for n, i := range t.cells {
		e := write(stats[n])
		if stats[n].N == 0 {
			e.value, e.interval = Missing, ""
		}
		if t.IsLowerBound(i, r) {
			if e.value = "≥" + e.value; !slices.Contains(t.Notes, note) {
				t.Notes = append(t.Notes, note)
			}
		}
		written[i] = e
	}
	t.add(result.Name, Data, func(i int) string { return written[i].value })
	interval := "95% CI"
	if t.StandardError(r) >= 0 {
		interval = "1.96 SE"
	}
	t.add(interval, Interval, func(i int) string { return written[i].interval })
	t.add("theory", Theory, func(i int) string { return written[i].theory })
}

// meanWriter gives two digits of an interval's half-width, and the mean to the
// same place. Means with no interval share their decimals.
func meanWriter(stats []experiments.Stat) func(experiments.Stat) estimate {
	var means, theories []float64
	for _, s := range stats {
		means, theories = append(means, s.Mean), append(theories, s.Theory)
	}
	meanDecimals, theoryDecimals := sharedDecimals(means), sharedDecimals(theories)
	return func(s experiments.Stat) estimate {
		half := (s.Hi - s.Lo) / 2
		if !(half > 1e-9*math.Abs(s.Mean)) || math.IsInf(half, 0) {
			return estimate{value: legible(s.Mean, meanDecimals, 3), theory: legible(s.Theory, theoryDecimals, 3)}
		}
		decimals := decimalsFor(half, 2)
		e := estimate{rounded(s.Mean, decimals), "±" + rounded(half, decimals), legible(s.Theory, decimals, 4)}
		if math.Abs(s.Lo+half-s.Mean) > half/20 {
			e.interval = "[" + rounded(s.Lo, decimals) + ", " + rounded(s.Hi, decimals) + "]"
		}
		return e
	}
}

// shareWriter gives a column of probabilities one number of decimals: a digit
// of its narrowest interval and two of its widest. Single runs read true or false.
func shareWriter(stats []experiments.Stat) func(experiments.Stat) estimate {
	decimals, widest, single := 2, 0.0, true
	for _, s := range stats {
		if half := (s.Hi - s.Lo) / 2; s.N > 0 && half > 0 {
			decimals, widest = max(decimals, decimalsFor(half, 1)), max(widest, half)
		}
		single = single && s.N <= 1
	}
	if widest > 0 {
		decimals = max(decimals, decimalsFor(widest, 2))
	}
	share := func(p float64) string { return strconv.FormatFloat(p, 'f', decimals, 64) }
	return func(s experiments.Stat) estimate {
		theory := legible(s.Theory, max(decimals, 4), 2)
		if single {
			return estimate{value: strconv.FormatBool(s.Events > 0), theory: theory}
		}
		return estimate{share(s.Mean), "[" + share(s.Lo) + ", " + share(s.Hi) + "]", theory}
	}
}

// sharedDecimals gives a column's upper quartile its plain digits, or fewer if
// all the values end sooner.
func sharedDecimals(values []float64) int {
	var sizes []float64
	for _, x := range values {
		if size := math.Abs(x); size > 0 && !math.IsInf(x, 0) {
			sizes = append(sizes, size)
		}
	}
	if sizes == nil {
		return 0
	}
	slices.Sort(sizes)
	most := decimalsFor(sizes[len(sizes)*3/4], plainDigits)
	for decimals := range min(most, maxDecimals+1) {
		if !slices.ContainsFunc(sizes, func(x float64) bool { return !endsAt(x, decimals) }) {
			return decimals
		}
	}
	return most
}

func endsAt(x float64, decimals int) bool {
	scaled := x * math.Pow10(decimals)
	return math.Abs(scaled-math.Round(scaled)) <= 1e-12*math.Abs(scaled)
}

// legible is [rounded], with more decimals where a small value would otherwise
// keep fewer than so many digits. NaN is blank.
func legible(x float64, decimals, digits int) string {
	switch {
	case math.IsNaN(x):
		return ""
	case !math.IsInf(x, 0) && !endsAt(x, decimals):
		decimals = max(decimals, decimalsFor(math.Abs(x), digits))
	}
	return rounded(x, decimals)
}
