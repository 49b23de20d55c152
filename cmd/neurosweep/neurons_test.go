package main

import (
	"path/filepath"
	"regexp"
	"testing"
)

func TestUnstableStepFailsOnlyItsRuns(t *testing.T) {
	dir := sweepDir(t, `
experiments:
  steps: {kind: lif, params: {method: euler, dt: [0.1 ms, 25 ms]}}
`)
	neurosweep(t, dir, "run", "--no-report").expect(t, 4, "euler is unstable", "55.8")
}

func TestTimeOffTheGridNamesItsNeighbours(t *testing.T) {
	dir := sweepDir(t, `
experiments:
  held:
    kind: lif
    params: {method: exact, refractory: 2.05 ms}
`)
	neurosweep(t, dir, "run").expect(t, 2, "experiments.yaml:5:", "2 ms and 2.1 ms")
}

func TestIntegratorsEndWithOrdersAndAdvice(t *testing.T) {
	dir := sweepDir(t, `
experiments:
  orders:
    kind: integrators
    params: {method: [euler, rk4], dt: [0.1 ms, 0.2 ms, 0.4 ms, 25 ms], spike_timing: interpolated}
`)
	got := neurosweep(t, dir, "run", "--no-report").expect(t, 0, "Cheapest fixed step to meet an error")
	for _, row := range []string{`euler +interpolated +1\.0\d .* 0\.4 ms +25 ms`, `rk4 +interpolated +4\.0\d .* 25 ms +-`} {
		if !regexp.MustCompile(row).MatchString(got.stdout) {
			t.Errorf("no row like %q in\n%s", row, got.stdout)
		}
	}
}

func TestRecordedNeuronsAreDrawn(t *testing.T) {
	dir := sweepDir(t, `
experiments:
  few:
    kind: lif
    params: {neurons: 5, current_spread: 4 mV, noise: 2 mV, duration: 100 ms}
    record: {spikes: true, neurons: true, voltage: 2}
`)
	neurosweep(t, dir, "run").expect(t, 0)
	for figure, words := range map[string]string{"voltage": "threshold", "raster": "neuron", "rates": "theory"} {
		if !regexp.MustCompile(words).MatchString(readText(t, filepath.Join(dir, "out", "figures", "few-"+figure+".svg"))) {
			t.Errorf("the figure %s lacks %q", figure, words)
		}
	}
}
