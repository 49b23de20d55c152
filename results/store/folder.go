package store

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/stats"
)

// Folder is the stored results of one experiment. Reading takes no lock and
// writes nothing, so it is safe beside a live sweep.
type Folder struct {
	Name string
	Kind *experiments.Kind
	// Plan is the one given, or else that of the last run.
	Plan *Plan
	// Stale says why this build cannot repeat the stored runs. Kind then only
	// describes them.
	Stale error

	dir      string
	defaults []any
	// lenient skips damaged files, for those who look for them.
	lenient bool

	files   []storedFile
	covered map[string]coverage // by table
	data    []dataRef           // behind the stored runs

	// summing guards tallied, and the totals and summaries of the cells.
	summing sync.Mutex
	tallied bool

	mu        sync.Mutex // guards the rest
	origins   map[string]*origin
	dataFiles map[dataRef]*experiments.DataFile
	known     map[int64]*knownCell
	cells     []*experiments.Cell
}

type storedFile struct {
	table, name string
	size        int64
	piecesHash  uint64
	// outdated is set if the kind has gained columns since the file was written.
	outdated bool
}

// key is the file's path within the experiment's folder.
func (s storedFile) key() string { return path.Join(s.table, s.name) }

type knownCell struct {
	cell    *experiments.Cell
	totals  stats.Sum
	summary experiments.Summary
}

func newFolder(dir string, plan *Plan) *Folder {
	f := &Folder{Name: plan.Name, Kind: plan.Kind, Plan: plan, dir: dir, defaults: defaultsOf(plan.Kind),
		covered: map[string]coverage{}, origins: map[string]*origin{}, dataFiles: map[dataRef]*experiments.DataFile{},
		known: make(map[int64]*knownCell, len(plan.Cells)), cells: slices.Clone(plan.Cells)}
	known := make([]knownCell, len(plan.Cells))
	for i, cell := range plan.Cells {
		known[i].cell, f.known[cell.ID] = cell, &known[i]
	}
	for _, table := range tablesOf(plan.Kind) {
		f.covered[table] = coverage{}
	}
	return f
}

// tablesOf lists the tables that have files, in the order of a commit: the
// recorded ones first, so that a run that is visible has its records.
func tablesOf(kind *experiments.Kind) (tables []string) {
	for _, table := range kind.Tables {
		tables = append(tables, table.Name)
	}
	return append(tables, RunsTable, blocksTable)
}

func (f *Folder) path(elements ...string) string {
	return filepath.Join(f.dir, filepath.Join(elements...))
}

func (f *Folder) overlooks(err error) bool {
	_, damaged := errors.AsType[*damageError](err)
	return damaged && f.lenient
}

// candidates lists the files of a table that may be the store's, first those
// that it named itself. Content decides, because pandas would read a copy too.
func (f *Folder) candidates(table string) ([]string, error) {
	names, err := fileNames(f.path(table))
	names = slices.DeleteFunc(names, func(name string) bool {
		return name[0] == '.' || name[0] == '_' || path.Ext(name) != extensionOf(table)
	})
	slices.SortStableFunc(names, func(a, b string) int {
		return boolRank(partName.MatchString(b)) - boolRank(partName.MatchString(a))
	})
	return names, err
}

func extensionOf(table string) string {
	if table == blocksTable {
		return ".totals"
	}
	return ".parquet"
}

// load reads the coverage of every file. It goes against the order of a
// commit, so that beside a live sweep no run is seen without its records.
func (f *Folder) load() error {
	for _, table := range slices.Backward(tablesOf(f.Kind)) {
		names, err := f.candidates(table)
		if err != nil {
			return err
		}
		for _, name := range names {
			file := storedFile{table: table, name: name}
			err := f.open(file, func(p *part) error { return f.loadPart(file, p) })
			if err != nil && !f.overlooks(err) && (!isForeign(err) || partName.MatchString(name)) {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) loadPart(file storedFile, p *part) error {
	covered := f.covered[file.table]
	err := p.eachPiece(func(piece *storedPiece) error {
		covered.add(piece.cell, piece.extent)
		_, err := f.learn(piece, p.origin)
		return err
	})
	if err != nil {
		return err
	}
	file.size, file.piecesHash, file.outdated = p.size, p.sections[piecesSection].hash, f.outdated(file.table, p)
	f.files, f.data = append(f.files, file), append(f.data, p.header.Data...)
	return nil
}

func (f *Folder) outdated(table string, p *part) bool {
	return p.origin.kind != f.Kind && !slices.Equal(layoutOf(p.origin.kind, table).Fields(), layoutOf(f.Kind, table).Fields())
}

// open uses a file of a table, with its origin set.
func (f *Folder) open(file storedFile, use func(*part) error) error {
	return withPart(f.path(file.key()), func(p *part) (err error) {
		if p.origin, err = f.originOf(p); err != nil {
			return err
		}
		if !slices.Contains(tablesOf(p.origin.kind), file.table) {
			return p.damaged("it belongs to another table")
		}
		return use(p)
	})
}

// eachPart opens a table's files in turn.
func (f *Folder) eachPart(table string, use func(*part) error) error {
	for _, file := range f.files {
		if file.table == table {
			if err := f.open(file, use); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) originOf(p *part) (*origin, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	declared := string(p.header.Kind)
	if known := f.origins[declared]; known != nil {
		return known, nil
	}
	kind, err := f.Kind, error(nil)
	if declared != string(declare(f.Kind)) {
		if kind, err = standIn(p.header.Kind); err != nil {
			return nil, p.damaged("%v", err)
		}
	}
	o, err := newOrigin(kind, f.Kind)
	if err != nil {
		return nil, fmt.Errorf("%s does not belong with the files beside it: %w", p.path, err)
	}
	f.origins[declared] = o
	return o, nil
}

// learn gives a piece's cell, and rebuilds it if it is new.
func (f *Folder) learn(piece *storedPiece, from *origin) (*knownCell, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.known[piece.cell]; known != nil {
		return known, nil
	}
	cell, err := f.readCell(piece.cell, piece.values, from)
	if err != nil {
		return nil, err
	}
	known := &knownCell{cell: cell}
	f.known[cell.ID], f.cells = known, append(f.cells, cell)
	return known, nil
}

// cell is the cell with an ID, or nil if a live sweep added it after the folder was read.
func (f *Folder) cell(id int64) *experiments.Cell {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.known[id]; known != nil {
		return known.cell
	}
	return nil
}

func layoutOf(kind *experiments.Kind, table string) *columnar.Layout {
	switch table {
	case RunsTable:
		return columnar.RunsLayout(kind)
	case blocksTable:
		return noRows
	default:
		return columnar.RecordsLayout(&kind.Tables[kind.TableIndex(table)])
	}
}

// Stored is the seeds of a cell that the plan need not compute again. Runs of
// which only totals were kept count if the plan wants no rows.
func (f *Folder) Stored(cell int64) seeds.Set {
	if f.Plan.SummaryOnly {
		return f.summed(cell)
	}
	return slices.Clip(f.covered[RunsTable].seeds(cell))
}

// summed is the seeds of a cell that the summary covers.
func (f *Folder) summed(cell int64) seeds.Set {
	return f.covered[RunsTable].seeds(cell).Union(f.covered[blocksTable].seeds(cell))
}

// Recorded is the seeds of a cell whose rows in one of the kind's tables are
// stored up to a count.
func (f *Folder) Recorded(table int, cell, count int64) seeds.Set {
	declared, recorded := &f.Kind.Tables[table], seeds.Set{whole}
	for _, lack := range f.covered[declared.Name].lacking(cell, extent{recorded, countsUpTo(declared, count)}) {
		recorded = recorded.Minus(lack.seeds)
	}
	return recorded
}

// Cells lists the cells that are stored or planned, in order of their values.
func (f *Folder) Cells() []*experiments.Cell {
	f.mu.Lock()
	defer f.mu.Unlock()
	cells := slices.Clone(f.cells)
	sortCells(cells)
	return cells
}

// Bytes is the size of the stored tables.
func (f *Folder) Bytes() (size int64) {
	for _, file := range f.files {
		size += file.size
	}
	return size
}
