package integrators

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// measure is a kind of error. Below floor it is rounding, and above ceiling it
// has stopped growing with the step.
type measure struct {
	result, name   string
	unit           experiments.Unit
	floor, ceiling float64
}

var measures = []measure{
	{voltageError, "voltage", experiments.Millivolt, 1e-12, 15},
	{spikeError, "spike time", experiments.Millisecond, 1e-11, 5},
}

type summaries = []*experiments.Summary

// findings has tables for each problem, which is all that a cell says
// besides how to solve it.
func findings(all []experiments.Summary) (found []experiments.Finding) {
	const maxProblems = 8
	var done summaries
	for i := range all {
		if all[i].Runs > all[i].Failed {
			done = append(done, &all[i])
		}
	}
	if len(done) == 0 {
		return nil
	}
	var varied []string
	for i, p := range done[0].Cell.Kind.Params {
		how := slices.Contains([]string{"method", neuron.Dt.Name, "tolerance", "spike_timing"}, p.Name)
		if !how && differs(done, i) {
			varied = append(varied, p.Name)
		}
	}
	problems := groupBy(done, varied...)
	for i, cells := range problems[:min(len(problems), maxProblems)] {
		of := ""
		if len(varied) > 0 {
			of = " (" + describe(cells[0].Cell, varied) + ")"
		}
		if len(problems) > maxProblems {
			of += fmt.Sprintf(", problem %d of %d", i+1, len(problems))
		}
		for _, f := range []experiments.Finding{orders(cells), cheapest(cells, false), cheapest(cells, true)} {
			if f.Title += of; len(f.Rows) > 0 {
				found = append(found, f)
			}
		}
	}
	return found
}

// differs reports whether a parameter takes two values other than null.
func differs(cells summaries, param int) bool {
	var seen any
	for _, s := range cells {
		if value := s.Cell.Values[param]; value != nil {
			if seen != nil && seen != value {
				return true
			}
			seen = value
		}
	}
	return false
}

func describe(c *experiments.Cell, params []string) string {
	var parts []string
	for _, name := range params {
		if c.Has(name) {
			parts = append(parts, name+" "+c.Format(name))
		}
	}
	return strings.Join(parts, ", ")
}

// groupBy gathers the cells that agree in the parameters, in order of appearance.
func groupBy(cells summaries, params ...string) (groups []summaries) {
	index := map[string]int{}
	for _, s := range cells {
		key := describe(s.Cell, params)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], s)
	}
	return groups
}

func dtOf(s *experiments.Summary) float64 { return s.Cell.Float(neuron.Dt.Name) }

const none = "-"

func orders(cells summaries) experiments.Finding {
	f := experiments.Finding{Title: "Fitted order and stability",
		Header: []string{"method", "spike timing", "order of voltage", "order of spike time", "stable up to dt", "unstable from dt"}}
	for _, curve := range groupBy(cells, "method", "spike_timing") {
		if len(curve) < 2 || curve[0].Cell.Has("tolerance") {
			continue
		}
		slices.SortFunc(curve, func(a, b *experiments.Summary) int { return cmp.Compare(dtOf(a), dtOf(b)) })
		stable, unstable := none, none
		if i := slices.IndexFunc(curve, func(s *experiments.Summary) bool { return s.Stat("stable").Events == 0 }); i >= 0 {
			unstable = curve[i].Cell.Format(neuron.Dt.Name)
			curve = curve[:max(i, 1)]
		}
		if last := curve[len(curve)-1]; last.Stat("stable").Events > 0 {
			stable = last.Cell.Format(neuron.Dt.Name)
		}
		f.Rows = append(f.Rows, []string{curve[0].Cell.Text("method"), curve[0].Cell.Text("spike_timing"),
			measures[0].order(curve), measures[1].order(curve), stable, unstable})
	}
	return f
}

// order is the slope of log error against log dt: the median over pairs of
// steps (Theil–Sen), which a few steps outside the asymptotic range do not bend.
func (m measure) order(curve summaries) string {
	const maxPoints = 200
	var x, y, slopes []float64
	rounding := 0
	for i := 0; i < len(curve); i += len(curve)/maxPoints + 1 {
		s := curve[i]
		switch miss := s.Stat(m.result).Mean; {
		case miss <= m.resolution(s):
			rounding++
		case miss < m.ceiling:
			x, y = append(x, fmath.Log(dtOf(s))), append(y, fmath.Log(miss))
		}
	}
	for i := range x {
		for j := range i {
			slopes = append(slopes, (y[i]-y[j])/(x[i]-x[j]))
		}
	}
	switch {
	case len(x) == 0 && rounding > 0:
		return "at rounding"
	case len(slopes) == 0:
		return none
	}
	slices.Sort(slopes)
	return fmt.Sprintf("%.2f", (slopes[len(slopes)/2]+slopes[(len(slopes)-1)/2])/2)
}

// resolution is the least error that a cell's reference can tell from none.
func (m measure) resolution(s *experiments.Summary) float64 {
	if m.unit == experiments.Millivolt {
		return max(m.floor, s.Stat("reference_error_mv").Mean)
	}
	return m.floor
}

// cheapest lists, for each power of ten, the cell with the fewest evaluations
// whose error is within it. A cell that wins several stands at the smallest.
// Adaptive steps stand apart, as a population cannot share them.
func cheapest(cells summaries, adaptive bool) experiments.Finding {
	title, knob := "Cheapest fixed step to meet an error", neuron.Dt.Name
	if adaptive {
		title, knob = "Cheapest tolerance to meet an error", "tolerance"
	}
	f := experiments.Finding{Title: title, Header: []string{"error of", "at most", "method", knob, "spike timing", "evaluations", "ns per neuron"}}
	cells = slices.DeleteFunc(slices.Clone(cells), func(s *experiments.Summary) bool { return s.Cell.Has("tolerance") != adaptive })
	if len(cells) < 2 {
		return f
	}
	for _, m := range measures {
		var previous *experiments.Summary
		for power := 0; power >= -9; power-- {
			best := m.cheapestWithin(cells, math.Pow10(power))
			if best == nil {
				break
			}
			if best == previous {
				f.Rows = f.Rows[:len(f.Rows)-1]
			}
			f.Rows, previous = append(f.Rows, []string{m.name, fmt.Sprintf("%g %s", math.Pow10(power), m.unit), best.Cell.Text("method"),
				best.Cell.Format(knob), best.Cell.Text("spike_timing"),
				fmt.Sprintf("%.0f", best.Stat("evaluations").Mean), fmt.Sprintf("%.0f", best.Stat("ns_per_neuron").Min)}), best
		}
	}
	return f
}

func (m measure) cheapestWithin(cells summaries, bound float64) (best *experiments.Summary) {
	for _, s := range cells {
		if max(s.Stat(m.result).Mean, m.resolution(s)) <= bound && (best == nil || s.Stat("evaluations").Mean < best.Stat("evaluations").Mean) {
			best = s
		}
	}
	return best
}
