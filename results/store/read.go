package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// Inspect reads what is stored for a plan. It refuses results that the plan
// cannot continue, and a file of the user's that is in the way.
func Inspect(out string, plan *Plan) (*Folder, error) {
	f := newFolder(filepath.Join(out, plan.Name), plan)
	err := checkPlace(f.dir, plan.Kind)
	if err == nil {
		err = f.load()
	}
	if err == nil {
		err = compareData(f.data, dataOf(plan.Kind, plan.Cells))
	}
	if change, ok := errors.AsType[*changeError](err); ok {
		err = refuse("the results in %s cannot be continued: %s; run with --fresh to move them aside, or choose another --out", f.dir, change)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// checkPlace refuses if the store would have to replace something that is not its own.
func checkPlace(dir string, kind *experiments.Kind) error {
	inTheWay := func(path, what string) error {
		return refuse("%s is in the way: it is %s; move it, or choose another --out", path, what)
	}
	for _, name := range append([]string{"..", ".", stateDir}, tablesOf(kind)...) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return inTheWay(filepath.Join(dir, name), "not a folder")
		}
	}
	for _, name := range []string{summaryFile, planFile} {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && (info.IsDir() || isForeign(readable(path))) {
			return inTheWay(path, "not as neurosweep wrote it")
		}
	}
	return nil
}

// Read reads an experiment's results with whichever of the kinds made them.
func Read(out, name string, kinds []*experiments.Kind) (*Folder, error) {
	return read(out, name, kinds, false)
}

func read(out, name string, kinds []*experiments.Kind, lenient bool) (*Folder, error) {
	dir := filepath.Join(out, name)
	if !isExperiment(dir) {
		if names, _ := List(out); len(names) > 0 {
			return nil, refuse("%s holds no experiment %q; it holds %s", out, name, strings.Join(names, ", "))
		}
		return nil, refuse("%s holds no results; `neurosweep run` makes them, and --out names another folder", out)
	}
	kind, err := storedKind(dir)
	if err != nil {
		return nil, err
	}
	stale := refuse("the results in %s are of kind %s, which this build does not have", dir, kind.Name)
	if at := slices.IndexFunc(kinds, func(k *experiments.Kind) bool { return k.Name == kind.Name }); at >= 0 {
		if change := compareKinds(kind, kinds[at]); change != nil {
			stale = refuse("this build cannot repeat the runs in %s: %s", dir, change)
		} else {
			kind, stale = kinds[at], nil
		}
	}
	f, err := readAs(dir, kind, lenient)
	if err != nil {
		return nil, err
	}
	f.Stale = stale
	return f, nil
}

func readAs(dir string, kind *experiments.Kind, lenient bool) (*Folder, error) {
	f := newFolder(dir, &Plan{Name: filepath.Base(dir), Kind: kind})
	f.lenient = lenient
	err := withPart(f.path(planFile), f.readPlan)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !f.overlooks(err) {
		return nil, err
	}
	if err := f.load(); err != nil {
		return nil, err
	}
	if len(f.Plan.Cells) == 0 { // the tables were copied without the plan
		f.Plan.Cells = f.Cells()
	}
	return f, nil
}

// storedKind is the kind that the plan declares, or else any file.
func storedKind(dir string) (kind *experiments.Kind, err error) {
	declared := func(p *part) (err error) {
		kind, err = standIn(p.header.Kind)
		return err
	}
	if err = withPart(filepath.Join(dir, planFile), declared); err == nil {
		return kind, nil
	}
	for _, table := range []string{RunsTable, blocksTable} {
		names, _ := fileNames(filepath.Join(dir, table))
		for _, name := range names {
			if withPart(filepath.Join(dir, table, name), declared) == nil {
				return kind, nil
			}
		}
	}
	return nil, err
}
