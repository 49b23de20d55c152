package pla

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/internal/rerun"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

type params = kindtest.Params

// result is one run's row and recorded weights.
type result struct {
	separable, converged, outOfBudget bool
	epochs, updates, trainError       any
	weights                           []float64
	failure                           string
}

// runAll computes so many seeds from the first, and reports on the first.
func runAll(t *testing.T, p params, seed int64, seeds int) result {
	t.Helper()
	cell := kindtest.Cell(t, Kind, p)
	o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Seed: seed, Count: seeds, Record: []int64{experiments.All}})
	value := func(name string) any { return o.Column(name).Value(0) }
	r := result{
		separable: value("separable").(bool), converged: value("converged").(bool), outOfBudget: value("out_of_budget").(bool),
		epochs: value("epochs"), updates: value("updates"), trainError: value("train_error"), failure: o.Failures[0],
	}
	if table := o.Recorded(cell, seed).Tables["weights"]; table != nil {
		r.weights = table[1].Floats
	}
	return r
}

func runOne(t *testing.T, p params) result { t.Helper(); return runAll(t, p, 0, 1) }

// table makes a data file of rows whose last value is the label.
func table(rows ...[]float64) *experiments.DataFile {
	file := &experiments.DataFile{Path: "test.csv", Digest: fmt.Sprint(rows), Columns: make([]experiments.DataColumn, len(rows[0]))}
	for i, row := range rows {
		file.Lines = append(file.Lines, i+1)
		for k, x := range row {
			file.Columns[k].Numbers = append(file.Columns[k].Numbers, x)
		}
	}
	return file
}

func reference(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../testdata/reference/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func referenceSet(t *testing.T, name string) *experiments.DataFile {
	var rows [][]float64
	for _, line := range strings.Fields(string(reference(t, "datasets/"+name+".csv")))[1:] {
		var row []float64
		for field := range strings.SplitSeq(line, ",") {
			x, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			row = append(row, x)
		}
		rows = append(rows, row)
	}
	return table(rows...)
}

func TestMatchesNumPyToTheLastBit(t *testing.T) {
	for line := range bytes.Lines(reference(t, "numpy_pla.jsonl")) {
		var want struct {
			Seed, Points, Epochs, Updates int64
			Outcome                       string
			Weights                       []float64
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		for level := range isa.Each() {
			for _, seeds := range []int{1, 20} {
				got := runAll(t, params{"rng": "numpy", "points": want.Points}, want.Seed, seeds)
				counts := []any{want.Epochs, want.Updates}
				if want.Outcome == "inseparable" {
					counts = []any{nil, nil}
				}
				if got.separable != (want.Outcome != "inseparable") || got.converged != (want.Outcome == "converged") ||
					got.outOfBudget != (want.Outcome == "budget") ||
					!slices.Equal([]any{got.epochs, got.updates}, counts) || !slices.Equal(got.weights, want.Weights) {
					t.Fatalf("%s, among %d seeds: got %+v, want %+v", level, seeds, got, want)
				}
			}
		}
	}
}

// near checks a mean against a figure that is itself known within a share.
func near(t *testing.T, o *kindtest.Outcome, name string, want, share float64) {
	t.Helper()
	values := o.Values(name)
	mean, sd := stat.MeanStdDev(values, nil)
	if slack := 4*sd/math.Sqrt(float64(len(values))) + share*want; math.Abs(mean-want) > slack {
		t.Errorf("mean %s is %.4g, want %.4g ± %.2g", name, mean, want, slack)
	}
}

func TestLearningFromData(t *testing.T) {
	for _, want := range []struct{ points, seeds, updates, testError float64 }{{10, 40000, 9.6, 0.109}, {100, 10000, 110, 0.0134}} {
		o := kindtest.Run(t, Kind, params{"points": want.points, "inputs": "centered", "labels": "teacher-points",
			"visit": "misclassified", "init": "zero", "tie": "mistake", "test_points": 200}, int(want.seeds))
		near(t, o, "updates", want.updates, 0.02)
		near(t, o, "test_error", want.testError, 0.01)
	}
}

func TestFiveSixteenthsOfFivePointSetsCannotConverge(t *testing.T) {
	near(t, kindtest.Run(t, Kind, params{}, 100_000), "separable", 11./16, 0)
}

func TestACapHidesMostSeparableSetsAtCapacity(t *testing.T) {
	o := kindtest.Run(t, Kind, params{"points": 102, "dims": 50}, 300)
	near(t, o, "separable", 0.5, 0)
	near(t, o, "converged", 0.14, 0.05)
}

// eachRule calls the test with every order, tie rule and start added to the parameters.
func eachRule(p params, test func(params)) {
	for _, p["visit"] = range visits {
		for _, p["tie"] = range ties {
			for _, p["init"] = range []string{"small", "zero"} {
				test(p)
			}
		}
	}
}

func TestFourteenOfSixteenGatesAreLearned(t *testing.T) {
	const xor, xnor = 6, 9
	for gate := range 16 {
		eachRule(params{"gate": strconv.Itoa(gate), "train_inseparable": true}, func(p params) {
			want := gate != xor && gate != xnor
			if got := runOne(t, p); got.separable != want || got.converged != want || got.outOfBudget || (got.trainError == 0.0) != want {
				t.Errorf("%v: got %+v", p, got)
			}
		})
	}
}

func TestLabelCodingDoesNotChangeTheUpdates(t *testing.T) {
	and := func(no float64) result {
		return runOne(t, params{"init": "zero", "data": table([]float64{0, 0, no}, []float64{0, 1, no}, []float64{1, 0, no}, []float64{1, 1, 1})})
	}
	// Worked through by the rule: the sixth pass is clean, at -3 + 2·x1 + x2.
	for _, got := range []result{and(0), and(-1)} {
		if got.epochs != int64(6) || got.updates != int64(11) || !slices.Equal(got.weights, []float64{-3, 2, 1}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestTwentyTwoLabellingsOfFivePointsAreLearned(t *testing.T) {
	points, learned := [][]float64{{0.1, 0.2}, {0.9, 0.1}, {0.8, 0.9}, {0.2, 0.7}, {0.6, 0.4}}, 0
	for labelling := range 32 {
		var rows [][]float64
		for i, x := range points {
			rows = append(rows, []float64{x[0], x[1], float64(labelling>>i&1*2 - 1)})
		}
		got := runOne(t, params{"data": table(rows...)})
		if got.converged != got.separable || labelling%31 == 0 && !got.converged {
			t.Errorf("labelling %05b: got %+v", labelling, got)
		}
		if got.converged {
			learned++
		}
	}
	if learned != 22 {
		t.Errorf("learned %d labellings, want 22", learned)
	}
}

func TestAThresholdNeedsABias(t *testing.T) {
	for _, bias := range []bool{true, false} {
		eachRule(params{"data": table([]float64{1, -1}, []float64{2, 1}), "bias": bias, "train_inseparable": true}, func(p params) {
			if got := runOne(t, p); got.separable != bias || got.converged != bias {
				t.Errorf("%v: got %+v", p, got)
			}
		})
	}
}

func TestZeroWeightsDoNotPassASetOfOneClass(t *testing.T) {
	got := runOne(t, params{"data": table([]float64{1, 1}, []float64{-1, 1}), "bias": false, "init": "zero", "tie": "positive", "train_inseparable": true})
	if got.separable || got.converged || got.trainError == 0.0 {
		t.Errorf("got %+v", got)
	}
}

func TestOneEpochIsOutOfBudget(t *testing.T) {
	got := runOne(t, params{"data": referenceSet(t, "patients"), "max_epochs": 1})
	if !got.separable || got.converged || !got.outOfBudget || got.epochs != int64(1) || got.updates == nil {
		t.Errorf("got %+v", got)
	}
}

func TestOutcomesAgreeWithTheProvenVerdicts(t *testing.T) {
	var verdicts map[string]bool
	if err := json.Unmarshal(reference(t, "datasets/separable.json"), &verdicts); err != nil {
		t.Fatal(err)
	}
	for name, want := range verdicts {
		eachRule(params{"data": referenceSet(t, name), "train_inseparable": true, "max_epochs": 200}, func(p params) {
			got := runOne(t, p)
			if got.separable != want || (got.converged || got.outOfBudget) != want || got.converged && got.outOfBudget ||
				(got.epochs != nil) != want || !want && got.trainError == 0.0 {
				t.Errorf("%s, %s, %s: got %+v", name, p["visit"], p["tie"], got)
			}
		})
	}
}

// The last three points add up to zero, yet rounding makes all their margins
// positive under the weights that the first one sets.
func TestRoundingCannotMakeAnInseparableSetConverge(t *testing.T) {
	const big = 1 << 55
	rows := [][]float64{{1, 1, 1, 1, 1}, {big, -1, -big, 0.5, 1}, {-big, -1, big, 0.5, 1}, {0, 2, 0, -1, 1}}
	got := runOne(t, params{"data": table(rows...), "bias": false, "init": "zero", "train_inseparable": true})
	if !slices.Equal(got.weights, []float64{1, 1, 1, 1}) {
		t.Fatalf("the weights moved on to %v, so the pass was not clean", got.weights)
	}
	if got.separable || got.converged || got.outOfBudget || got.trainError != 0.25 {
		t.Errorf("got %+v", got)
	}
}

func TestTestErrorCoversInseparableSetsByDefault(t *testing.T) {
	p := params{"points": 30, "labels": "teacher", "label_noise": 0.05, "test_points": 100, "max_epochs": 20}
	all := kindtest.Run(t, Kind, p, 200)
	p["train_inseparable"] = false
	survivors := kindtest.Run(t, Kind, p, 200)
	separable := len(all.Values("epochs"))
	if len(all.Values("test_error")) != 200 || len(survivors.Values("test_error")) != separable || separable > 150 {
		t.Errorf("%d and %d test errors for %d separable sets", len(all.Values("test_error")), len(survivors.Values("test_error")), separable)
	}
	if all.Mean("test_error") <= survivors.Mean("test_error") {
		t.Errorf("the survivors' error %v is not below that of all, %v", survivors.Mean("test_error"), all.Mean("test_error"))
	}
}

func TestRateOnlyScalesARunFromZero(t *testing.T) {
	for _, visit := range visits {
		p := params{"points": 40, "dims": 12, "labels": "teacher", "init": "zero", "visit": visit}
		whole := runOne(t, p)
		p["learning_rate"] = 0.25
		quarter := runOne(t, p)
		if quarter.updates != whole.updates || quarter.weights[3] != whole.weights[3]/4 {
			t.Errorf("%s: got %+v and %+v", visit, whole, quarter)
		}
	}
}

func TestOverflowFailsTheRun(t *testing.T) {
	for _, p := range []params{
		{"data": table([]float64{1e200, 1}, []float64{-1e200, -1}, []float64{-3e200, -1}), "init": "zero"},
		{"learning_rate": 1e308, "points": 30, "dims": 20, "labels": "teacher"},
	} {
		eachRule(p, func(p params) {
			if p["init"] == "small" && p["data"] != nil {
				return // right from the start
			}
			if got := runOne(t, p); !strings.Contains(got.failure, "overflow") || got.weights != nil {
				t.Errorf("%v: got %+v", p, got)
			}
		})
	}
}

// stopper is a host that stops the batch when it first hears of progress.
type stopper struct {
	rerun.Host
	stop context.CancelFunc
}

func (s *stopper) Progress(float64) { s.stop() }

func TestEndlessRunsStop(t *testing.T) {
	for _, visit := range visits {
		for _, seeds := range []int{1, 40} {
			cell := kindtest.Cell(t, Kind, params{"gate": "xor", "train_inseparable": true, "max_epochs": 1e15, "visit": visit})
			ctx, stop := context.WithCancel(t.Context())
			var batch experiments.Batch
			batch.Reset(ctx, &stopper{stop: stop}, []experiments.Span{{Cell: cell, Count: seeds}})
			if err := Kind.Run(&batch); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, %d seeds: got %v", visit, seeds, err)
			}
		}
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 70,
		params{"points": 6},
		params{"points": 100, "labels": "teacher", "test_points": 50, "max_epochs": 100},
		params{"points": 300, "labels": "teacher", "max_epochs": 30},
		params{"points": 12, "dims": 7, "inputs": "binary", "init": "zero", "tie": "negative", "learning_rate": 0.1, "max_epochs": 50},
		params{"points": 25, "dims": 17, "inputs": "gaussian", "bias": false, "max_epochs": 30, "train_inseparable": true},
		params{"points": 20, "dims": 3, "labels": "teacher", "label_noise": 0.1, "visit": "random", "test_points": 9, "max_epochs": 30},
		params{"points": 30, "dims": 33, "labels": "teacher", "visit": "misclassified"},
		params{"data": referenceSet(t, "patients")},
		params{"data": referenceSet(t, "patients"), "points": 4, "test_points": 2},
		params{"learning_rate": 1e307, "max_epochs": 100},
	)
	kindtest.SameEverywhere(t, Kind, 500, params{"points": 20, "labels": "teacher", "max_epochs": 100}) // the most lanes
	kindtest.SameEverywhere(t, Kind, 1, params{"points": 50, "train_inseparable": true})                // crowded with mistakes
}

func TestExplainDrawsTheLearnedLineOrTheProof(t *testing.T) {
	for _, gate := range []string{"or", "xor"} {
		detail, err := Kind.Explain(kindtest.Cell(t, Kind, params{"gate": gate}), 0)
		if err != nil || len(detail.Figures) == 0 || len(detail.Findings) == 0 {
			t.Fatalf("%s: got %+v, %v", gate, detail, err)
		}
		learned := slices.ContainsFunc(detail.Figures[0].Series, func(s experiments.Series) bool { return strings.Contains(s.Label, "learned") })
		if learned != (gate == "or") {
			t.Errorf("%s: a learned line is drawn: %v", gate, learned)
		}
	}
}
