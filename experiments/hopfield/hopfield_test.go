package hopfield

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

type params = kindtest.Params

// The figures come from an independent simulation of 1,500 runs each.
func TestRecallAgainstLoad(t *testing.T) {
	const runs = 1500
	for patterns, want := range map[int]float64{100: 1, 140: 0.90, 160: 0.59, 180: 0.21, 200: 0.04} {
		got := kindtest.Run(t, Kind, params{"neurons": 1000, "patterns": patterns}, runs).Mean("recalled")
		if math.Abs(got-want) > 0.005+3*math.Sqrt(2*want*(1-want)/runs) {
			t.Errorf("%d patterns: recalled %v, want %v", patterns, got, want)
		}
	}
}

func TestTheDropMovesTowardCapacity(t *testing.T) {
	recall := func(neurons int, load float64, runs int) float64 {
		return kindtest.Run(t, Kind, params{"neurons": neurons, "load": load}, runs).Mean("recalled")
	}
	above := []float64{recall(5000, 0.165, 30), recall(1000, 0.165, 400), recall(250, 0.165, 400)}
	if !slices.IsSorted(above) || above[0] > 0.2 || above[2] < 0.6 {
		t.Errorf("above capacity, the largest network first: recalled %v", above)
	}
	if below := recall(5000, 0.13, 30); below < 0.95 {
		t.Errorf("below capacity: recalled %v", below)
	}
}

func TestOverlapMeetsTheory(t *testing.T) {
	if got := retrievalOverlap(0.1379); math.Abs(got-0.968) > 0.001 || !math.IsNaN(retrievalOverlap(0.138)) {
		t.Errorf("overlap at capacity is %v, want 0.968 and none beyond", got)
	}
	for _, neurons := range []int{2000, 6000} {
		got := kindtest.Run(t, Kind, params{"neurons": neurons, "load": 0.1}, 60).Mean("overlap")
		if want := retrievalOverlap(0.1); math.Abs(got-want) > 5e-4 {
			t.Errorf("%d neurons: overlap %v, want %v", neurons, got, want)
		}
	}
}

func TestBetterRulesStoreMore(t *testing.T) {
	for _, c := range []struct {
		rule       string
		load, want float64
	}{{"hebb", 0.3, 0}, {"storkey", 0.3, 1}, {"storkey", 0.8, 0}, {"projection", 0.8, 1}, {"projection", 1.5, 1}} {
		if got := kindtest.Run(t, Kind, params{"neurons": 200, "load": c.load, "rule": c.rule}, 20).Mean("recalled"); math.Abs(got-c.want) > 0.1 {
			t.Errorf("%s at load %v: recalled %v, want %v", c.rule, c.load, got, c.want)
		}
	}
}

// Two neurons that disagree about one pattern swap states for ever when they move together.
func TestCycles(t *testing.T) {
	for dynamics, want := range map[string]float64{"sync": 1, "async": 0} {
		o := kindtest.Run(t, Kind, params{"neurons": 2, "patterns": 1, "flip": 0.5, "dynamics": dynamics}, 400)
		if o.Mean("cycle") != want || o.Mean("sweeps") != 2 || math.Abs(o.Mean("overlap")) > 0.2 {
			t.Errorf("%s: cycle %v, sweeps %v, overlap %v", dynamics, o.Mean("cycle"), o.Mean("sweeps"), o.Mean("overlap"))
		}
	}
}

func TestTrajectoryRunsFromCueToResult(t *testing.T) {
	cell := kindtest.Cell(t, Kind, params{"flip": 0.2})
	o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1, Record: []int64{experiments.All}})
	overlaps := pictures(o.Recorded(cell, 0))[0].Series[0].Y
	if overlaps[0] != 0.6 || overlaps[len(overlaps)-1] != o.Mean("overlap") || len(overlaps) != int(o.Mean("sweeps"))+1 {
		t.Errorf("overlaps %v", overlaps)
	}
}

func TestLoadAndPatternsAreOneCell(t *testing.T) {
	byLoad := kindtest.Cell(t, Kind, params{"load": 0.145})
	if byLoad.ID != kindtest.Cell(t, Kind, params{"patterns": 15}).ID || !byLoad.Matches("load", 0.148) || byLoad.Matches("load", 0.14) {
		t.Errorf("load 0.145 resolved to %v", byLoad.Values)
	}
	for want, bad := range map[string]params{
		"not both":       {"load": 0.1, "patterns": 3},
		"is 0 patterns":  {"load": 0.001},
		"over the limit": {"neurons": 1e6, "load": 0.1},
	} {
		if _, err := Kind.CellOf(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", bad, err, want)
		}
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 3,
		params{"neurons": 2000, "patterns": 270, "flip": 0.05}, params{"neurons": 4100, "patterns": 70, "flip": 0.4},
		params{"load": 0.3, "dynamics": "sync"}, params{"neurons": 1},
		params{"rule": "storkey", "load": 0.5}, params{"rule": "projection", "load": 0.4, "flip": 0.3, "dynamics": "sync"})
}

func BenchmarkRecall(b *testing.B) {
	for level := range isa.Each() {
		for _, rule := range []string{"hebb", "storkey", "projection"} {
			b.Run(fmt.Sprint(level, "/", rule), func(b *testing.B) {
				kindtest.Run(b, Kind, params{"neurons": 1000, "patterns": 140, "rule": rule}, b.N)
			})
		}
	}
}
