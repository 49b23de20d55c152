package network

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

type estimate struct {
	Mean float64
	SD   float64 `json:"sd_over_seeds"`
}

// brian2 is Brian2's statistics of one network.
type brian2 struct {
	Window [2]float64 `json:"window_s"`
	Rate   estimate   `json:"rate_hz"`
	CV     estimate   `json:"mean_isi_cv"`
	Seeds  []struct {
		Peak float64 `json:"population_peak_hz"`
	}
}

func slowTests() bool { return os.Getenv("NEUROSWEEP_SLOW_TESTS") == "1" }

func TestStatisticsAgreeWithBrian2(t *testing.T) {
	if testing.Short() || isa.Current() == isa.Portable && !slowTests() {
		t.Skip("runs the benchmarks at full size; without vector kernels, only with NEUROSWEEP_SLOW_TESTS=1")
	}
	text, err := os.ReadFile("../../testdata/reference/network_reference.json")
	if err != nil {
		t.Fatal(err)
	}
	var reference struct {
		Cuba, Coba brian2
		Brunel     struct {
			Points []struct {
				G, Eta    float64
				Bernoulli brian2
				Fixed     brian2 `json:"fixed_indegree"`
			}
		}
	}
	if err := json.Unmarshal(text, &reference); err != nil || len(reference.Brunel.Points) != 4 {
		t.Fatal("cannot read the reference:", err)
	}
	// Brian2 holds v one step less.
	checkAgainst(t, reference.Cuba, 8, kindtest.Params{"model": "cuba", "refractory": 4.9})
	checkAgainst(t, reference.Coba, 4, kindtest.Params{"model": "coba", "refractory": 4.9})
	// It also lets a delta input decay for a step before testing the threshold. In
	// our terms the input is that much later and weaker, and so is the reset.
	decay := math.Exp(-0.1 / 20)
	for i, p := range reference.Brunel.Points {
		for connectivity, want := range map[string]brian2{"bernoulli": p.Bernoulli, "fixed": p.Fixed} {
			if !slowTests() && (connectivity == "fixed") != (i%2 == 0) { // the quick run takes the two in turn
				continue
			}
			checkAgainst(t, want, 3, kindtest.Params{"model": "brunel", "g": p.G, "connectivity": connectivity,
				"delay": 1.6, "weight": 0.1 * decay, "eta": p.Eta * decay, "v_reset": 10 * decay})
		}
	}
}

// checkAgainst allows the means to differ by 3.5 standard errors. The spread
// over Brian2's three to five seeds is itself rough, so ours counts if it is larger.
func checkAgainst(t *testing.T, want brian2, seeds int, params kindtest.Params) {
	t.Run(fmt.Sprint(params), func(t *testing.T) {
		if slowTests() {
			seeds *= 4
		}
		maps.Copy(params, kindtest.Params{"warmup": 1000 * want.Window[0], "duration": 1000 * want.Window[1]})
		o := kindtest.Run(t, Kind, params, seeds)
		for name, theirs := range map[string]estimate{"rate_hz": want.Rate, "cv_isi": want.CV} {
			mean, sd := stat.MeanStdDev(o.Values(name), nil)
			t.Logf("%s: %.5g ± %.2g, Brian2 %.5g ± %.2g", name, mean, sd, theirs.Mean, theirs.SD)
			if !(math.Abs(mean-theirs.Mean) <= 3.5*max(sd, theirs.SD)*math.Sqrt(1/float64(seeds)+1/float64(len(want.Seeds)))) {
				t.Errorf("%s is too far from Brian2's", name)
			}
		}
		if fast := want.Seeds[0].Peak; fast > 150 && !(math.Abs(o.Mean("peak_hz")/fast-1) < 0.06) {
			t.Errorf("the peak is at %v Hz, and Brian2's at %v Hz", o.Values("peak_hz"), fast)
		}
	})
}
