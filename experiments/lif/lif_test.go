package lif

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

type params = kindtest.Params

func with(base, changes params) params {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

// outcome is one run with all that it recorded, each table sorted by neuron and time.
type outcome struct {
	*kindtest.Outcome
	cell   *experiments.Cell
	tables map[string][][]float64
}

var everything = []int64{experiments.All, experiments.All, experiments.All}

func record(tb testing.TB, p params, counts ...int64) outcome {
	tb.Helper()
	if counts == nil {
		counts = everything
	}
	cell := kindtest.Cell(tb, Kind, p)
	o := kindtest.RunSpans(tb, 1, experiments.Span{Cell: cell, Count: 1, Record: counts})
	return outcome{o, cell, sortedRows(o.Recorded(cell, 0))}
}

func sortedRows(r experiments.Recorded) map[string][][]float64 {
	tables := map[string][][]float64{}
	for name, columns := range r.Tables {
		rows := make([][]float64, columns[0].Len())
		for i := range rows {
			for _, c := range columns {
				if c.Type == experiments.Int {
					rows[i] = append(rows[i], float64(c.Ints[i]))
				} else {
					rows[i] = append(rows[i], c.Floats[i])
				}
			}
		}
		slices.SortFunc(rows, func(a, b []float64) int { return slices.CompareFunc(a, b, cmp.Compare) })
		tables[name] = rows
	}
	return tables
}

func (o outcome) column(table string, i int) (values []float64) {
	for _, row := range o.tables[table] {
		values = append(values, row[i])
	}
	return values
}

func (o outcome) spikes() []float64   { return o.column("spikes", 1) }
func (o outcome) voltages() []float64 { return o.column("voltage", 2) }

func near(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b)
}

func allNear(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return near(x, y, tolerance) })
}

// Brian2 stamps a spike one step earlier, and holds v for one step less.
func TestMatchesBrian2(t *testing.T) {
	type run struct {
		Method     string
		Dt         float64   `json:"dt_ms"`
		Refractory float64   `json:"refractory_ms"`
		Times      []float64 `json:"spike_times_ms"`
		V          []float64 `json:"v_mV"`
	}
	var file struct {
		Cases []run
		Trace run
		Held  run `json:"trace_refractory_2ms"`
	}
	text, err := os.ReadFile("../../testdata/reference/brian2_single.json")
	if err := errors.Join(err, json.Unmarshal(text, &file)); err != nil || len(file.Cases) != 36 {
		t.Fatal(err, len(file.Cases))
	}
	ours := func(r run) params {
		held := max(math.Floor(r.Refractory/r.Dt+0.001)-1, 0)
		return params{"method": r.Method, "dt": r.Dt, "duration": 100, "refractory": experiments.GridTime(int64(held), r.Dt)}
	}
	for _, c := range file.Cases {
		got := record(t, ours(c)).spikes()
		for i := range got {
			got[i] -= c.Dt
		}
		if !allNear(got, c.Times, 1e-9) {
			t.Errorf("%+v: got %v", c, got)
		}
		if _, err := Kind.CellOf(with(ours(c), params{"refractory": c.Refractory})); (err != nil) != (c.Refractory == 2.05) {
			t.Errorf("%+v: error %v", c, err)
		}
	}
	for _, trace := range []run{file.Trace, file.Held} {
		if got := record(t, ours(trace)).voltages(); len(trace.V) < 200 || !allNear(got[:len(trace.V)], trace.V, 1e-11) {
			t.Errorf("refractory %v: got %v, want %v", trace.Refractory, got, trace.V)
		}
	}
}

func TestEveryIntervalIs190Steps(t *testing.T) {
	o := record(t, params{"method": "exact", "refractory": 1}, experiments.All, 0, 0)
	for i, time := range o.spikes() {
		if time != float64(18+19*i) {
			t.Fatalf("spike %d at %v", i, time)
		}
	}
	if o.Mean("spikes") != 526 || o.Mean("cv_isi") != 0 || o.Mean("isi_ms") != 19 || o.Mean("first_spike_ms") != 18 {
		t.Errorf("got %v", o.Columns)
	}
}

func TestThreeTenthsOfAMillisecondAreThreeSteps(t *testing.T) {
	for _, method := range []string{"exact", "event"} {
		got := record(t, params{"method": method, "duration": 0.3, "dt": 0.1}).column("voltage", 1)
		if !slices.Equal(got, []float64{0, 0.1, 0.2, 0.3}) {
			t.Errorf("%s: got %v", method, got)
		}
	}
}

func TestDefaultNeuronFiresEveryTenLnSix(t *testing.T) {
	o, period := record(t, params{}, experiments.All, 0, 0), 10*math.Log(6)
	for i, time := range o.spikes() {
		if !near(time, float64(i+1)*period, 1e-10) {
			t.Fatalf("spike %d at %v", i, time)
		}
	}
	if o.cell.Text("method") != "event" || o.cell.Float("warmup") != 1000 || o.Mean("spikes") != 558 || o.Mean("cv_isi") != 0 ||
		o.Mean("rate_hz") != 503./9 || len(o.Values("rate_se_hz")) != 0 || !near(theoryRate(o.cell), 1000/period, 1e-12) {
		t.Errorf("got %v for %v", o.Columns, o.cell.Values)
	}
}

func TestUnstableStepsFail(t *testing.T) {
	for _, c := range []struct {
		method   string
		dt       float64
		unstable bool
	}{
		{"euler", 25, true}, {"euler", 20, true}, {"euler", 10, false}, {"rk2", 20, true}, {"rk2", 12.5, false},
		{"rk4", 40, true}, {"rk4", 25, false}, {"backward-euler", 1000, false}, {"exact", 1000, false},
	} {
		o := kindtest.Run(t, Kind, params{"method": c.method, "dt": c.dt}, 2)
		if strings.Contains(o.Failures[1], "unstable") != c.unstable || (len(o.Values("rate_hz")) == 0) != c.unstable {
			t.Errorf("%+v: failures %v, rates %v", c, o.Failures, o.Values("rate_hz"))
		}
	}
}

// Rounding must not lift v over a threshold that it only approaches.
func TestRheobaseNeverFires(t *testing.T) {
	for _, method := range Methods {
		for _, p := range []params{{"current": 15}, {"v_rest": -65, "v_reset": -70, "threshold": -50.1, "current": 14.9}, {"current": 0, "threshold": 0, "v_reset": -1}} {
			if o := kindtest.Run(t, Kind, with(p, params{"method": method}), 1); o.Mean("spikes") != 0 || len(o.Values("first_spike_ms")) != 0 {
				t.Errorf("%s, %v: %v spikes", method, p, o.Mean("spikes"))
			}
		}
	}
}

// The time constants that can meet here are tau, dt, refractory and the sine's 1/ω.
func TestNoJumpWhereTimeConstantsMeet(t *testing.T) {
	for _, method := range Methods[2:] {
		var before []float64
		for _, tau := range []float64{1 - 1e-9, 1, 1 + 1e-9} {
			v := record(t, params{"method": method, "tau": tau, "dt": 1, "refractory": 1, "duration": 50,
				"current": 5, "ac_amplitude": 3, "ac_frequency": 500 / math.Pi}).voltages()
			if slices.ContainsFunc(v, math.IsNaN) || before != nil && !allNear(v, before, 1e-7) {
				t.Errorf("%s, tau %v: %v after %v", method, tau, v, before)
			}
			before = v
		}
	}
}

func TestSineConvergesAtEachMethodsOrder(t *testing.T) {
	const amplitude, omega = 8, 2 * math.Pi * 0.04
	worst := func(method string, dt float64) (worst float64) {
		for _, row := range record(t, params{"method": method, "dt": dt, "duration": 2000, "current": 5, "ac_amplitude": amplitude, "ac_frequency": 40}).tables["voltage"] {
			time, q := row[1], 10*omega
			want := -5*math.Expm1(-time/10) + amplitude*(math.Sin(omega*time)-q*math.Cos(omega*time)+q*math.Exp(-time/10))/(1+q*q)
			worst = max(worst, math.Abs(row[2]-want))
		}
		return worst
	}
	if got := worst("exact", 0.1); !(got < 1e-10) {
		t.Errorf("exact is off by %v", got)
	}
	for method, order := range map[string]float64{"euler": 1, "backward-euler": 1, "rk2": 2, "rk4": 4} {
		if got := math.Log2(worst(method, 0.4) / worst(method, 0.2)); !near(got, order, 0.05) {
			t.Errorf("%s has order %v", method, got)
		}
	}
}

func TestPulse(t *testing.T) {
	rise := 10 * math.Log(6)
	for method, tolerance := range map[string]float64{"event": 1e-12, "exact": 0.2} {
		o := record(t, params{"method": method, "duration": 100, "pulse_start": 20, "pulse_end": 70, "refractory": 2})
		v := o.voltages()
		if !allNear(o.spikes(), []float64{20 + rise, 22 + 2*rise}, tolerance) || v[200] != 0 && !near(v[200], 0, 1e-12) ||
			!near(v[300], -18*math.Expm1(-1), 1e-11) || !near(v[1000], v[700]*math.Exp(-3), 1e-11) || !math.IsNaN(theoryRate(o.cell)) {
			t.Errorf("%s: spikes %v, v %v", method, o.spikes(), []float64{v[200], v[300], v[700], v[1000]})
		}
	}
}

func TestTheoryAveragesOverTheSpread(t *testing.T) {
	for _, neurons := range []int{1, 2, 3, 17, 20001} {
		for _, noise := range []float64{0, 2} {
			cell := kindtest.Cell(t, Kind, params{"neurons": neurons, "current": 10, "current_spread": 5.5, "noise": noise})
			p, want := populationOf(cell), 0.0
			for i := range neurons {
				current := 10.0
				if neurons > 1 {
					current = 4.5 + 11*float64(i)/float64(neurons-1)
				}
				want += p.Rate(current, noise) / float64(neurons)
			}
			if got := theoryRate(cell); !near(got, want, 1e-6*want) {
				t.Errorf("%d neurons, noise %v: got %v, want %v", neurons, noise, got, want)
			}
		}
	}
}

func TestMistakesNameTheirParameter(t *testing.T) {
	for _, c := range []struct {
		given         params
		blamed, words string
	}{
		{params{"method": "exact", "refractory": 2.05}, "refractory", "2 ms and 2.1 ms"},
		{params{"noise": 1, "dt": 0.3}, "dt", "9999.9 ms and 10000.2 ms"},
		{params{"method": "rk4", "pulse_end": 1.25}, "pulse_end", "1.2 ms and 1.3 ms"},
		{params{"pulse_start": 5, "pulse_end": 2}, "pulse_end", "before pulse_start"},
		{params{"warmup": 10000}, "warmup", "shorter than duration"},
		{params{"threshold": -50}, "threshold", "lower v_reset"},
		{params{"method": "event", "noise": 1}, "method", "use exact"},
		{params{"ac_amplitude": 1}, "ac_amplitude", "ac_frequency"},
		{params{"method": "exact", "neurons": 1e12, "duration": 1e9}, "neurons", "limit"},
	} {
		_, err := Kind.CellOf(c.given)
		if blame, ok := errors.AsType[*experiments.ParamError](err); !ok || blame.Param != c.blamed || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%v: got %v", c.given, err)
		}
	}
}

func TestUncountableSpikesFail(t *testing.T) {
	o := record(t, params{"v_reset": 15 - 1e-13, "current": 1e6})
	if !strings.Contains(o.Failures[0], "refractory") {
		t.Errorf("got %v", o.Columns)
	}
}
