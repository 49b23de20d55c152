package store

import (
	"bytes"
	"cmp"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/stats"
)

// spanCounter works out the totals of the spans of a chunk of runs.
type spanCounter struct {
	counter stats.Counter
	totals  stats.Totals
}

// each passes on the totals of each span, which are valid until it returns.
func (c *spanCounter) each(chunk *columnar.Chunk, visit func(*experiments.Span, *stats.Totals)) {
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
		visit(span, t)
	}
}

// adder sums the totals in a folder's files, counting each run once.
type adder struct {
	*Folder
	counted    coverage
	own        []int // the position of each result, which is its own
	sum, piece stats.Totals
}

func (f *Folder) resultPositions() []int {
	positions := make([]int, len(f.Kind.Results))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// tally fills in the totals of the cells. The caller holds f.summing.
func (f *Folder) tally(withBlocks bool) error {
	if f.tallied {
		return nil
	}
	a := &adder{Folder: f, counted: make(coverage, len(f.covered[RunsTable])), own: f.resultPositions()}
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
		known.totals = nil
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
	var failure error
	err = a.scanPart(p, RunsTable, rest.touches, func(chunk *columnar.Chunk) error {
		counter.each(rest.keep(chunk), func(span *experiments.Span, totals *stats.Totals) {
			failure = cmp.Or(failure, a.add(a.known[span.Cell.ID], totals))
		})
		return failure
	})
	return err
}

func (a *adder) addPiece(piece *storedPiece, from *origin) error {
	known, err := a.learn(piece, from)
	if err != nil {
		return err
	}
	a.counted.add(piece.cell, piece.extent)
	if known.totals == nil && from.kind == a.Kind {
		known.totals = bytes.Clone(piece.totals)
		return nil
	}
	if err := a.piece.Load(piece.totals, from.results, len(a.own)); err != nil {
		return err
	}
	return a.add(known, &a.piece)
}

func (a *adder) add(known *knownCell, totals *stats.Totals) error {
	if err := known.load(&a.sum, a.own); err != nil {
		return err
	}
	a.sum.Merge(totals)
	known.totals = a.sum.Append(known.totals[:0])
	return nil
}

func (k *knownCell) load(into *stats.Totals, positions []int) error {
	if k.totals == nil {
		into.Reset(len(positions))
		return nil
	}
	return into.Load(k.totals, positions, len(positions))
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
		workers.Go(func() error { return f.summarize(cells[start:min(start+share, len(cells))], summaries[start:]) })
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	for i, cell := range cells {
		if known := f.known[cell.ID]; known != nil {
			known.summary = summaries[i]
		}
	}
	return summaries, nil
}

func (f *Folder) summarize(cells []*experiments.Cell, into []experiments.Summary) error {
	var totals stats.Totals
	positions := f.resultPositions()
	for i, cell := range cells {
		known := f.known[cell.ID]
		if known == nil {
			known = new(knownCell)
		}
		if into[i] = known.summary; into[i].Cell == cell {
			continue
		}
		if err := known.load(&totals, positions); err != nil {
			return err
		}
		into[i] = totals.Summarize(cell, make([]experiments.Stat, len(positions)))
	}
	return nil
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
		if data := f.known[cell.ID].totals; data != nil {
			if err := totals.Load(data, nil, 0); err != nil {
				return nil, err
			}
			if totals.Failed > 0 {
				failures = append(failures, Failure{cell, totals.FailedSeed, totals.Failure})
			}
		}
	}
	return failures, nil
}

// storedTotals is the totals of the runs that [Folder.Stored] lists.
func (f *Folder) storedTotals() (map[int64]*stats.Totals, error) {
	f.summing.Lock()
	defer f.summing.Unlock()
	defer f.forgetTotals()
	if err := f.tally(f.Plan.SummaryOnly); err != nil {
		return nil, err
	}
	all, positions := map[int64]*stats.Totals{}, f.resultPositions()
	for _, cell := range f.Plan.Cells {
		all[cell.ID] = new(stats.Totals)
		if err := f.known[cell.ID].load(all[cell.ID], positions); err != nil {
			return nil, err
		}
	}
	return all, nil
}
