package runner

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"

	"github.com/dustin/go-humanize"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/limits"
)

const (
	// programBytes is what the program takes before it holds any data.
	programBytes = 32 << 20
	// workerBytes is a worker's columns and its share of the store's buffers.
	workerBytes = 8 << 20
)

// memoryBudget is a semaphore over the memory that batches may hold at once.
type memoryBudget struct {
	free int64
	// large is the size from which a batch's memory is freed as it ends.
	large int64
}

func (m *memoryBudget) fits(bytes int64) bool     { return bytes+workerBytes <= m.free }
func (m *memoryBudget) take(bytes int64)          { m.free -= bytes + workerBytes }
func (m *memoryBudget) give(bytes int64)          { m.free += bytes + workerBytes }
func (m *memoryBudget) mustFree(bytes int64) bool { return m.large > 0 && bytes >= m.large }

// budgetFor refuses a missing run that cannot fit, even alone. Its budget
// leaves room for what other programs are using now.
func budgetFor(jobs []*job, o *Options) (budget memoryBudget, err error) {
	var largest cellState
	var its *job
	for _, j := range jobs {
		for _, c := range j.cells {
			if len(c.missing) > 0 && (its == nil || c.cost.Bytes > largest.cost.Bytes) {
				largest, its = c, j
			}
		}
	}
	need := min(largest.cost.Bytes, math.MaxInt64/2) + workerBytes
	if need > (o.Memory-heldBytes())/int64(o.Workers) {
		runtime.GC() // so that garbage does not count as held
	}
	held := heldBytes()
	if its != nil && need+held > o.Memory {
		return budget, its.Errorf("%w", tooLarge(largest.Cell, need+held, o.Memory))
	}
	budget.free = min(o.Memory-held, limits.FreeMemory()) / 10 * 9
	if each := budget.free / int64(o.Workers); need > each {
		budget.large = max(each/8, workerBytes)
	}
	return budget, nil
}

// checkOpenFiles refuses a sweep that would run out of file handles: all its
// experiments hold a lock, and two drafts of each table during a checkpoint.
func (s *session) checkOpenFiles() error {
	need, limit := 32+s.Workers, limits.OpenFiles()
	for _, j := range s.jobs {
		need += 4 + 2*len(j.Record)
	}
	if need > limit {
		return &InputError{fmt.Errorf("%d experiments may need %d open files, and the limit is %d; raise `ulimit -n`, or run fewer at a time with --only",
			len(s.jobs), need, limit)}
	}
	return nil
}

func heldBytes() int64 { return programBytes + metric("/gc/heap/live:bytes") }

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func tooLarge(cell *experiments.Cell, need, limit int64) error {
	return fmt.Errorf("a run of %s needs about %s of memory, and this process may use %s; make the run smaller, or give it more memory",
		Describe(cell), humanize.Bytes(uint64(need)), humanize.Bytes(uint64(limit)))
}
