package separability

import (
	"math"
	"testing"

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
