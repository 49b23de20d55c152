package lif

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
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

func TestRateIsSiegertsWhereOneStepIsTooCoarse(t *testing.T) {
	for _, p := range []params{
		{"current": 200, "noise": 0.2, "duration": 1000},                               // locks to the grid
		{"current": 60, "noise": 2, "dt": 1, "duration": 1000},                         // three steps an interval
		{"current": 20, "noise": 10, "v_reset": 14, "duration": 1000, "neurons": 9600}, // one step's noise spans the reset
		{"current": 20, "noise": 2, "v_reset": 14.9, "refractory": 2, "duration": 1000},
		{"current": 10, "noise": 20, "dt": 10, "neurons": 1920},
	} {
		p = with(params{"neurons": 96}, p)
		expectRate(t, p, theoryRate(kindtest.Cell(t, Kind, p)), 0.004)
	}
}

// There is no theory here, so the reference is a step at which nothing is split.
func TestRateUnderASineOrAShortPulseDoesNotDependOnTheStep(t *testing.T) {
	for _, p := range []params{
		{"current": 10, "ac_amplitude": 45, "ac_frequency": 10, "duration": 200, "warmup": 100, "neurons": 9600},
		{"current": 130, "pulse_start": 1, "pulse_end": 2.2, "duration": 3, "warmup": 0, "neurons": 1e6},
	} {
		p = with(p, params{"noise": 5, "refractory": 2})
		if testing.Short() || isa.Current() == isa.Portable {
			t.Skip("takes billions of steps")
		}
		fine := kindtest.Run(t, Kind, with(p, params{"dt": 0.004}), 1)
		expectRate(t, p, fine.Mean("rate_hz"), 0.004)
	}
}

func TestSubstepsKeepTheVoltageOnTheGridAndTheHoldWhole(t *testing.T) {
	o := record(t, params{"current": 30, "noise": 10, "v_reset": 14, "refractory": 2, "duration": 100, "dt": 0.2})
	if got := o.Mean("substeps"); got != 8 {
		t.Fatalf("%v substeps", got)
	}
	times, spikes := o.column("voltage", 1), o.spikes()
	if len(times) != 501 || times[179] != 35.8 || float64(len(spikes)) != o.Mean("spikes") || len(spikes) < 10 {
		t.Fatalf("%d samples and %d spikes", len(times), len(spikes))
	}
	for k, v := range o.voltages() {
		held := slices.ContainsFunc(spikes, func(spike float64) bool { return spike <= times[k] && times[k] <= spike+2+1e-9 })
		if held != (v == 14) {
			t.Errorf("v is %v at %v ms", v, times[k])
		}
	}
}

func TestStepFarTooCoarseIsRefused(t *testing.T) {
	_, err := Kind.CellOf(params{"noise": 10, "v_reset": 14.999})
	if err == nil || !strings.Contains(err.Error(), "lower dt or v_reset") {
		t.Errorf("got %v", err)
	}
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
