package neuron

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"pgregory.net/rapid"
)

var standard = Membrane{Tau: 10, Threshold: 15, Refractory: 2}

func TestRateMatchesSiegertReference(t *testing.T) {
	text, err := os.ReadFile("../../testdata/reference/siegert.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		var p map[string]float64
		if err := json.Unmarshal(line, &p); err != nil {
			t.Fatal(err)
		}
		m := Membrane{Tau: p["tau_ms"], Reset: p["reset_mv"], Threshold: p["threshold_mv"], Refractory: p["refractory_ms"]}
		if got := m.Rate(p["current_mv"], p["noise_mv"]); !(math.Abs(got/p["rate_hz"]-1) < 1e-11) {
			t.Errorf("%v: got %v", p, got)
		}
	}
}

// The wanted rates are from mpmath's quadrature of e^(u²)·erfc(-u) at 40 digits.
func TestRateAtExtremes(t *testing.T) {
	for _, c := range []struct{ current, noise, want float64 }{
		{15, 1e-06, 5.648021265890586},
		{15.001, 0.001, 10.36227545791059},
		{14.9, 0.01, 2.088226308170733e-41},
		{1000, 0.5, 464.8705768248244},
		{1000000.0, 5, 499.9625025310789},
		{0, 1000, 440.8902444118195},
		{-1000, 300, 0.007098089040626375},
		{-20, 5, 2.049003558768124e-19},
		{12, 4, 21.64954018566178},
		{0, 4, 0.0001588683965900233},
	} {
		if got := standard.Rate(c.current, c.noise); !(math.Abs(got/c.want-1) < 1e-11) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestRateWithoutNoise(t *testing.T) {
	want := 1000 / (2 + 10*math.Log(6))
	for _, noise := range []float64{0, 1e-300, 1e-30, 1e-7} {
		if got := standard.Rate(18, noise); !(math.Abs(got/want-1) < 1e-12) {
			t.Errorf("noise %v: got %v, want %v", noise, got, want)
		}
		if got := standard.Rate(14, noise); got != 0 {
			t.Errorf("noise %v below threshold: got %v", noise, got)
		}
	}
}

func TestRateRisesWithCurrentToSaturation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		current := rapid.Float64Range(-MaxVoltage, MaxVoltage).Draw(t, "current")
		noise := rapid.Float64Range(0, MaxVoltage).Draw(t, "noise")
		low, high := standard.Rate(current, noise), standard.Rate(current+1, noise)
		if !(0 <= low && low <= high*(1+1e-12) && high < 500) {
			t.Fatalf("rates %v and %v", low, high)
		}
	})
}

func TestGridTimesReadAsDecimals(t *testing.T) {
	if a, b := NewGrid(0.1).Time(179), NewGrid(0.025).Time(3); a != 17.9 || b != 0.075 {
		t.Errorf("got %v and %v", a, b)
	}
}

func BenchmarkRate(b *testing.B) {
	for b.Loop() {
		standard.Rate(12, 4)
	}
}
