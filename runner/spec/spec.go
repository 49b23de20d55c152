// Package spec turns an experiment file, or the same settings given as Go
// values, into experiments with resolved cells. Every error it returns is an
// [*Error], which says where the mistake is and how to fix it.
package spec

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/neurosweep/neurosweep/experiments"
)

// The stated limits of an experiment file.
const (
	MaxFileBytes   = 8 << 20
	MaxDepth       = 32
	MaxValues      = 1_000_000 // keys, values, lists and mappings, with aliases expanded
	MaxExperiments = 10_000
	MaxCells       = 1_000_000 // in all the chosen experiments, before duplicates are dropped
	MaxSeeds       = 1_000_000_000_000_000
	MaxSeed        = 1<<62 - 1
	MaxRuns        = 1_000_000_000_000_000_000
)

// Options says how to read an experiment file.
type Options struct {
	Kinds []*experiments.Kind
	// Set holds overrides as typed after --set: NAME.param=VALUE.
	Set []string
	// Only names the experiments to keep; an entry may list several with commas.
	Only []string
	// Dir is what data paths are relative to. It defaults to the file's folder.
	Dir string
	// Memory, unless 0, is the bytes that the cells may take.
	Memory int64
}

// CellBytes is about the memory that running and reporting take for each cell
// of a kind, as measured with 10^5 cells.
func CellBytes(kind *experiments.Kind) float64 {
	return float64(1000 + 16*len(kind.Params) + 160*len(kind.Results))
}

// Sweep is an experiment file, read.
type Sweep struct {
	Path   string
	Source []byte
	// Dir is what data paths are relative to, and Set the overrides as typed.
	Dir string
	Set []string
	// Experiments are the chosen ones, and Names all of them, in file order.
	Experiments []*Experiment
	Names       []string
}

// Experiment is a grid of cells and the seeds to run in each.
type Experiment struct {
	Name string
	Kind *experiments.Kind
	// Cells are distinct, in the order of the grid.
	Cells []*experiments.Cell
	// Swept names the parameters to which the file gives several values.
	Swept []string
	Seeds Seeds
	// Until is nil if every seed is to run.
	Until *Until
	// SummaryOnly is `keep: summary`.
	SummaryOnly bool
	// Record holds a count for each of the kind's tables, as in
	// [experiments.Span], for the first RecordSeeds seeds. It is nil if nothing
	// is recorded.
	Record      []int64
	RecordSeeds int64

	source field
}

// Seeds are Count consecutive seeds.
type Seeds struct{ From, Count int64 }

// End is one past the last seed.
func (s Seeds) End() int64 { return s.From + s.Count }

// Until stops a cell once a result is known well enough. One of Halfwidth and
// Events is positive.
type Until struct {
	// Of names the result, and Result is its index among the kind's.
	Of     string
	Result int
	// Halfwidth is that of the 95% interval.
	Halfwidth float64
	// Events counts the runs in which a Bool result is true.
	Events int64
}

// Errorf makes an [*Error] that points at the experiment in its file.
func (e *Experiment) Errorf(format string, args ...any) error {
	return e.source.key.errorf(format, args...)
}

// Load reads an experiment file and the data files that it names.
func Load(path string, options Options) (*Sweep, error) {
	text, err := readAtMost(path, MaxFileBytes+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, place{file: path}.errorf("no such file; name an experiment file, or write one with `neurosweep init`")
	}
	if err != nil {
		return nil, place{file: path}.errorf("cannot read it as an experiment file: %w", errors.Unwrap(err))
	}
	return Parse(path, text, options)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Parse is [Load] for text that is already in memory.
func Parse(path string, text []byte, options Options) (*Sweep, error) {
	root, err := parseYAML(path, text)
	if err != nil {
		return nil, err
	}
	entries, err := experimentsOf(root)
	if err != nil {
		return nil, err
	}
	options.Dir = cmp.Or(options.Dir, filepath.Dir(path))
	sweep := &Sweep{Path: path, Source: text, Dir: options.Dir, Set: options.Set}
	for _, entry := range entries {
		sweep.Names = append(sweep.Names, entry.key.text)
	}
	if err := override(entries, sweep.Names, options); err != nil {
		return nil, err
	}
	if entries, err = choose(entries, sweep.Names, options.Only); err != nil {
		return nil, err
	}
	if sweep.Experiments, err = resolve(entries, options); err != nil {
		return nil, err
	}
	return sweep, nil
}

// resolve counts every grid before it expands any, so that a file past the
// limits is refused at once.
func resolve(entries []field, options Options) ([]*Experiment, error) {
	list := make([]*Experiment, len(entries))
	grids := make([][]grid, len(entries))
	var cells, runs, bytes float64
	for i, entry := range entries {
		var err error
		if list[i], grids[i], err = readExperiment(entry, options.Kinds); err != nil {
			return nil, err
		}
		for _, g := range grids[i] {
			cells += g.size()
			bytes += g.size() * CellBytes(list[i].Kind)
			runs += g.size() * float64(list[i].Seeds.Count)
		}
		if cells > MaxCells {
			return nil, list[i].Errorf("%s brings the sweep to %s cells, over the limit of %s; use fewer values, or split the sweep",
				list[i].Name, amount(cells), amount(MaxCells))
		}
		if options.Memory > 0 && bytes > float64(options.Memory) {
			return nil, list[i].Errorf("%s brings the sweep to %s cells, which need about %s of memory, and there is room for %s; use fewer values, split the sweep, or give it more memory",
				list[i].Name, amount(cells), humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(options.Memory)))
		}
		if runs > MaxRuns {
			return nil, list[i].Errorf("%s brings the sweep to %s runs, over the limit of %s; use fewer seeds",
				list[i].Name, amount(runs), amount(MaxRuns))
		}
	}
	files := &dataFiles{dir: options.Dir}
	for i, e := range list {
		if err := e.expand(grids[i], files); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// experimentsOf checks the top level of the file and the experiments' names.
func experimentsOf(root *node) ([]field, error) {
	const outline = "an experiment file starts with `experiments:`, and each experiment is indented below it as `NAME:`"
	if root.shape != mapping {
		return nil, root.errorf("%s; `neurosweep init` writes one", outline)
	}
	top := &node{place: root.place, shape: mapping}
	for _, f := range root.fields {
		name := fold(f.key.text)
		switch {
		case name == "experiments":
		case name == "$schema" || strings.HasPrefix(name, "x_") || f.value.anchored:
			continue
		case name == "kind" || f.value.get("kind") != nil:
			return nil, f.key.errorf("%s is at the top level; %s", quote(f.key.text), outline)
		}
		top.fields = append(top.fields, f)
	}
	keys, err := top.keys("the file", "experiments")
	if err != nil {
		return nil, err
	}
	all := keys["experiments"]
	if all == nil {
		return nil, root.errorf("%s", outline)
	}
	if all.shape != mapping || len(all.fields) == 0 {
		return nil, all.errorf("`experiments:` must hold one or more experiments, each indented below it as `NAME:` with no dash")
	}
	if len(all.fields) > MaxExperiments {
		return nil, all.fields[MaxExperiments].key.errorf("the file has more than %s experiments; join some with `cases`", amount(MaxExperiments))
	}
	return append([]field(nil), all.fields...), checkNames(all.fields)
}
