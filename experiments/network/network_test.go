package network

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

func with(base, changes kindtest.Params) kindtest.Params {
	params := maps.Clone(base)
	maps.Copy(params, changes)
	return params
}

// quick leaves out the large networks from a short test.
func quick(cells ...kindtest.Params) []kindtest.Params {
	return slices.DeleteFunc(cells, func(p kindtest.Params) bool { return testing.Short() && p["neurons"].(int) > 2000 })
}

func TestSameBitsEverywhere(t *testing.T) {
	kindtest.SameEverywhere(t, Kind, 2, quick(
		kindtest.Params{"model": "cuba", "neurons": 8200, "indegree": 370, "duration": 12},
		kindtest.Params{"model": "coba", "neurons": 133, "duration": 110},
		kindtest.Params{"model": "coba", "neurons": 17, "method": backwardEuler, "eta": 1, "duration": 110},
		kindtest.Params{"model": "brunel", "neurons": 2100, "duration": 20},
	)...)
}

// These change if any CPU or compiler rounds differently, or if the model
// changes; the latter needs a new Version.
func TestResultsArePinned(t *testing.T) {
	for model, want := range map[string]string{
		"cuba":   "148060 0.1886647556647176 0.11599638805093733 24.4140625",
		"coba":   "368187 0.595857271256784 0.3578588580913131 43.9453125",
		"brunel": "2.043463e+06 0.11137518299227366 0.22694783635609864 87.890625",
	} {
		o := kindtest.Run(t, Kind, kindtest.Params{"model": model, "neurons": 2000, "indegree": 80, "duration": 150}, 1)
		if got := fmt.Sprint(o.Mean("synaptic_events"), o.Mean("cv_isi"), o.Mean("synchrony"), o.Mean("peak_hz")); got != want {
			t.Errorf("%s gives %q, want %q", model, got, want)
		}
	}
}

func TestCoresAndRecordingChangeNothing(t *testing.T) {
	cells := []kindtest.Params{
		{"model": "brunel", "neurons": 6200, "indegree": 300, "eta": 6, "duration": 10},
		{"model": "cuba", "neurons": 80_000, "duration": 5},
	}
	if testing.Short() {
		cells = cells[:1]
	}
	for _, params := range cells {
		cell := kindtest.Cell(t, Kind, params)
		record := kindtest.Recording(Kind, map[string]int64{"spikes": experiments.All, "neurons": experiments.All, "voltage": 2100})
		plain := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1})
		var want experiments.Recorded
		for _, cores := range []int{1, 2, 7} {
			o := kindtest.RunSpans(t, cores, experiments.Span{Cell: cell, Count: 1, Record: record})
			got := o.Recorded(cell, 0)
			if delete(got.Tables, "neurons"); cores == 1 { // it holds NaN
				want = got
			}
			if !reflect.DeepEqual(got, want) || fmt.Sprint(o.Columns) != fmt.Sprint(plain.Columns) || o.Borrow(99) != cores-1 {
				t.Errorf("%v on %d cores gives other results, or keeps a core", params, cores)
			}
		}
	}
}

// On one thread helpers only get in the way, so they come and go during the run.
func TestHelpersThatComeAndGoChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	span := experiments.Span{Cell: kindtest.Cell(t, Kind, kindtest.Params{"neurons": 40_000, "duration": 150}), Count: 1}
	if testing.Short() {
		span.Cell = kindtest.Cell(t, Kind, kindtest.Params{"neurons": 40_000, "duration": 3})
	}
	alone, helped := kindtest.RunSpans(t, 1, span), kindtest.RunSpans(t, 2, span)
	if fmt.Sprint(helped.Columns) != fmt.Sprint(alone.Columns) || helped.Borrow(9) != 1 {
		t.Errorf("got %v, and %v alone", helped.Columns, alone.Columns)
	}
}

func TestTablesAddUpToTheResults(t *testing.T) {
	record := kindtest.Recording(Kind, map[string]int64{"spikes": 5, "neurons": experiments.All, "voltage": 2})
	rapid.Check(t, func(rt *rapid.T) {
		params := kindtest.Params{"duration": 40, "warmup": 10, "current": 25,
			"model":      rapid.SampledFrom([]string{"cuba", "coba", "brunel"}).Draw(rt, "model"),
			"neurons":    rapid.IntRange(1, 150).Draw(rt, "neurons"),
			"delay":      rapid.SampledFrom([]float64{0, 0.1, 3.3, 500}).Draw(rt, "delay"),
			"refractory": rapid.SampledFrom([]float64{0, 0.1, 2, 500}).Draw(rt, "refractory"),

			"excitatory_fraction": rapid.SampledFrom([]float64{0, 0.5, 0.8, 1}).Draw(rt, "fraction"),
		}
		if params["model"] == "coba" {
			params["method"] = backwardEuler
		}
		cell := kindtest.Cell(t, Kind, params)
		o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1, Record: record})
		recorded := o.Recorded(cell, 0)
		neurons := recorded.Tables["neurons"]
		var spikes, early int64
		rate := 0.0
		for i, count := range neurons[1].Ints {
			if spikes, rate = spikes+count, rate+neurons[2].Floats[i]/float64(cell.Int("neurons")); i < 5 {
				early += count
			}
		}
		if float64(spikes) != o.Mean("spikes") || !(math.Abs(rate-o.Mean("rate_hz")) < 1e-9) || o.Mean("synchrony") > 1 {
			rt.Fatalf("the neurons have %d spikes at %v Hz; the run has %v", spikes, rate, o.Columns)
		}
		if early > 0 && int64(recorded.Tables["spikes"][0].Len()) != early || len(Kind.Pictures(recorded)) == 0 {
			rt.Fatalf("the first five neurons should have %d recorded spikes, and a picture", early)
		}
	})
}

func TestUncoupledNeuronsKeepTime(t *testing.T) {
	// 10·ln 6 = 17.92 ms to the threshold takes 180 steps, and 10 more are refractory.
	clocks := kindtest.Params{"model": "brunel", "neurons": 50, "indegree": 0, "eta": 0, "tau": 10, "current": 18,
		"threshold": 15, "v_reset": 0, "refractory": 1, "duration": 1899, "warmup": 189}
	o := kindtest.Run(t, Kind, clocks, 1)
	for name, want := range map[string]float64{"spikes": 5000, "rate_hz": 1000. / 19, "cv_isi": 0, "synchrony": 1, "synaptic_events": 0} {
		if got := o.Mean(name); !(math.Abs(got-want) < 1e-9) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	for refractory := 1.0; refractory < 9; refractory += 0.7 {
		o := kindtest.Run(t, Kind, with(clocks, kindtest.Params{"refractory": math.Round(10*refractory) / 10}), 1)
		if got, want := o.Mean("peak_hz"), 1000/(18+refractory); !(math.Abs(got-want) < 0.7) {
			t.Errorf("the peak is at %v Hz, and the volleys come at %v Hz", got, want)
		}
	}
}

func TestIndependentNeuronsAreAsynchronous(t *testing.T) {
	o := kindtest.Run(t, Kind, kindtest.Params{"model": "brunel", "neurons": 400, "indegree": 0, "eta": 1, "weight": 0.5, "duration": 5000}, 1)
	if got := o.Mean("synchrony"); math.Abs(got*20-1) > 0.15 {
		t.Errorf("χ is %v, want about 1/√400", got)
	}
}

func TestPoissonDriveHoldsTheMeanAtTheThreshold(t *testing.T) {
	for _, synapse := range []string{delta, current, conductance} {
		// Half the threshold rate, in small steps. A conductance also adds to the leak.
		cell := kindtest.Cell(t, Kind, kindtest.Params{"model": "coba", "synapse": synapse, "weight": 0.01, "conductance": 0.001,
			"neurons": 64, "indegree": 0, "current": 0, "eta": 0.5, "initial": "rest", "duration": 400})
		o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1, Record: kindtest.Recording(Kind, map[string]int64{"voltage": 64})})
		late, mean := o.Recorded(cell, 0).Tables["voltage"][2].Floats[64*2000:], 0.0
		for _, v := range late {
			mean += v / float64(len(late))
		}
		if want := map[string]float64{delta: -55, current: -55, conductance: -60 / 1.1}[synapse]; math.Abs(mean-want) > 0.08 {
			t.Errorf("%s: the mean potential is %v, want %v", synapse, mean, want)
		}
	}
}

func TestTimeConstantsMayMeet(t *testing.T) {
	var want []float64
	for _, tau := range []float64{20, 20 + 1e-13, 20 - 1e-9, 20 + 1e-7} {
		cell := kindtest.Cell(t, Kind, kindtest.Params{"neurons": 200, "tau_exc": tau, "tau_inh": tau, "duration": 100})
		o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: 1, Record: kindtest.Recording(Kind, map[string]int64{"voltage": 3})})
		got := o.Recorded(cell, 0).Tables["voltage"][2].Floats
		if want == nil {
			want = got
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("the voltages jump between synaptic time constants of 20 and %v", tau)
		}
	}
}

func TestSilenceLeavesNoDenormals(t *testing.T) {
	for _, params := range []kindtest.Params{
		{"synapse": delta, "tau": 0.3}, {"synapse": current, "tau": 0.001, "tau_exc": 0.02}, {"synapse": current, "tau": 1, "tau_exc": 0.5},
		{"synapse": conductance, "e_exc": 60, "tau": 1, "tau_exc": 0.2},
	} {
		// Every potential and synapse starts at 1, and decays.
		params = with(params, kindtest.Params{"model": "brunel", "neurons": 40, "eta": 0, "tau_inh": 0.4})
		e := builtEngine(t, kindtest.Cell(t, Kind, params))
		n := &e.tiles[0].neurons
		for i := range 40 {
			n.V[i], n.Exc[i], n.Inh[i] = 1, 1, 1
		}
		for e.steps = 1; e.steps < 9000; e.steps += 7 {
			if err := e.loop(); err != nil {
				t.Fatal(err)
			}
			for _, x := range slices.Concat(n.V, n.Exc, n.Inh, []float64{n.ExcPush, n.InhPush}) {
				if x != 0 && math.Abs(x) < 1e-150 {
					t.Fatalf("%v: a value has decayed to %v by step %d", params, x, e.steps)
				}
			}
		}
		if n.V[0] != 0 || n.Exc[0] != 0 {
			t.Errorf("%v: v is %v and exc %v after a long silence", params, n.V[0], n.Exc[0])
		}
	}
}

func TestASilentNetworkHasNoStatistics(t *testing.T) {
	o := kindtest.Run(t, Kind, kindtest.Params{"model": "coba", "neurons": 100, "current": 3, "warmup": 1000, "duration": 1500}, 1)
	if o.Mean("rate_hz") != 0 || len(o.Values("cv_isi"))+len(o.Values("synchrony"))+len(o.Values("peak_hz")) > 0 {
		t.Errorf("got %v", o.Columns)
	}
}

func allocated(t *testing.T, params kindtest.Params) (*kindtest.Outcome, int64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	o := kindtest.Run(t, Kind, params, 1)
	runtime.ReadMemStats(&after)
	return o, int64(after.TotalAlloc - before.TotalAlloc)
}

func TestMemoryStaysWithinTheEstimate(t *testing.T) {
	ceiling := kindtest.Params{"model": "brunel", "neurons": 2000, "indegree": 10, "g": 0, "refractory": 0, "current": 1e5, "delay": 5, "duration": 30}
	o, short := allocated(t, ceiling)
	if _, long := allocated(t, with(ceiling, kindtest.Params{"duration": 300})); o.Mean("rate_hz") != 10_000 || long > short+200_000 {
		t.Errorf("at %v Hz, a ten times longer run allocates %d bytes against %d", o.Mean("rate_hz"), long, short)
	}
	for _, params := range quick(ceiling, kindtest.Params{"neurons": 60_000, "duration": 2}, kindtest.Params{"model": "brunel", "neurons": 12500, "duration": 2}) {
		if o, bytes := allocated(t, params); bytes > Kind.Cost(o.Spans[0].Cell).Bytes {
			t.Errorf("%v allocated %d bytes in all; the estimate is %+v", params, bytes, Kind.Cost(o.Spans[0].Cell))
		}
	}
	huge := kindtest.Cell(t, Kind, kindtest.Params{"model": "brunel", "neurons": 1e6, "indegree": 1000})
	if bytes := Kind.Cost(huge).Bytes; bytes > 3e9 {
		t.Errorf("10^9 synapses take %d bytes", bytes)
	}
}

func TestUnstableEulerGivesNoRate(t *testing.T) {
	strong := kindtest.Params{"model": "coba", "neurons": 200, "g": 2000, "duration": 100}
	if o := kindtest.Run(t, Kind, strong, 1); !strings.Contains(o.Failures[0], "unstable") {
		t.Errorf("got %v and the failure %q", o.Values("rate_hz"), o.Failures[0])
	}
	if o := kindtest.Run(t, Kind, with(strong, kindtest.Params{"method": backwardEuler}), 1); len(o.Failures) > 0 || o.Mean("spikes") == 0 {
		t.Errorf("backward Euler gives %v spikes and the failure %q", o.Values("spikes"), o.Failures[0])
	}
}

// stoppingHost ends the context once a share of the run is done.
type stoppingHost struct {
	idleHost
	at, last float64
	stop     func()
}

func (h *stoppingHost) Progress(share float64) {
	if h.last = share; share >= h.at {
		h.stop()
	}
}

func TestLongRunsReportAndStop(t *testing.T) {
	large := kindtest.Params{"model": "brunel", "neurons": 50_000, "indegree": 400, "duration": 0.1}
	for at, params := range map[float64]kindtest.Params{0.01: large, 0.3: large, 1e-5: {"neurons": 100, "duration": 1e9}} {
		ctx, stop := context.WithCancel(t.Context())
		host := &stoppingHost{at: at, stop: stop}
		var batch experiments.Batch
		batch.Reset(ctx, host, []experiments.Span{{Cell: kindtest.Cell(t, Kind, params), Count: 1}})
		if err := Kind.Run(&batch); !errors.Is(err, context.Canceled) || host.last > at+0.05 || len(batch.Failures) > 0 {
			t.Errorf("stopped at a share of %v: got %v at %v", at, err, host.last)
		}
	}
}
