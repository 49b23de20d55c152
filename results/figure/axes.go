package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/overview"
)

// paramAxis is a factor's scale, and each level's place on it. Values that a
// log scale would suit but for a zero are spaced evenly, like names.
func (c *chart) paramAxis(f *overview.Factor, log bool) (*scale, []float64) {
	places := make([]float64, len(f.Levels))
	for i, value := range f.Levels {
		places[i] = overview.Number(value)
	}
	s := newScale(withUnit(cmp.Or(f.Label, spaced(f.Name)), f.Unit), places[0] > 0 && (log || looksLogarithmic(places)))
	zeroAndDecades := places[0] == 0 && len(places) <= 12 && looksLogarithmic(places[1:]) && places[len(places)-1] >= 100*places[1]
	if !math.IsNaN(places[0]) && !zeroAndDecades {
		s.include(places...)
		return s, places
	}
	s.log, s.tight = false, true
	shown := min(len(places), maxCategories)
	for i, value := range f.Levels {
		if places[i] = math.NaN(); i < shown {
			places[i], s.names = float64(i), append(s.names, overview.Value(value))
		}
	}
	s.include(-0.5, float64(shown)-0.5)
	if shown < len(places) {
		c.notes = append(c.notes, fmt.Sprintf("The first %d of %s of %s.", shown, overview.Count(len(places), "value"), f.Name))
	}
	return s, places
}

// resultAxis is a scale for results, which is logarithmic only if some value
// is positive. Its range covers 0 to 1 if they are large probabilities.
func (c *chart) resultAxis(results []int, log bool) *scale {
	highest, shares := math.Inf(-1), true
	var labels, names []string
	for _, r := range results {
		shares = shares && c.Kind.Results[r].Type == experiments.Bool
		labels, names = append(labels, c.label(r)), append(names, spaced(c.Kind.Results[r].Name))
		for i := range c.Summaries {
			if s := c.Stat(i, r); s.N > 0 {
				highest = max(highest, s.Mean)
			}
		}
	}
	label, unit := strings.Join(labels, ", "), c.Kind.Results[results[0]].Unit
	switch {
	case shares && len(results) > 1:
		label = "share of runs"
	case shares && !strings.HasPrefix(label, "P("):
		label = "P(" + label + ")"
	case len(results) > 1 && len(label) > 26:
		label = cmp.Or(sharedWords(labels), strings.TrimSuffix(sharedWords(names), strings.ToLower(string(unit))), "value")
	}
	s := newScale(withUnit(strings.TrimSpace(label), unit), log && highest > 0)
	if s.fractional = shares; shares && !s.log {
		s.include(0, math.Round(highest))
	}
	return s
}

// sharedWords are the words that every label has: "rate" for "excitatory
// rate" and "inhibitory rate".
func sharedWords(labels []string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(labels[0]), func(word string) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(strings.Fields(label), word) })
	}), " ")
}

func (c *chart) label(r int) string {
	result := c.Kind.Results[r]
	return cmp.Or(result.Label, spaced(strings.TrimSuffix(result.Name, "_"+strings.ToLower(string(result.Unit)))))
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }
