package store

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/stats"
)

// spanCounter works out the totals of the spans of a chunk of runs.
type spanCounter struct {
	counter stats.Counter
	totals  stats.Totals
	stored  []byte
}

// each passes on the stored form of each span's totals, which it then reuses.
func (c *spanCounter) each(chunk *columnar.Chunk, visit func(span *experiments.Span, totals []byte)) {
	failed := slices.Sorted(maps.Keys(chunk.Failures))
	for i := range chunk.Spans {
		span, t := &chunk.Spans[i], &c.totals
		from, to := span.Row, span.Row+span.Count
		t.Reset(len(chunk.Columns))
		t.Runs = int64(span.Count)
		first, _ := slices.BinarySearch(failed, from)
		if last, _ := slices.BinarySearch(failed, to); last > first {
			t.AddFailures(int64(last-first), chunk.Seed(span, failed[first]), chunk.Failures[failed[first]])
		}
		for column := range chunk.Columns {
			c.counter.Add(&t.Tallies[column], &chunk.Columns[column], chunk.Mask(column), from, to)
		}
		c.stored = t.Append(c.stored[:0])
		visit(span, c.stored)
	}
}

// adder sums the totals in a folder's files, counting each run once.
type adder struct {
	*Folder
	counted coverage
}

// tally fills in the totals of the cells. The caller holds f.summing.
func (f *Folder) tally(withBlocks bool) error {
	if f.tallied {
		return nil
	}
	a := &adder{Folder: f, counted: make(coverage, len(f.covered[RunsTable]))}
	var err error
	if withBlocks { // They go first because, unlike rows, they cannot be counted in part.
		err = f.eachPart(blocksTable, a.addBlocks)
	}
	if err == nil {
		err = f.eachPart(RunsTable, a.addRuns)
	}
	if f.tallied = err == nil; err != nil {
		f.forgetTotals()
	}
	return err
}

func (f *Folder) forgetTotals() {
	for _, known := range f.known {
		known.totals = stats.Sum{}
	}
	f.tallied = false
}

func (a *adder) addBlocks(p *part) error {
	return p.eachPiece(func(piece *storedPiece) error {
		hasRows := len(piece.seeds.Minus(a.covered[RunsTable].seeds(piece.cell))) == 0
		if hasRows || len(a.counted.overlap(piece.cell, piece.extent)) > 0 {
			return nil
		}
		return a.addPiece(piece, p.origin)
	})
}

// addRuns reads the rows of pieces that are already counted in part.
func (a *adder) addRuns(p *part) error {
	rest := coverage{}
	err := p.eachPiece(func(piece *storedPiece) error {
		if len(a.counted.overlap(piece.cell, piece.extent)) == 0 {
			return a.addPiece(piece, p.origin)
		}
		for _, lack := range a.counted.lacking(piece.cell, piece.extent) {
			rest.add(piece.cell, lack)
			a.counted.add(piece.cell, lack)
		}
		return nil
	})
	if err != nil || len(rest) == 0 {
		return err
	}
	var counter spanCounter
	return a.scanPart(p, RunsTable, rest.touches, func(chunk *columnar.Chunk) error {
		counter.each(rest.keep(chunk), func(span *experiments.Span, totals []byte) {
			a.known[span.Cell.ID].totals.Add(totals, len(a.Kind.Results))
		})
		return nil
	})
}

func (a *adder) addPiece(piece *storedPiece, from *origin) error {
	known, err := a.learn(piece, from)
	if err != nil {
		return err
	}
	a.counted.add(piece.cell, piece.extent)
	known.totals.Add(from.totalsOf(piece), len(a.Kind.Results))
	return nil
}

// Summaries gives what all stored runs of each cell add up to.
func (f *Folder) Summaries(cells []*experiments.Cell) ([]experiments.Summary, error) {
	f.summing.Lock()
	defer f.summing.Unlock()
	if err := f.tally(true); err != nil {
		return nil, err
	}
	// Theory can be slow, so the cells are shared among the cores.
	const share = 256
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	summaries := make([]experiments.Summary, len(cells))
	for start := 0; start < len(cells); start += share {
		workers.Go(func() error {
			f.summarize(cells[start:min(start+share, len(cells))], summaries[start:])
			return nil
		})
	}
	err := workers.Wait()
	for i, cell := range cells {
		if known := f.known[cell.ID]; known != nil {
			known.summary = summaries[i]
		}
	}
	return summaries, err
}

func (f *Folder) summarize(cells []*experiments.Cell, into []experiments.Summary) {
	var totals stats.Totals
	results := len(f.Kind.Results)
	for i, cell := range cells {
		known := f.known[cell.ID]
		if known == nil {
			known = new(knownCell)
		}
		if into[i] = known.summary; into[i].Cell != cell {
			known.totals.Load(&totals, results)
			into[i] = totals.Summarize(cell, make([]experiments.Stat, results))
		}
	}
}

// Failure is a run that failed.
type Failure struct {
	Cell    *experiments.Cell
	Seed    int64
	Message string
}

// Failures gives the lowest failed seed of each cell that has one.
func (f *Folder) Failures() (failures []Failure, err error) {
	f.summing.Lock()
	defer f.summing.Unlock()
	if err := f.tally(true); err != nil {
		return nil, err
	}
	var totals stats.Totals
	for _, cell := range f.cells {
		if f.known[cell.ID].totals.Load(&totals, len(f.Kind.Results)); totals.Failed > 0 {
			failures = append(failures, Failure{cell, totals.FailedSeed, totals.Failure})
		}
	}
	return failures, nil
}

// liveTotals follows the totals of the plan's cells. A nil one does nothing.
type liveTotals struct {
	mu     sync.Mutex
	cells  map[int64]*stats.Sum
	loaded stats.Totals
}

// liveTotals starts from the runs that [Folder.Stored] lists.
func (f *Folder) liveTotals() (*liveTotals, error) {
	f.summing.Lock()
	defer f.summing.Unlock()
	defer f.forgetTotals()
	if err := f.tally(f.Plan.SummaryOnly); err != nil {
		return nil, err
	}
	live := &liveTotals{cells: make(map[int64]*stats.Sum, len(f.Plan.Cells))}
	for _, cell := range f.Plan.Cells {
		live.cells[cell.ID] = new(f.known[cell.ID].totals)
	}
	return live, nil
}

func (l *liveTotals) add(cell *experiments.Cell, totals []byte) {
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.cells[cell.ID].Add(totals, len(cell.Kind.Results))
	}
}

// Stat summarises a result of one of the plan's cells, without theory, over
// the runs that were stored or have been appended. It needs [Options.Live].
func (w *Writer) Stat(cell *experiments.Cell, result int) experiments.Stat {
	l := w.live
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cells[cell.ID].Load(&l.loaded, len(cell.Kind.Results))
	return l.loaded.Tallies[result].Stat(cell.Kind.Results[result].Type)
}
