package runner

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// testKind has the parameter size and the result x.
func testKind(cost func(*experiments.Cell) experiments.Cost, run func(*experiments.Batch) error) *experiments.Kind {
	return &experiments.Kind{
		Name: "test", Version: 1, Cost: cost, Run: run,
		Params:  []experiments.Param{{Name: "size", Type: experiments.Int, Default: 1}},
		Results: []experiments.Result{{Name: "x", Type: experiments.Float}},
	}
}

func costing(cost experiments.Cost) func(*experiments.Cell) experiments.Cost {
	return func(*experiments.Cell) experiments.Cost { return cost }
}

func sweepOf(t testing.TB, kind *experiments.Kind, seeds int64, sizes any, until *spec.Until) *spec.Sweep {
	t.Helper()
	e, err := spec.Definition{
		Name: "a", Kind: kind, Seeds: spec.Seeds{Count: seeds}, Params: spec.Params{"size": sizes}, Until: until,
	}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return &spec.Sweep{Experiments: []*spec.Experiment{e}}
}

func mustRun(t testing.TB, sweep *spec.Sweep, o Options) Results {
	t.Helper()
	if o.Out == "" {
		o.Out = t.TempDir()
	}
	outcome, err := Run(t.Context(), sweep, o)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Experiments[0]
}

// gauge keeps the highest of a level that goroutines raise and lower.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) hold(n int, d time.Duration) {
	g.add(n)
	time.Sleep(d)
	g.add(-n)
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}

func TestASingleRunBorrowsEveryOtherCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	got := 0
	kind := testKind(nil, func(b *experiments.Batch) error {
		got = b.Borrow(100)
		b.Return(got)
		return nil
	})
	if mustRun(t, sweepOf(t, kind, 1, 1, nil), Options{Workers: 4}); got != 3 {
		t.Errorf("borrowed %d of 4 cores, want 3", got)
	}
}

func TestBorrowingNeverExceedsTheWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var cores gauge
	kind := testKind(costing(experiments.Cost{Nanos: 1e7}), func(b *experiments.Batch) error {
		return b.ForEach(10, func(int, int) error { cores.hold(1, time.Millisecond); return nil })
	})
	if mustRun(t, sweepOf(t, kind, 7, 1, nil), Options{Workers: 3}); cores.peak != 3 {
		t.Errorf("%d cores were at work at once, want 3", cores.peak)
	}
}

func TestLargeRunsTakeTurnsInMemory(t *testing.T) {
	var megabytes gauge
	kind := testKind(
		func(c *experiments.Cell) experiments.Cost {
			return experiments.Cost{Nanos: 1e7, Bytes: int64(c.Int("size")) * 1e6}
		},
		experiments.EachRun(func(r experiments.Run) error { megabytes.hold(r.Int("size"), 10*time.Millisecond); return nil }))
	results := mustRun(t, sweepOf(t, kind, 4, []int{10, 200, 450}, nil), Options{Workers: 8, Memory: 600e6})
	if megabytes.peak > 550 || results.Totals().Runs != 12 {
		t.Errorf("%d MB were in use at once, of 600, and %d of 12 runs ended", megabytes.peak, results.Totals().Runs)
	}
}

func TestABatchThatOverrunsIsSharedOut(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a batch to overrun")
	}
	t.Parallel()
	// The kind claims that all runs are cheap, but a large batch with seed 5000 never ends.
	kind := testKind(costing(experiments.Cost{Nanos: 10}), func(b *experiments.Batch) error {
		for _, s := range b.Spans {
			if s.Seed <= 5000 && 5000 < s.Seed+int64(s.Count) && b.Rows > 600 {
				<-b.Context.Done()
				return b.Context.Err()
			}
		}
		return nil
	})
	if totals := mustRun(t, sweepOf(t, kind, 20000, 1, nil), Options{Workers: 1}).Totals(); totals.Runs != 20000 || totals.Failed != 0 {
		t.Errorf("got %+v", totals)
	}
}

func TestAKindThatHidesItsStopStoresNothing(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	kind := testKind(nil, func(*experiments.Batch) error { stop(); return nil })
	outcome, err := Run(ctx, sweepOf(t, kind, 1, 1, nil), Options{Out: t.TempDir()})
	if !errors.Is(err, ErrStopped) || outcome.Experiments[0].Totals().Runs != 0 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestAPanicIsTracedToItsRunWithinFullLanes(t *testing.T) {
	kind := testKind(costing(experiments.Cost{Nanos: 10, Lanes: 16}), func(b *experiments.Batch) error {
		for i, s := range b.Spans {
			for n := range s.Count {
				if (s.Seed+int64(n))%1000 == 999 {
					panic("lane")
				}
				b.Floats(&b.Spans[i], "x")[n] = 1
			}
		}
		return nil
	})
	results := mustRun(t, sweepOf(t, kind, 30000, []int{1, 2}, nil), Options{Workers: 3})
	for _, s := range results.Summaries {
		if s.Runs != 30000 || s.Failed != 30 || s.Stat("x").N != 29970 {
			t.Errorf("got %+v", s)
		}
	}
	r, err := Replay(t.Context(), results.Folder, results.Summaries[0].Cell, 1999, ReplayOptions{})
	if err != nil || r.Failure != "panic: lane" || r.Stack == "" || !r.Stored || len(r.Differences) > 0 {
		t.Errorf("replay gave %+v, %v", r, err)
	}
}

func TestVerifyAndReplayNoticeAnotherResult(t *testing.T) {
	var offset atomic.Int64
	kind := testKind(nil, experiments.EachRun(func(r experiments.Run) error {
		r.SetFloat("x", float64(r.Seed+offset.Load()))
		return nil
	}))
	out := t.TempDir()
	results := mustRun(t, sweepOf(t, kind, 500, []int{1, 2}, nil), Options{Out: out})
	for _, changed := range []bool{false, true} {
		v, err := Verify(t.Context(), out, "a", []*experiments.Kind{kind}, 10)
		if err != nil || v.Runs != 1000 || v.Recomputed < 5 || (len(v.Mismatches) > 0) != changed {
			t.Errorf("changed %v: verify gave %+v, %v", changed, v, err)
		}
		r, err := Replay(t.Context(), results.Folder, results.Summaries[1].Cell, 321, ReplayOptions{})
		if err != nil || !r.Stored || (len(r.Differences) > 0) != changed {
			t.Errorf("changed %v: replay gave %+v, %v", changed, r, err)
		}
		offset.Add(1)
	}
}

func TestVerifyRecomputesBlocksOfTotals(t *testing.T) {
	var odd atomic.Int64
	kind := testKind(nil, experiments.EachRun(func(r experiments.Run) error {
		if r.Seed == 77 {
			r.SetFloat("x", float64(odd.Load()))
		}
		return nil
	}))
	out, sweep := t.TempDir(), sweepOf(t, kind, 40000, 1, nil)
	sweep.Experiments[0].SummaryOnly = true
	mustRun(t, sweep, Options{Out: out})
	for wantMismatches := range 2 {
		v, err := Verify(t.Context(), out, "a", []*experiments.Kind{kind}, UsualSample)
		if err != nil || v.Recomputed != 40000 || len(v.Mismatches) != wantMismatches {
			t.Errorf("verify gave %+v, %v; want %d mismatches", v, err, wantMismatches)
		}
		odd.Add(1)
	}
}
