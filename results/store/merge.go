package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

// CheckMerge refuses what [Merge] would refuse, bar the lock. It writes nothing.
func CheckMerge(out, source, name string, kinds []*experiments.Kind) error {
	_, _, err := planMerge(out, source, name, kinds)
	return err
}

// planMerge reads the source, and gives the destination's plan with the
// source's cells added.
func planMerge(out, source, name string, kinds []*experiments.Kind) (from *Folder, plan *Plan, err error) {
	if from, err = Read(source, name, kinds); err != nil {
		return nil, nil, err
	}
	dir := filepath.Join(out, name)
	if err := checkPlace(dir, from.Kind); err != nil || !isExperiment(dir) {
		return from, from.Plan, err
	}
	to, err := Read(out, name, kinds)
	if err != nil {
		return nil, nil, err
	}
	sourceDir := from.dir
	if from.Kind != to.Kind {
		from, err = readAs(sourceDir, to.Kind, false)
	}
	if err == nil {
		err = compareData(to.data, append(dataOf(from.Kind, from.Plan.Cells), from.data...))
	}
	if change, ok := errors.AsType[*changeError](err); ok {
		err = refuse("%s cannot be merged into %s: %s", sourceDir, dir, change)
	}
	if err != nil {
		return nil, nil, err
	}
	planned := map[int64]bool{}
	to.Plan.Cells = slices.DeleteFunc(append(to.Plan.Cells, from.Plan.Cells...), func(cell *experiments.Cell) bool {
		defer func() { planned[cell.ID] = true }()
		return planned[cell.ID]
	})
	return from, to.Plan, nil
}

// Merge adds to an experiment in out the runs and records that it lacks and
// that the folder source has. It changes nothing in source, and can be stopped
// and repeated. It returns the number of runs that are new.
//
// Totals kept by `keep: summary` cannot be split. Where they overlap in part,
// finish, if it is not nil, is asked to compute and append the runs left over.
func Merge(ctx context.Context, out, source, name string, kinds []*experiments.Kind, finish func(*Writer, []experiments.Span) error) (added int64, err error) {
	from, plan, err := planMerge(out, source, name, kinds)
	if err != nil || sameDir(from.dir, filepath.Join(out, name)) {
		return 0, err
	}
	w, err := Open(out, plan, Options{})
	if err != nil {
		return 0, err
	}
	before := w.Folder.countSummed()
	err = w.merge(ctx, from)
	added = w.Folder.countSummed() - before
	if left := w.Folder.leftOver(from); err == nil && finish != nil && len(left) > 0 {
		err = finish(w, left)
		for _, span := range left {
			added += int64(span.Count)
		}
	}
	return added, cmp.Or(err, w.Close())
}

func sameDir(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (w *Writer) merge(ctx context.Context, from *Folder) error {
	for _, t := range w.tables {
		err := from.eachPart(t.name, func(p *part) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return w.together(func() error { return t.transfer(ctx, p, w.Folder.covered[t.name], nil) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) countSummed() (runs int64) {
	for _, cell := range f.cells {
		runs += f.summed(cell.ID).Count()
	}
	return runs
}

// leftOver is the runs that another folder has totals of, and this one lacks.
func (f *Folder) leftOver(other *Folder) (spans []experiments.Span) {
	for _, cell := range f.cells {
		for _, r := range other.covered[blocksTable].seeds(cell.ID).Minus(f.summed(cell.ID)) {
			spans = append(spans, experiments.Span{Cell: cell, Seed: r.From, Count: int(r.Len())})
		}
	}
	return spans
}
