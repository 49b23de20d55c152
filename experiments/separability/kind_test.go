package separability

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

type params = kindtest.Params

func TestEstimatesAgreeWithCover(t *testing.T) {
	for _, test := range []struct {
		seeds  int
		params params
	}{
		{100000, params{"points": 5}},
		{100000, params{"points": 5, "bias": false}},
		{100000, params{"points": 13, "inputs": "gaussian"}},
		{20000, params{"points": 6, "inputs": "centered", "bias": false}},
		{20000, params{"points": 6, "labels": "teacher", "label_noise": 0.5}},
		{20000, params{"points": 4, "dims": 1}},
		{20000, params{"points": 9, "dims": 3}},
		{4000, params{"points": 6, "rng": "numpy"}},
		{10000, params{"points": 22, "dims": 10, "inputs": "gaussian"}},
		{2000, params{"points": 47, "dims": 23, "bias": false}},
		{500, params{"points": 102, "dims": 50}},
	} {
		want := Cover(kindtest.Cell(t, Kind, test.params))
		got := kindtest.Run(t, Kind, test.params, test.seeds).Mean("separable")
		if !(math.Abs(got-want) < 4*math.Sqrt(want*(1-want)/float64(test.seeds))) {
			t.Errorf("%v: got %v, want %v", test.params, got, want)
		}
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 19,
		params{"points": 6}, params{"points": 4, "inputs": "binary", "bias": false}, params{"points": 9, "dims": 4, "inputs": "binary"},
		params{"points": 30, "labels": "teacher-points", "label_noise": 0.05}, params{"points": 41, "dims": 19, "inputs": "gaussian"},
		params{"points": 400, "labels": "teacher", "label_noise": 0.002}, params{"gate": "xor", "arity": 4, "points": 8})
}

func TestCoverMatchesTheReference(t *testing.T) {
	text, err := os.ReadFile("../../testdata/reference/cover.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var given params
		if err := json.Unmarshal(line, &given); err != nil {
			t.Fatal(err)
		}
		want := given["probability"].(float64)
		delete(given, "probability")
		if got := Cover(kindtest.Cell(t, Kind, given)); !(math.Abs(got-want) <= 1e-12*want) {
			t.Errorf("%v: got %v, want %v", given, got, want)
		}
	}
}

func TestCoverIsAccurateInTheTails(t *testing.T) {
	for _, test := range [][2]int64{{0, 1}, {999, 3}, {1070, 2}, {3000, 600}, {6000, 2900}, {6000, 3200}, {5000, 3}} {
		n, limit := test[0], test[1]
		sum, term := new(big.Int), big.NewInt(1)
		for k := range limit {
			sum.Add(sum, term)
			term.Div(term.Mul(term, big.NewInt(n-k)), big.NewInt(k+1))
		}
		want, _ := new(big.Rat).SetFrac(sum, new(big.Int).Lsh(big.NewInt(1), uint(n))).Float64()
		if got := headsBelow(int(n), int(limit)); !(math.Abs(got-want) <= 1e-13*want) {
			t.Errorf("under %d heads in %d: got %v, want %v", limit, n, got, want)
		}
	}
}

func TestCoverIsSilentWhereItDoesNotHold(t *testing.T) {
	for _, given := range []params{{"inputs": "binary"}, {"labels": "teacher"}, {"labels": "teacher-points", "label_noise": 0.1}, {"gate": "xor"}} {
		if got := Cover(kindtest.Cell(t, Kind, given)); !math.IsNaN(got) {
			t.Errorf("%v: got %v", given, got)
		}
	}
}

func TestTaughtSetsAreSeparableWithoutTheTeachersWord(t *testing.T) {
	var w worker
	for _, inputs := range []string{"uniform", "centered", "gaussian", "binary"} {
		for _, labels := range []string{"teacher", "teacher-points"} {
			for _, shape := range []dataset.Shape{{Points: 30, Dims: 1}, {Points: 40, Dims: 3}, {Points: 40, Dims: 2, Bias: true}, {Points: 200, Dims: 7, Bias: true}} {
				given := params{"inputs": inputs, "labels": labels, "points": shape.Points, "dims": shape.Dims, "bias": shape.Bias}
				if err := w.drawer.Use(kindtest.Cell(t, Kind, given)); err != nil {
					t.Fatal(err)
				}
				for seed := range int64(20) {
					set := w.drawer.Set(seed)
					if v, err := w.judge.prove(t.Context(), set); v != separable || !set.Taught {
						t.Fatalf("%v, seed %d: verdict %d (%v), taught %v", given, seed, v, err, set.Taught)
					}
				}
			}
		}
	}
}

// The greedy pivot rule alone wanders without end at this size.
func TestAThousandDimensionsNeedNoExactArithmetic(t *testing.T) {
	if os.Getenv("NEUROSWEEP_SLOW_TESTS") != "1" {
		t.Skip("set NEUROSWEEP_SLOW_TESTS=1 to solve 2,000 points in 1,000 dimensions")
	}
	var w worker
	if err := w.drawer.Use(kindtest.Cell(t, Kind, params{"points": 2000, "dims": 1000, "inputs": "gaussian"})); err != nil {
		t.Fatal(err)
	}
	for seed := range int64(4) {
		if v, _, err := w.judge.attempt(t.Context(), w.drawer.Set(seed)); v == unknown {
			t.Errorf("seed %d is not settled (%v)", seed, err)
		}
	}
}

func TestExplainGivesAProofThatCanBeChecked(t *testing.T) {
	var drawer dataset.Drawer
	cell := kindtest.Cell(t, Kind, params{"points": 6})
	if err := drawer.Use(cell); err != nil {
		t.Fatal(err)
	}
	for seed := range int64(20) {
		detail, err := Kind.Explain(cell, seed)
		if err != nil {
			t.Fatal(err)
		}
		set, finding, series := drawer.Set(seed), detail.Findings[0], detail.Figures[0].Series
		column := func(k int) (values []float64) {
			for _, row := range finding.Rows {
				value, _ := strconv.ParseFloat(row[k], 64)
				values = append(values, value)
			}
			return values
		}
		if strings.HasPrefix(finding.Title, "Separable") {
			w := column(1)
			for i, label := range set.Y {
				if label*(w[0]+w[1]*set.X[2*i]+w[2]*set.X[2*i+1]) <= 0 {
					t.Errorf("seed %d: the weights %v miss point %d", seed, w, i)
				}
			}
			continue
		}
		few := dataset.Set{Points: len(finding.Rows), Dims: 2, Bias: true, Y: column(1)}
		for i, x := range column(2) {
			few.X = append(few.X, x, column(3)[i])
		}
		if rings := series[len(series)-1]; few.Points != 4 || oracle(&few) || rings.Mark != experiments.Rings || len(rings.X) != 4 {
			t.Errorf("seed %d: %v is no proof, or is not ringed", seed, finding)
		}
	}
}
