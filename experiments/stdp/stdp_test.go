package stdp

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

type params = kindtest.Params

type outcome struct {
	Rate        float64 `json:"rate_hz"`
	Correlated  float64 `json:"weight_correlated"`
	Independent float64 `json:"weight_independent"`
	Histogram   [10]float64
}

func (o outcome) measures() []float64 {
	return append([]float64{o.Rate, o.Correlated, o.Independent}, o.Histogram[:]...)
}

func simulate(t *testing.T, given params, seeds int) (runs []outcome) {
	cell := kindtest.Cell(t, Kind, given)
	o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: seeds, Record: []int64{experiments.All, experiments.All}})
	for seed := range seeds {
		run := outcome{Rate: o.Values("rate_hz")[seed], Correlated: o.Values("weight_correlated")[seed], Independent: o.Values("weight_independent")[seed]}
		for _, series := range pictures(o.Recorded(cell, int64(seed)))[0].Series {
			for bin, count := range series.Y {
				run.Histogram[bin/2] += count
			}
		}
		runs = append(runs, run)
	}
	return runs
}

func measure(runs []outcome, i int) (values []float64) {
	for _, run := range runs {
		values = append(values, run.measures()[i])
	}
	return values
}

// The reference is the output of docs/peers/stdp_peer.py.
func TestRateAndWeightsAgreeWithBrian2(t *testing.T) {
	text, err := os.ReadFile("../../testdata/reference/brian2_stdp.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var want struct {
			Seconds, Correlation float64
			Runs                 []outcome
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		got := simulate(t, params{"duration": 1000 * want.Seconds, "warmup": 500 * want.Seconds, "correlation": want.Correlation}, 10)
		for i := range got[0].measures() {
			ours, spread := stat.MeanStdDev(measure(got, i), nil)
			theirs := stat.Mean(measure(want.Runs, i), nil)
			if math.Abs(ours-theirs) > 4*spread*math.Sqrt(1/float64(len(got))+1/float64(len(want.Runs))) {
				t.Errorf("correlation %v, measure %d: %v ± %v, Brian2 %v", want.Correlation, i, ours, spread, theirs)
			}
		}
	}
}

func TestWeightsSplitAndCorrelationWins(t *testing.T) {
	h := simulate(t, params{}, 1)[0].Histogram
	if middle := h[3] + h[4] + h[5] + h[6]; h[0] < 2*middle || h[9] < 2*middle {
		t.Errorf("weights are not bimodal: %v", h)
	}
	if run := simulate(t, params{"correlation": 0.02, "duration": 2e5}, 1)[0]; run.Correlated < run.Independent+0.4 {
		t.Errorf("the correlated group has %v, the rest %v", run.Correlated, run.Independent)
	}
}

func TestEdges(t *testing.T) {
	silent := kindtest.Run(t, Kind, params{"input_rate": 0, "initial_weight": 1, "correlated_fraction": 0, "duration": 1000}, 1)
	if silent.Mean("rate_hz") != 0 || silent.Mean("strong") != 1 || len(silent.Values("weight_correlated")) != 0 {
		t.Errorf("without input: %v", silent.Columns)
	}
	// With rest above the threshold and no input, the intervals are 2 ms + 10·ln(10/4) ms, on the grid.
	pacing := kindtest.Run(t, Kind, params{"input_rate": 0, "v_rest": -50, "refractory": 2, "duration": 11200, "warmup": 0}, 1)
	if pacing.Mean("spikes") != 1000 || pacing.Mean("cv_isi") != 0 {
		t.Errorf("%v spikes with a CV of %v", pacing.Mean("spikes"), pacing.Mean("cv_isi"))
	}
	if failure := kindtest.Run(t, Kind, params{"conductance": 100}, 1).Failures[0]; !strings.Contains(failure, "unstable") {
		t.Errorf("a huge conductance gave %q", failure)
	}
	if _, err := Kind.CellOf(params{"dt": 8}); err == nil || !strings.Contains(err.Error(), "tau_exc") {
		t.Errorf("a coarse step gave %v", err)
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 2, params{"duration": 3000}, params{"duration": 500.1, "synapses": 13, "conductance": 1, "correlation": 0.4})
}
