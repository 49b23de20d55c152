package gradient

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/experiments/internal/rerun"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

type params = kindtest.Params

// XᵀX of OR has the eigenvalues 1 and (7 ± √33)/2, and its best fit is -½ + x1 + x2.
func TestDeltaRuleOnOR(t *testing.T) {
	limit := 2 / (7 + math.Sqrt(33))
	for _, momentum := range []float64{0, 0.5} {
		p := params{"gate": "or", "activation": "linear", "momentum": momentum, "learning_rate": 0.99 * limit * (1 + momentum), "max_epochs": 5000}
		cell := kindtest.Cell(t, Kind, p)
		table, err := rerun.Table(cell, 0, "weights")
		if err != nil || !slices.EqualFunc(table[2].Floats, []float64{-0.5, 1, 1}, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("momentum %v: got %v, %v", momentum, table, err)
		}
		if o := kindtest.Run(t, Kind, p, 20); o.Mean("solved") != 1 || o.Mean("out_of_budget") != 0 || math.Abs(o.Mean("loss")-1) > 1e-11 {
			t.Errorf("momentum %v, below the limit: solved %v with a loss of %v", momentum, o.Mean("solved"), o.Mean("loss"))
		}
		p["learning_rate"] = 1.01 * limit * (1 + momentum)
		if o := kindtest.Run(t, Kind, p, 20); o.Mean("diverged") != 1 || o.Mean("solved") != 0 || len(o.Values("loss")) > 0 || len(o.Failures) > 0 {
			t.Errorf("momentum %v, above the limit: %v diverged", momentum, o.Mean("diverged"))
		}
	}
}

func TestLinearUnitsReachLeastSquaresAndDivergePastTheLimit(t *testing.T) {
	for _, size := range [][2]int{{10, 2}, {200, 7}, {20, 300}} {
		p := params{"points": size[0], "dims": size[1], "inputs": "gaussian", "activation": "linear", "max_epochs": 3000}
		var drawer dataset.Drawer
		if err := drawer.Use(kindtest.Cell(t, Kind, p)); err != nil {
			t.Fatal(err)
		}
		want, limit := leastSquares(drawer.Set(0))
		if got := kindtest.Run(t, Kind, p, 1).Mean("loss"); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("%v: the loss is %v, and by SVD %v", size, got, want)
		}
		for factor, diverged := range map[float64]float64{0.98: 0, 1.02: 1} {
			p["learning_rate"] = factor * limit
			if got := kindtest.Run(t, Kind, p, 1).Mean("diverged"); got != diverged {
				t.Errorf("%v at %v of the limit: diverged is %v", size, factor, got)
			}
		}
	}
}

func TestLossOnRandomLabelsMatchesTheory(t *testing.T) {
	p := params{"points": 30, "dims": 4, "inputs": "gaussian", "activation": "linear"}
	got, want := kindtest.Run(t, Kind, p, 2000).Mean("loss"), lossTheory(kindtest.Cell(t, Kind, p))
	if want != 25 || math.Abs(got-want) > 0.25 { // four standard errors
		t.Errorf("got %v, theory %v", got, want)
	}
}

func TestNoTheoryWhereRunsCannotReachIt(t *testing.T) {
	for _, p := range []params{{"learning_rate": 0.07}, {"max_epochs": 1}, {"learning_rate": 1e-6}, {"momentum": 0.9999}} {
		p["points"], p["activation"] = 10, "linear"
		if theory := lossTheory(kindtest.Cell(t, Kind, p)); !math.IsNaN(theory) {
			t.Errorf("%v: got %v", p, theory)
		}
	}
}

// These are np.random.seed(137)'s first weights for two points, which so small a rate leaves alone.
func TestNumPyGivesALoneUnitItsFirstWeights(t *testing.T) {
	cell := kindtest.Cell(t, Kind, params{"rng": "numpy", "points": 2, "learning_rate": 1e-100, "max_epochs": 1})
	table, err := rerun.Table(cell, 137, "weights")
	if err != nil || !slices.Equal(table[2].Floats, []float64{0.00502703021924863, 0.008918031692214494, 0.0008895363978920834}) {
		t.Errorf("got %v, %v", table, err)
	}
}

func TestXORNeedsNonlinearHiddenUnits(t *testing.T) {
	for _, activation := range activations {
		for _, batch := range []int{1, 4} {
			p := params{"gate": "xor", "activation": activation, "batch": batch, "stop": "solved"}
			if solved := kindtest.Run(t, Kind, p, 100).Mean("solved"); solved != 0 {
				t.Errorf("%v: solved %v", p, solved)
			}
			p["hidden"] = 8
			solved := kindtest.Run(t, Kind, p, 100).Mean("solved")
			if activation == "linear" && solved != 0 || activation != "linear" && solved < 0.85 {
				t.Errorf("%v: solved %v", p, solved)
			}
		}
	}
	if solved := kindtest.Run(t, Kind, params{"gate": "xor", "hidden": 2}, 200).Mean("solved"); solved < 0.5 || solved == 1 {
		t.Errorf("two hidden units solved %v, where most but not all escape the local minima", solved)
	}
}

// A unit that fits N random points of a teacher's errs on about dims/2N of new ones.
func TestTestErrorFallsWithPoints(t *testing.T) {
	var errors []float64
	for _, points := range []int{10, 40, 160} {
		p := params{"points": points, "dims": 5, "inputs": "gaussian", "labels": "teacher", "test_points": 300, "max_epochs": 300}
		errors = append(errors, kindtest.Run(t, Kind, p, 100).Mean("test_error"))
	}
	if !(errors[0] < 0.3 && errors[1] < errors[0]/2 && errors[2] < errors[1]/2 && errors[2] > 0.005) {
		t.Errorf("got %v", errors)
	}
}

// line is a file of points at 1, 2, 3 … times a size, with the upper half positive.
func line(size float64) *experiments.DataFile {
	x, y := []float64{size, 2 * size, 3 * size, 4 * size, 5 * size, 6 * size}, []float64{0, 0, 0, 1, 1, 1}
	return &experiments.DataFile{Path: "line.csv", Digest: fmt.Sprint(size), Columns: []experiments.DataColumn{{Numbers: x}, {Numbers: y}}}
}

func TestDefaultRateIsStable(t *testing.T) {
	sets := []params{{"data": line(1e6)}, {"data": line(1e-6), "bias": false}, {"points": 500, "dims": 30}, {"points": 3, "dims": 1, "inputs": "gaussian"}}
	for _, p := range sets {
		for _, p["activation"] = range []string{"linear", "relu"} {
			for _, p["hidden"] = range []int{0, 20} {
				for _, p["batch"] = range []int{1, 1000} {
					p["max_epochs"] = 20
					if diverged := kindtest.Run(t, Kind, p, 10).Mean("diverged"); diverged > 0 {
						t.Errorf("%v: %v diverged", p, diverged)
					}
				}
			}
		}
	}
}

func TestDefaultRateBearsTheLargestPoints(t *testing.T) {
	outlier := line(1)
	outlier.Digest, outlier.Columns[0].Numbers = "outlier", append(slices.Repeat([]float64{1}, 99), 100)
	outlier.Columns[1].Numbers = slices.Repeat([]float64{0, 1}, 50)
	for _, p := range []params{{"inputs": "gaussian", "dims": 1}, {"inputs": "uniform", "dims": 1}, {"data": outlier}, {"data": outlier, "batch": 1}} {
		p["points"], p["bias"], p["activation"], p["max_epochs"] = 4, false, "linear", 200
		if diverged := kindtest.Run(t, Kind, p, 2000).Mean("diverged"); diverged > 0 {
			t.Errorf("%v: %v diverged", p, diverged)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, p := range map[string]params{
		"below 1":      {"momentum": 1},
		"10^8 weights": {"hidden": 1e6, "dims": 1000},
		"rescale":      {"data": line(1e200)},
	} {
		var mistake *experiments.ParamError
		if _, err := Kind.CellOf(p); !errors.As(err, &mistake) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", p, err)
		}
	}
}

func TestTablesAgreeWithTheRow(t *testing.T) {
	cell := kindtest.Cell(t, Kind, params{"gate": "xor", "hidden": 3, "stop": "settled", "max_epochs": curvePiece + 5})
	o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 2, Record: []int64{experiments.All, experiments.All}})
	run := o.Recorded(cell, 1)
	curve, weights := run.Tables["curve"], run.Tables["weights"]
	if last := curve[0].Len() - 1; last != curvePiece+4 || curve[0].Ints[last] != curvePiece+5 || curve[1].Floats[last] != o.Values("loss")[1] {
		t.Errorf("the curve ends in row %d, at epoch %d", last, curve[0].Ints[last])
	}
	if !slices.Equal(weights[0].Ints, []int64{1, 1, 1, 2, 2, 2, 3, 3, 3, 0, 0, 0, 0}) || !slices.Equal(weights[1].Ints, []int64{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 3}) {
		t.Errorf("got %v", weights)
	}
	config, loss := configOf(cell), 0.0
	for _, point := range [][3]float64{{0, 0, -1}, {1, 0, 1}, {0, 1, 1}, {1, 1, -1}} {
		loss += math.Pow(point[2]-math.Tanh(outputSum(&config, weights[2].Floats, point[0], point[1])), 2)
	}
	if got := o.Values("loss")[1]; math.Abs(got-loss) > 1e-9*loss {
		t.Errorf("the row has a loss of %v, and the weights %v", got, loss)
	}
	if len(Kind.Pictures(run)) != 1 {
		t.Error("no learning curve is drawn")
	}
}

func TestExplain(t *testing.T) {
	detail, err := Kind.Explain(kindtest.Cell(t, Kind, params{"gate": "or", "activation": "linear"}), 0)
	if err != nil || !slices.Equal(detail.Findings[len(detail.Findings)-1].Rows[0], []string{"1", "0.15693"}) {
		t.Errorf("got %v, %v", detail.Findings, err)
	}
	detail, err = Kind.Explain(kindtest.Cell(t, Kind, params{"gate": "xor", "hidden": 4}), 0)
	if series := detail.Figures[0].Series; err != nil || len(series[len(series)-1].X) < 100 {
		t.Errorf("no boundary is drawn: %v", err)
	}
}

type stopper struct {
	rerun.Host
	stop context.CancelFunc
}

func (s *stopper) Progress(float64) { s.stop() }

func TestALongEpochStops(t *testing.T) {
	cell := kindtest.Cell(t, Kind, params{"points": 1e5, "hidden": 1e4})
	ctx, stop := context.WithCancel(t.Context())
	var batch experiments.Batch
	batch.Reset(ctx, &stopper{stop: stop}, []experiments.Span{{Cell: cell, Count: 1}})
	if err := Kind.Run(&batch); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSameEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 45,
		params{"gate": "xor", "hidden": 3, "momentum": 0.9, "max_epochs": 40},
		params{"points": 9, "activation": "linear", "learning_rate": 0.1, "max_epochs": 60},
		params{"points": 7, "hidden": 2, "activation": "relu", "batch": 3, "learning_rate": 0.5, "max_epochs": 10},
		params{"points": 37, "dims": 3, "labels": "teacher", "activation": "sigmoid", "test_points": 300, "max_epochs": 5},
		params{"points": 3, "dims": 9, "hidden": 33, "bias": false, "batch": 2, "max_epochs": 3},
		params{"data": line(1), "points": 4, "test_points": 2, "max_epochs": 10},
	)
}
