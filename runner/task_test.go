package runner

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// queuedJob is a job with nothing stored, whose cell `size` declares so many nanoseconds.
func queuedJob(t testing.TB, seeds int64, sizes any, lanes int) *job {
	t.Helper()
	kind := testKind(func(c *experiments.Cell) experiments.Cost {
		return experiments.Cost{Nanos: float64(c.Int("size")), Lanes: lanes}
	}, func(*experiments.Batch) error { return nil })
	s, err := prepare(sweepOf(t, kind, seeds, sizes, nil), Options{Fresh: true})
	if err != nil {
		t.Fatal(err)
	}
	s.jobs[0].queueCells()
	return s.jobs[0]
}

// step hands out a task and finishes it, at the given true cost of a run.
func step(j *job, task *task, nanos func(size int) float64) bool {
	if !j.fill(task) {
		return false
	}
	taken := 0.0
	for _, span := range task.spans {
		taken += nanos(span.Cell.Int("size")) * float64(span.Count)
	}
	j.measure(task, taken)
	j.complete(task, 0)
	return true
}

func asDeclared(size int) float64 { return float64(size) }

func TestEveryRunIsHandedOutOnceInFullLanes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		count, lanes := rapid.Int64Range(1, 3000).Draw(r, "seeds"), rapid.IntRange(1, 70).Draw(r, "lanes")
		j := queuedJob(t, count, rapid.SliceOfN(rapid.IntRange(1, 1e7), 1, 8).Draw(r, "sizes"), lanes)
		given, total := map[int64]seeds.Set{}, int64(0)
		for task := new(task); step(j, task, asDeclared); {
			if task.rows < lanes && j.open > 0 {
				r.Fatalf("a batch of %d runs leaves %d lanes unfilled", task.rows, lanes)
			}
			spans := task.spans
			if task.rows > 1 {
				spans = nil
				for _, part := range task.split() {
					spans = append(spans, part.spans...)
				}
			}
			for _, s := range spans {
				given[s.Cell.ID] = given[s.Cell.ID].Add(seeds.Range{From: s.Seed, To: s.Seed + int64(s.Count)})
				total += int64(s.Count)
			}
		}
		for _, cell := range j.Cells {
			if set := given[cell.ID]; len(set) != 1 || set[0] != (seeds.Range{To: count}) {
				r.Fatalf("a cell was given %v", set)
			}
		}
		if total != count*int64(len(j.Cells)) || j.open != 0 {
			r.Fatalf("%d runs were handed out, and %d cells are open", total, j.open)
		}
	})
}

func TestCellsAdvanceTogetherAndTheSweepEndsOnCheapWork(t *testing.T) {
	j := queuedJob(t, 1000, []int{1e5, 2e5, 1e8, 3e5}, 1)
	var task, last = new(task), 0
	for n := 0; step(j, task, asDeclared); n++ {
		least, most := int64(math.MaxInt64), int64(0)
		for _, c := range j.cells {
			least, most = min(least, c.level), max(most, c.level)
		}
		if most > 2*least+50 {
			t.Fatalf("after %d batches one cell has %d runs and another %d", n, least, most)
		}
		if last = task.spans[len(task.spans)-1].Cell.Int("size"); n == 0 && last != 1e8 {
			t.Error("the dearest cell did not go first")
		}
	}
	if last == 1e8 {
		t.Error("the dearest cell went last")
	}
}

func TestTheShareDoneFollowsMeasuredCost(t *testing.T) {
	// One of 100 cells is 1,000 times dearer than the rest, and does not say so.
	truth := func(size int) float64 {
		if size == 1042 {
			return 1e6
		}
		return 1e3
	}
	j := queuedJob(t, 1e5, spec.Range{From: 1000, To: 1099}, 1)
	const total = 1e5 * (99e3 + 1e6)
	for task := new(task); j.spent < total/4; {
		step(j, task, truth)
	}
	if e, _, _ := new(pool).effortOf(j); math.Abs(e.left/(total-j.spent)-1) > 0.1 {
		t.Errorf("%.3g ns are thought to be left, and %.3g are", e.left, total-j.spent)
	}
}

func TestHandingOutBatchesAllocatesNothing(t *testing.T) {
	j, task := queuedJob(t, 1e12, spec.Range{From: 40, To: 60}, 8), new(task)
	if n := testing.AllocsPerRun(1000, func() { step(j, task, asDeclared) }); n > 0 {
		t.Errorf("%v allocations a batch", n)
	}
}
