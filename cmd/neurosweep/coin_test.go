package main

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// coinVersion, if set, is the version that the coin kind claims.
const coinVersion = "NEUROSWEEP_TEST_COIN_VERSION"

// coinKind tosses a coin, and can be told to be slow, large or faulty.
func coinKind() *experiments.Kind {
	version, _ := strconv.Atoi(os.Getenv(coinVersion))
	return &experiments.Kind{
		Name: "coin", Version: max(version, 1), Title: "A coin for testing sweeps",
		Params: []experiments.Param{
			{Name: "points", Type: experiments.Int, Default: 1},
			{Name: "bias", Type: experiments.Float, Default: 0.5},
			{Name: "wait", Type: experiments.Float, Unit: experiments.Millisecond, Default: 0},
			{Name: "deaf", Type: experiments.Bool, Default: false},
			{Name: "megabytes", Type: experiments.Int, Default: 0},
			{Name: "fault", Type: experiments.Text, Default: "none", Choices: []string{"none", "panic", "error", "overflow"}},
			{Name: "data", Type: experiments.File},
		},
		Results: []experiments.Result{
			{Name: "heads", Type: experiments.Bool},
			{Name: "draw", Type: experiments.Float},
		},
		Tables: []experiments.Table{{Name: "tosses", Counted: "coins", Columns: []experiments.Result{
			{Name: "coin", Type: experiments.Int}, {Name: "height", Type: experiments.Float},
		}}},
		Cost: func(c *experiments.Cell) experiments.Cost {
			return experiments.Cost{Nanos: 200 + 1e6*c.Float("wait"), Bytes: int64(c.Int("megabytes")) * 1e6}
		},
		Run: experiments.EachRun(toss),
	}
}

func toss(r experiments.Run) error {
	stream := rng.NewKey("coin").With(int64(r.Int("points"))).With(r.Seed).Stream()
	draw := stream.Float64()
	r.SetBool("heads", draw < r.Float("bias"))
	if r.Has("data") {
		draw += r.File("data").Columns[0].Numbers[0]
	}
	r.SetFloat("draw", draw)
	for coin := range min(r.Span.Recording("tosses"), 4) {
		r.Write("tosses", experiments.Ints([]int64{coin}), experiments.Floats([]float64{stream.Float64()}))
	}
	wait(r)
	if r.Seed%33 != 32 {
		return nil
	}
	switch r.Text("fault") {
	case "panic":
		panic("the coin fell off the table")
	case "error":
		return errors.New("the coin stood on its edge")
	case "overflow":
		r.SetFloat("draw", math.Inf(1))
	}
	return nil
}

// wait passes time without using the CPU.
func wait(r experiments.Run) {
	whole := time.Duration(r.Float("wait") * 1e6)
	if r.Bool("deaf") {
		time.Sleep(whole)
		return
	}
	for began := time.Now(); time.Since(began) < whole && r.Context().Err() == nil; {
		time.Sleep(min(whole-time.Since(began), 10*time.Millisecond))
		r.Progress(min(float64(time.Since(began))/float64(whole), 1))
	}
}

// coinProgram is [program] with the coin kind added.
func coinProgram(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	command := program(t, dir, args...)
	command.Env = append(command.Env, actAs+"="+withTestKinds)
	return command
}

func withCoin(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return start(t, coinProgram(t, dir, args...))()
}

// runCoins is `run` with no report.
func runCoins(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return withCoin(t, dir, append([]string{"run", "--no-report"}, args...)...)
}
