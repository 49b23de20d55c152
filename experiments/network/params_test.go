package network

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

func TestMistakesNameTheParameterAndTheFix(t *testing.T) {
	for _, c := range []struct {
		params      kindtest.Params
		param, says string
	}{
		{kindtest.Params{"neurons": 50, "indegree": 51}, "indegree", "raise neurons"},
		{kindtest.Params{"model": "coba", "weight": 1}, "weight", "set conductance"},
		{kindtest.Params{"conductance": 1}, "conductance", "set weight"},
		{kindtest.Params{"delay": 0.25}, "delay", "0.2 ms and 0.3 ms"},
		{kindtest.Params{"model": "brunel", "dt": 0.2}, "dt", "delay of 1.5 ms"},
		{kindtest.Params{"delay": 1e6}, "delay", "10^6 steps"},
		{kindtest.Params{"model": "coba", "method": exact}, "method", "no exact step"},
		{kindtest.Params{"method": euler, "dt": 50, "refractory": 0}, "dt", "unstable"},
		{kindtest.Params{"model": "coba", "tau_exc": 0.04}, "tau_exc", "backward-euler"},
		{kindtest.Params{"eta": 1}, "eta", "lower v_rest"},
		{kindtest.Params{"model": "coba", "eta": 1, "e_exc": -55}, "e_exc", "raise e_exc"},
		{kindtest.Params{"model": "brunel", "weight": 0}, "weight", "set eta to 0"},
		{kindtest.Params{"v_reset": -40}, "v_reset", "below threshold"},
		{kindtest.Params{"g": -1}, "g", "at least 0"},
	} {
		_, err := Kind.CellOf(c.params)
		if blamed, ok := errors.AsType[*experiments.ParamError](err); !ok || blamed.Param != c.param || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v: got %v, want an error at %s that says %q", c.params, err, c.param, c.says)
		}
	}
}

func TestCellsThatMeanTheSameAreOne(t *testing.T) {
	for _, pair := range [][2]kindtest.Params{
		{{"model": "brunel"}, {"model": "brunel", "g": 5, "tau_exc": 3, "e_inh": -70, "method": exact}},
		{{"synapse": delta}, {"synapse": delta, "delay": 0.1}},
		{{"neurons": 17}, {"neurons": 17, "indegree": 17}},
		{{"model": "coba"}, {"model": "coba", "weight": 3, "conductance": 0.4}},
	} {
		cell := kindtest.Cell(t, Kind, pair[0])
		if cell.ID != kindtest.Cell(t, Kind, pair[1]).ID {
			t.Errorf("%v and %v are different cells", pair[0], pair[1])
		}
		given := kindtest.Params{}
		for i, p := range Kind.Params {
			given[p.Name] = cell.Values[i]
		}
		if kindtest.Cell(t, Kind, given).ID != cell.ID {
			t.Errorf("%v changes when resolved again", pair[0])
		}
	}
}

func TestMeanFieldRate(t *testing.T) {
	// From SciPy's quad and brentq on Siegert's integral.
	for point, want := range map[[2]float64]float64{{3, 2}: 327.0084793, {6, 4}: 55.84126238, {5, 2}: 37.94969709, {4.5, 0.9}: 6.516702268} {
		got := meanFieldRate(kindtest.Cell(t, Kind, kindtest.Params{"model": "brunel", "g": point[0], "eta": point[1]}))
		if !(math.Abs(got/want-1) < 1e-7) {
			t.Errorf("g and eta of %v give %v Hz, want %v", point, got, want)
		}
	}
	for _, params := range []kindtest.Params{{"model": "cuba"}, {"model": "coba"}, {"model": "brunel", "g": 0, "refractory": 0}} {
		if got := meanFieldRate(kindtest.Cell(t, Kind, params)); !math.IsNaN(got) {
			t.Errorf("%v has no mean-field rate, but got %v", params, got)
		}
	}
	if got := meanFieldRate(kindtest.Cell(t, Kind, kindtest.Params{"model": "brunel", "eta": 0})); got != 0 {
		t.Errorf("without drive the rate is %v", got)
	}
}
