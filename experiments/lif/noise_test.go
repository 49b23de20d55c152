package lif

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

// expectRate checks that the rate is within a share of the wanted one, and
// that sampling error could not hide more than that again.
func expectRate(t *testing.T, p params, want, share float64) {
	t.Helper()
	if testing.Short() || isa.Current() == isa.Portable && os.Getenv("NEUROSWEEP_SLOW_TESTS") == "" {
		t.Skip("takes billions of steps; without vector instructions, set NEUROSWEEP_SLOW_TESTS=1")
	}
	o := kindtest.RunSpans(t, 2, experiments.Span{Cell: kindtest.Cell(t, Kind, p), Count: 1})
	rate, uncertainty := o.Mean("rate_hz"), o.Mean("rate_se_hz")
	t.Logf("%v: %+.3f%% ± %.3f%%", p, 100*(rate/want-1), 100*uncertainty/want)
	if !near(rate, want, share*want) || !(uncertainty < share*want/2.5) {
		t.Errorf("%v: %v ± %v Hz, want %v", p, rate, uncertainty, want)
	}
}

func TestDefaultsGiveSiegertsRate(t *testing.T) {
	text, err := os.ReadFile("../../testdata/reference/siegert.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var p map[string]float64
		if err := json.Unmarshal(line, &p); err != nil {
			t.Fatal(err)
		}
		rate, spikes, share := p["rate_hz"], 6e5, 0.005
		if os.Getenv("NEUROSWEEP_SLOW_TESTS") != "" {
			spikes, share = 5e6, 0.0015
		}
		if rate > 1 {
			expectRate(t, params{"current": p["current_mv"], "noise": p["noise_mv"], "refractory": 2, "neurons": int(spikes / rate / 9)}, rate, share)
		}
	}
}

func TestRateDoesNotDependOnTheStep(t *testing.T) {
	for dt, biased := range map[float64]float64{0.5: 18.5, 0.1: 20.2, 0.01: 21.2} {
		p := params{"current": 12, "noise": 4, "refractory": 2, "dt": dt, "neurons": 960}
		expectRate(t, p, 21.65, 0.005)
		expectRate(t, with(p, params{"crossing": "grid"}), biased, 0.007)
	}
}

func TestGridCrossingsWithEulerHaveBrian2sBias(t *testing.T) {
	p := params{"current": 10, "noise": 5, "refractory": 1.9, "method": "euler", "crossing": "grid", "neurons": 3000}
	expectRate(t, p, 16.7602*(1-0.076), 0.005)
}

func TestCorrectionFollowsAPulse(t *testing.T) {
	p := params{"current": 30, "noise": 2, "refractory": 2, "dt": 0.5, "pulse_start": 100, "neurons": 500}
	expectRate(t, p, 112.376, 0.002)
}

func TestFreeVoltageHasTheStatedDeviation(t *testing.T) {
	v := record(t, params{"current": 7, "noise": 4, "threshold": 1000, "dt": 20, "duration": 1e6}).voltages()
	if mean, sd := stat.MeanStdDev(v, nil); !near(mean, 7, 0.05) || !near(sd, 4/math.Sqrt2, 0.03) {
		t.Errorf("mean %v, deviation %v", mean, sd)
	}
}

// If neurons or seeds shared noise, the spread over seeds would not be the standard error.
func TestStandardErrorIsTheSpreadOverSeeds(t *testing.T) {
	o := kindtest.Run(t, Kind, params{"current": 12, "noise": 4, "neurons": 50, "duration": 200, "dt": 0.5}, 1000)
	if sd := stat.StdDev(o.Values("rate_hz"), nil); !near(sd/o.Mean("rate_se_hz"), 1, 0.07) {
		t.Errorf("deviation %v, standard error %v", sd, o.Mean("rate_se_hz"))
	}
}
