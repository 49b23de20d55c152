package integrators

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/experiments/lif"
)

type params = kindtest.Params

func with(base, changes params) params {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

func record(t *testing.T, kind *experiments.Kind, p params) (*kindtest.Outcome, map[string][]experiments.Column) {
	t.Helper()
	cell := kindtest.Cell(t, kind, p)
	o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1,
		Record: kindtest.Recording(kind, map[string]int64{"spikes": experiments.All, "voltage": experiments.All})})
	if len(o.Failures) > 0 {
		t.Fatalf("%v: %v", p, o.Failures)
	}
	return o, o.Recorded(cell, 0).Tables
}

func allNear(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

func TestHodgkinHuxleyMatchesSciPy(t *testing.T) {
	var file struct {
		Runs []struct {
			Params params
			V      []float64 `json:"v_mv"`
			Spikes []float64 `json:"spikes_ms"`
		}
	}
	text, err := os.ReadFile("testdata/hh_scipy.json")
	if err := errors.Join(err, json.Unmarshal(text, &file)); err != nil || len(file.Runs) != 3 {
		t.Fatal(err)
	}
	for _, want := range file.Runs {
		o, tables := record(t, Kind, with(want.Params, params{"model": "hh", "method": "rk4", "dt": 0.004, "spike_timing": "interpolated"}))
		for column, tolerance := range map[int]float64{1: 1e-5, 2: 1e-8} { // the method, and the reference
			var v []float64
			for ms := range want.V {
				v = append(v, tables["voltage"][column].Floats[250*ms])
			}
			if spikes := tables["spikes"][column-1].Floats; !allNear(v, want.V, tolerance) || !allNear(spikes, want.Spikes, tolerance/10) {
				t.Errorf("%v, column %d: spikes %v, want %v; v %v, want %v", want.Params, column, spikes, want.Spikes, v, want.V)
			}
		}
		if doubt := o.Mean("reference_error_mv"); !(doubt > 0 && doubt < 1e-7) {
			t.Errorf("%v: the reference is in doubt by %v", want.Params, doubt)
		}
	}
}

func TestEulersErrorsAreThoseOfItsClosedForm(t *testing.T) {
	o, tables := record(t, Kind, params{"method": "euler"})
	period := 10 * math.Log(6)
	for result, want := range map[string]float64{
		voltageError: 18 * (math.Exp(-1) - math.Pow(0.99, 100)), spikeError: 5 * (period - 17.9), "rate_error": period/17.9 - 1,
		"stable": 1, "evaluations": 1000, "steps": 1000, "spikes": 5,
	} {
		if got := o.Mean(result); !(math.Abs(got-want) < 1e-10) {
			t.Errorf("%s is %v, want %v", result, got, want)
		}
	}
	if got := tables["spikes"][1].Floats; !allNear(got, []float64{period, 2 * period, 3 * period, 4 * period, 5 * period}, 1e-11) || !(o.Mean("ns_per_step") > 0) {
		t.Errorf("reference %v, time %v", got, o.Mean("ns_per_step"))
	}
}

func TestMethodsAreThoseOfTheKindLIF(t *testing.T) {
	for _, method := range lif.Methods[1:] {
		p := params{"method": method, "duration": 100, "dt": 0.5, "current": 25, "refractory": 2, "v_rest": -3, "v_reset": 4, "pulse_start": 3, "pulse_end": 80}
		if method != "event" {
			p["ac_amplitude"], p["ac_frequency"] = 10, 45
		}
		_, ours := record(t, Kind, p)
		_, theirs := record(t, lif.Kind, p)
		if !allNear(ours["voltage"][1].Floats, theirs["voltage"][2].Floats, 1e-10) || len(theirs["spikes"][1].Floats) < 4 {
			t.Errorf("%s: %v, and %v in lif", method, ours["voltage"][1].Floats, theirs["voltage"][2].Floats)
		}
	}
}

// sweep summarises one run of each method at each step, and returns the findings' rows by their first cells.
func sweep(t *testing.T, base params, methods []string, steps ...float64) map[string][]string {
	if testing.Short() {
		t.Skip("solves hundreds of cells")
	}
	var all []experiments.Summary
	for _, method := range methods {
		for _, dt := range steps {
			o := kindtest.Run(t, Kind, with(base, params{"method": method, "dt": dt, "neurons": 1}), 1)
			s := experiments.Summary{Cell: o.Spans[0].Cell, Runs: 1, Failed: int64(len(o.Failures))}
			for _, result := range Kind.Results {
				s.Stats = append(s.Stats, experiments.Stat{Mean: o.Mean(result.Name), Min: o.Mean(result.Name), Events: int64(o.Mean("stable"))})
			}
			all = append(all, s)
		}
	}
	rows := map[string][]string{}
	for _, f := range Kind.Findings(all) {
		for _, row := range f.Rows {
			rows[row[0]+" "+row[1]] = row[2:]
		}
	}
	return rows
}

func logSteps(from, to float64, count int) (steps []float64) {
	for i := range count {
		steps = append(steps, from*math.Pow(to/from, float64(i)/float64(count-1)))
	}
	return steps
}

func TestFittedOrders(t *testing.T) {
	orders := map[string]float64{"euler": 1, "backward-euler": 1, "exponential-euler": 1, "rk2": 2, "rk4": 4}
	for _, c := range []struct {
		base  params
		steps []float64
	}{
		{params{"spike_timing": "interpolated", "refractory": 1.234}, logSteps(0.002, 2, 10)},
		{params{"spike_timing": "interpolated", "ac_amplitude": 5, "ac_frequency": 30}, logSteps(0.01, 0.5, 8)},
		{params{"spike_timing": "grid"}, logSteps(0.002, 1, 25)},
		{params{"spike_timing": "interpolated", "model": "hh", "duration": 20}, logSteps(0.001, 0.02, 6)},
	} {
		rows := sweep(t, c.base, slices.Collect(maps.Keys(orders)), c.steps...)
		for method, order := range orders {
			row, want := rows[method+" "+c.base["spike_timing"].(string)], []float64{order, order}
			if c.base["spike_timing"] == "grid" {
				want[1] = 1
			}
			for i := range want {
				if method == "exponential-euler" && c.base["model"] == nil && c.base["ac_amplitude"] == nil && (i == 0 || c.base["spike_timing"] != "grid") {
					if row[i] != "at rounding" {
						t.Errorf("%v: %s is exact, not %v", c.base, method, row)
					}
				} else if got, err := strconv.ParseFloat(row[i], 64); err != nil || math.Abs(got-want[i]) > 0.15 {
					t.Errorf("%v: %s has orders %v, want %v", c.base, method, row[:2], want)
				}
			}
		}
	}
}

func TestWhereMethodsTurnUnstable(t *testing.T) {
	methods := []string{"euler", "rk2", "rk4", "backward-euler", "exponential-euler"}
	leaky := sweep(t, params{}, methods, 10, 19.9, 20.1, 27.8, 27.9, 100)
	squid := sweep(t, params{"model": "hh", "duration": 30}, methods, 0.02, 0.05, 0.2, 1)
	for i, want := range [][2]string{{"20.1 ms", "0.2 ms"}, {"20.1 ms", "0.2 ms"}, {"27.9 ms", "0.2 ms"}, {none, none}, {none, none}} {
		if a, b := leaky[methods[i]+" grid"], squid[methods[i]+" grid"]; a[3] != want[0] || b[3] != want[1] {
			t.Errorf("%s: %v for lif and %v for hh, want %v", methods[i], a, b, want)
		}
	}
	if o := kindtest.Run(t, Kind, params{"method": "euler", "dt": 25}, 1); o.Mean("stable") != 0 || len(o.Values("rate_error")) > 0 {
		t.Errorf("got %v", o.Columns)
	}
}

// At its worst a method errs by about 6.6·h^p/(p+1)! mV, with h = dt/tau.
func TestCheapestMethodAndStep(t *testing.T) {
	rows := sweep(t, params{}, []string{"euler", "rk2"}, 0.01, 0.1, 1, 2)
	for bound, want := range map[string][]string{"1 mV": {"euler", "2 ms"}, "0.1 mV": {"rk2", "2 ms"}, "0.001 mV": {"rk2", "0.1 ms"}} {
		if got := rows["voltage "+bound]; got == nil || !slices.Equal(got[:2], want) {
			t.Errorf("%s: got %v, want %v", bound, got, want)
		}
	}
}

func TestTighterToleranceCostsMoreAndErrsLess(t *testing.T) {
	for _, model := range []string{"lif", "hh"} {
		miss, evaluations := math.Inf(1), 0.0
		for _, tolerance := range []float64{1e-4, 1e-7, 1e-10} {
			o := kindtest.Run(t, Kind, params{"model": model, "method": "rk45", "tolerance": tolerance, "duration": 40}, 1)
			if !(o.Mean(spikeError) < min(miss/30, 1e3*tolerance) && o.Mean("evaluations") > evaluations) {
				t.Errorf("%s at %v: error %v after %v, %v evaluations after %v", model, tolerance, o.Mean(spikeError), miss, o.Mean("evaluations"), evaluations)
			}
			miss, evaluations = o.Mean(spikeError), o.Mean("evaluations")
		}
	}
}

func TestRheobaseNeverFires(t *testing.T) {
	for _, method := range Kind.Params[1].Choices[:8] {
		if o := kindtest.Run(t, Kind, params{"method": method, "current": 15, "dt": 1, "duration": 10000}, 1); o.Mean("spikes") != 0 || len(o.Values("rate_error")) > 0 {
			t.Errorf("%s: %v", method, o.Columns)
		}
	}
}

func TestWhatCannotBeSolvedSaysWhy(t *testing.T) {
	if _, err := Kind.CellOf(params{"model": "hh", "method": "exact"}); err == nil || !strings.Contains(err.Error(), "closed form") {
		t.Errorf("got %v", err)
	}
	if o := kindtest.Run(t, Kind, params{"model": "hh", "current": -1000}, 1); !strings.Contains(o.Failures[0], "stiff") {
		t.Errorf("got %v", o.Failures)
	}
}

func TestSameBitsEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 1, params{"method": "rk4", "ac_amplitude": 3, "ac_frequency": 70}, params{"model": "hh", "duration": 5})
}

func TestEndlessRunsStop(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	for _, model := range []string{"lif", "hh"} {
		var b experiments.Batch
		b.Reset(ctx, nil, []experiments.Span{{Cell: kindtest.Cell(t, Kind, params{"model": model, "duration": 1e8}), Count: 1}})
		if err := Kind.Run(&b); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", model, err)
		}
	}
}
