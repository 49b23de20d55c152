package overview_test

import (
	"slices"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/internal/sample"
)

func TestTheoryBetweenSweptValues(t *testing.T) {
	kind := sample.Kind()
	kind.Results[0].Theory = func(c *experiments.Cell) float64 { return float64(100*c.Int("dims") + c.Int("points")) }
	e := sample.Sweep(t, kind, sample.Over("dims", 3, 7), sample.Over("alpha", 1, 2))
	x, y := e.TheoryBetween(0, 1, 0, e.Factor("alpha"), 30, false)
	if !slices.Equal(x, []float64{1.25, 1.5, 1.75}) || !slices.Equal(y, []float64{305, 306, 307}) {
		t.Errorf("got %v at %v", y, x)
	}
	if x, _ := e.TheoryBetween(0, 3, 0, e.Factor("alpha"), 30, false); x != nil {
		t.Errorf("cells that also differ in dims are joined at %v", x)
	}
}

func TestADerivedRatioGetsNoColumn(t *testing.T) {
	for swept, want := range map[string][]string{"points": {"points", "solved"}, "alpha": {"alpha", "points"}} {
		e := sample.Sweep(t, sample.Kind(), sample.Over(swept, 1, 2))
		e.Swept = []string{swept}
		if columns := e.Table(10, false).Columns; columns[0].Title != want[0] || columns[1].Title != want[1] {
			t.Errorf("a sweep of %s has the columns %v", swept, columns)
		}
	}
}
