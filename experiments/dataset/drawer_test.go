package dataset

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

type params = kindtest.Params

var kind = &experiments.Kind{
	Name: "data", Version: 1, Params: append(Params(), TestPoints), Resolve: Resolve,
	Results: []experiments.Result{{Name: "none", Type: experiments.Bool}}, Run: func(*experiments.Batch) error { return nil },
}

func use(t *testing.T, d *Drawer, given params) *Drawer {
	t.Helper()
	if err := d.Use(kindtest.Cell(t, kind, given)); err != nil {
		t.Fatal(err)
	}
	return d
}

// drawn is a copy of all that a seed gives.
type drawn struct {
	X, Y, Start, TestX, TestY []float64
	Taught                    bool
}

func keep(d *Drawer, set *Set, seed int64) drawn {
	all := drawn{X: slices.Clone(set.X), Y: slices.Clone(set.Y), Start: append([]float64(nil), set.Start...), Taught: set.Taught}
	for piece := range d.Test(seed) {
		all.TestX, all.TestY = append(all.TestX, piece.X...), append(all.TestY, piece.Y...)
	}
	return all
}

func TestASeedMeansOneSetHoweverItIsDrawn(t *testing.T) {
	var reused Drawer
	for _, given := range []params{
		{}, {"points": 131, "inputs": "binary", "dims": 3}, {"points": 77, "dims": 9, "inputs": "centered"},
		{"points": 9, "inputs": "gaussian", "labels": "teacher", "label_noise": 0.3, "test_points": 1100},
		{"points": 7, "dims": 3, "labels": "teacher-points", "bias": false, "test_points": 5},
		{"points": 53, "dims": 11, "labels": "teacher-points", "inputs": "binary", "test_points": 200},
		{"points": 301, "labels": "teacher", "label_noise": 0.1},
		{"rng": "numpy"}, {"gate": "xor"}, {"gate": "and", "arity": 4, "label_noise": 0.2},
		{"gate": "or", "arity": 5, "points": 11, "test_points": 17},
	} {
		want := map[int64]drawn{}
		for level := range isa.Each() {
			use(t, &reused, given)
			for _, first := range []int64{7, 0} {
				for lane := range Lanes {
					seed, alone := first+int64(lane), use(t, new(Drawer), given)
					if _, ok := want[seed]; !ok {
						want[seed] = keep(alone, alone.Set(seed), seed)
					}
					inBlock := keep(&reused, reused.Block(first).Lane(lane, new(Set)), seed)
					if !reflect.DeepEqual(inBlock, want[seed]) || !reflect.DeepEqual(keep(&reused, reused.Set(seed), seed), want[seed]) {
						t.Fatalf("%v, seed %d differs on %s", given, seed, level)
					}
				}
			}
		}
	}
}

func TestNumPyDrawsMatchToTheLastBit(t *testing.T) {
	text, err := os.ReadFile("../../testdata/reference/numpy_pla.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var want struct {
			Seed, Points int64
			X            [][]float64
			Y            []float64
			Start        []float64 `json:"initial_weights"`
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		set := use(t, new(Drawer), params{"rng": "numpy", "points": want.Points}).Set(want.Seed)
		if !slices.Equal(set.X, slices.Concat(want.X...)) || !slices.Equal(set.Y, want.Y) || !slices.Equal(set.Start, want.Start) {
			t.Errorf("seed %d with %d points: got %+v", want.Seed, want.Points, set)
		}
	}
}

func TestInputsHaveTheirMoments(t *testing.T) {
	for inputs, want := range map[string][2]float64{"uniform": {0.5, 1. / 12}, "centered": {0, 1. / 3}, "gaussian": {0, 1}, "binary": {0, 1}} {
		for _, points := range []int{70, 700} { // in lanes, and not
			d := use(t, new(Drawer), params{"inputs": inputs, "points": points, "dims": 3})
			var x, first, y []float64
			for seed := range int64(70000 / points) {
				set := d.Set(seed)
				x, y = append(x, set.X...), append(y, set.Y...)
				for i := range points {
					first = append(first, set.X[3*i])
				}
				if max(slices.Max(set.X), -slices.Min(set.X)) > set.Reach {
					t.Fatalf("%s inputs exceed their reach", inputs)
				}
			}
			mean, variance := stat.MeanVariance(x, nil)
			if math.Abs(mean-want[0]) > 0.01*math.Sqrt(want[1]) || math.Abs(variance/want[1]-1) > 0.015 {
				t.Errorf("%d %s points: mean %v and variance %v, want %v", points, inputs, mean, variance, want)
			}
			for name, r := range map[string]float64{"mean label": stat.Mean(y, nil), "label with input": stat.Correlation(first, y, nil),
				"label with the next": stat.Correlation(y[1:], y[:len(y)-1], nil), "input with the next": stat.Correlation(x[1:], x[:len(x)-1], nil)} {
				if math.Abs(r) > 0.015 {
					t.Errorf("%d %s points, %s: %v", points, inputs, name, r)
				}
			}
		}
	}
}

// In one dimension a teacher's plane is a point: the centre, or a fresh input.
// Two uniform points then lie on different sides with chance 1/2 or 1/3.
func TestTeachersCutWhereTheyShould(t *testing.T) {
	for _, test := range []struct {
		given params
		want  float64
	}{
		{params{"labels": "teacher"}, 0.5}, {params{"labels": "teacher", "bias": false}, 0},
		{params{"labels": "teacher-points"}, 1. / 3}, {params{"labels": "teacher-points", "inputs": "gaussian"}, 1. / 3},
		{params{"labels": "teacher-points", "inputs": "centered", "bias": false}, 0.5},
	} {
		test.given["dims"], test.given["points"], test.given["test_points"] = 1, 1, 1
		d, differ, positive := use(t, new(Drawer), test.given), 0.0, 0.0
		const seeds = 20000
		for seed := range int64(seeds) {
			all := keep(d, d.Set(seed), seed)
			differ, positive = differ+(1-all.Y[0]*all.TestY[0])/2/seeds, positive+(1+all.Y[0])/2/seeds
		}
		if math.Abs(differ-test.want) > 0.015 || math.Abs(positive-0.5) > 0.015 {
			t.Errorf("%v: %v differ and %v are positive", test.given, differ, positive)
		}
	}
}

func TestNoiseFlipsItsShareOfTheSameLabels(t *testing.T) {
	for _, given := range []params{{"labels": "teacher", "points": 100}, {"labels": "teacher", "points": 1001}, {"gate": "xor", "arity": 7}} {
		clean := use(t, new(Drawer), given)
		given["label_noise"] = 0.2
		noisy, flipped, total := use(t, new(Drawer), given), 0.0, 0.0
		for seed := int64(0); total < 40000; seed++ {
			for i, label := range clean.Set(seed).Y {
				flipped, total = flipped+(1-label*noisy.Set(seed).Y[i])/2, total+1
			}
		}
		if math.Abs(flipped/total-0.2) > 0.008 || noisy.Set(0).Taught || noisy.Set(0).Shared {
			t.Errorf("%v: %v are flipped", given, flipped/total)
		}
	}
}

func TestSubsetsAreUniformAndApartFromTheirTestRows(t *testing.T) {
	d := use(t, new(Drawer), params{"gate": "xor", "arity": 3, "points": 3, "test_points": 4})
	untested := use(t, new(Drawer), params{"gate": "xor", "arity": 3, "points": 3})
	var counts [8]float64
	for seed := range int64(8000) {
		if !slices.Equal(d.Set(seed).X, untested.Set(seed).X) {
			t.Fatalf("seed %d: holding rows out changes the training set", seed)
		}
		all, seen := keep(d, d.Set(seed), seed), map[int]bool{}
		for i, x := range slices.Collect(slices.Chunk(slices.Concat(all.X, all.TestX), 3)) {
			pattern := int(x[0] + 2*x[1] + 4*x[2])
			if seen[pattern] = true; i < 3 {
				counts[pattern]++
			}
			if label := slices.Concat(all.Y, all.TestY)[i]; label != sign(int(x[0]+x[1]+x[2])%2 == 1) {
				t.Fatalf("seed %d: %v has the label %v", seed, x, label)
			}
		}
		if len(seen) != 7 {
			t.Fatalf("seed %d uses a row twice", seed)
		}
	}
	if slices.Min(counts[:]) < 2830 || slices.Max(counts[:]) > 3170 {
		t.Errorf("rows were drawn %v times, want about 3000 each", counts)
	}
}
