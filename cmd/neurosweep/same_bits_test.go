package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// noisySweep runs the vector kernels in batches that mix cells and leave lanes unfilled.
const noisySweep = `
experiments:
  learning:
    kind: pla
    seeds: 301
    params: {points: [3, 7, 12]}
  capacity:
    kind: separability
    seeds: 1e5
    until: {halfwidth: 0.05}
    params: {points: [5, 9, 14], dims: [2, 5]}
  rates:
    kind: lif
    seeds: 1e4
    until: {halfwidth: 1}
    params: {duration: 0.2 s, noise: 4 mV, current: [12 mV, 18 mV]}
    record: {spikes: true, seeds: 3}
  population:
    kind: lif
    params: {neurons: 5003, duration: 20 ms, noise: 4 mV}
    record: {spikes: true}
`

func TestRowsDoNotDependOnInstructionSetOrWorkers(t *testing.T) {
	t.Parallel()
	dir := sweepDir(t, noisySweep)
	var want []string
	for _, c := range []struct{ isa, workers string }{{"portable", "1"}, {"avx2", "2"}, {"avx512", "3"}, {"avx2", "7"}, {"avx512", "16"}} {
		command := program(t, dir, "run", "--no-report", "--workers", c.workers, "--out", c.workers)
		command.Env = append(command.Env, "NEUROSWEEP_ISA="+c.isa)
		start(t, command)().expect(t, 0)
		got := storedResults(t, filepath.Join(dir, c.workers))
		if want == nil {
			want = got
		}
		expectSameRows(t, c.isa+" on "+c.workers+" workers", got, want)
	}
}

// The builds must also agree on the split, or runs would be missing or doubled.
func TestShardsOnAnotherArchitectureGiveTheSameRows(t *testing.T) {
	skipUnlessSlowTests(t)
	emulator, err := exec.LookPath("qemu-aarch64")
	if err != nil || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs qemu-aarch64 on linux/amd64")
	}
	dir := sweepDir(t, noisySweep)
	neurosweep(t, dir, "run", "--no-report").expect(t, 0)
	binary := filepath.Join(t.TempDir(), "neurosweep")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", binary)
	build.Env = append(os.Environ(), "GOARCH=arm64")
	start(t, build)().expect(t, 0)

	emulated := exec.CommandContext(t.Context(), emulator, binary, "run", "--no-report", "--out", "mixed", "--shard", "0/2")
	emulated.Dir = dir
	start(t, emulated)().expect(t, 0)
	neurosweep(t, dir, "run", "--no-report", "--out", "mixed", "--shard", "1/2").expect(t, 0)
	expectSameRows(t, "amd64 with arm64", storedResults(t, filepath.Join(dir, "mixed")), storedResults(t, filepath.Join(dir, "out")))
	neurosweep(t, dir, "verify", "mixed").expect(t, 0)
}
