package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

// Problem is something wrong with a file. What also says how to mend it.
type Problem struct {
	Path, What string
	// Foreign is set for a file of the user's, which [Repair] leaves alone.
	Foreign bool
}

// Verify reads every byte of an experiment's files. It finds damage, missing
// files and runs that are stored twice. The folder leaves out files whose index
// is damaged.
func Verify(ctx context.Context, out, name string, kinds []*experiments.Kind) (f *Folder, problems []Problem, err error) {
	// The claims come first, so that a live sweep's newest file is not missed.
	claims, err := readClaims(filepath.Join(out, name))
	if err != nil {
		return nil, nil, err
	}
	if f, err = read(out, name, kinds, true); err != nil {
		return nil, nil, err
	}
	problems = f.missing(claims)
	err = f.examine(ctx, func(file storedFile, flaw error, seen coverage) error {
		what := flaw.Error() + "; " + repairAdvice
		if damage, ok := errors.AsType[*damageError](flaw); ok {
			what = "damaged: " + damage.what + "; " + repairAdvice
		} else if errors.Is(flaw, errStranger) {
			what = flaw.Error()
		}
		problems = append(problems, Problem{f.path(file.key()), what, errors.Is(flaw, errStranger)})
		f.open(file, seen.addPart) //nolint:errcheck // the flaw may be in the index
		return nil
	})
	return f, problems, err
}

func (f *Folder) missing(claims []*claim) (problems []Problem) {
	var keys []string
	for _, c := range claims {
		keys = append(keys, c.Files...)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if _, err := os.Stat(f.path(key)); errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, Problem{Path: f.path(key), What: "missing; put it back, or `neurosweep run` recomputes just the runs that it held"})
		}
	}
	return problems
}

func (c coverage) addPart(p *part) error {
	return p.eachPiece(func(piece *storedPiece) error {
		c.add(piece.cell, piece.extent)
		return nil
	})
}

var errStranger = errors.New("not written by neurosweep, but pandas and DuckDB would read it as part of the table; move it elsewhere")

// twiceError is runs of a file that an earlier file has too.
type twiceError struct{ runs, cell, seed int64 }

func (e *twiceError) Error() string {
	return fmt.Sprintf("duplicate runs: %d are stored twice, here and in another file, such as seed %d of cell %d", e.runs, e.seed, e.cell)
}

// examine reports each flawed file, with what the sound files before it cover.
func (f *Folder) examine(ctx context.Context, report func(file storedFile, flaw error, seen coverage) error) error {
	for _, table := range tablesOf(f.Kind) {
		names, err := f.candidates(table)
		seen := coverage{}
		for i := 0; i < len(names) && err == nil; i++ {
			file := storedFile{table: table, name: names[i]}
			flaw := f.open(file, func(p *part) error { return examinePart(p, seen) })
			if isForeign(flaw) && !partName.MatchString(file.name) {
				flaw = errStranger
			}
			if err = cmp.Or(ctx.Err(), flaw); isFlaw(err) {
				err = report(file, flaw, seen)
			}
		}
		if err != nil {
			return err
		}
	}
	for _, name := range []string{summaryFile, planFile} {
		err := withPart(f.path(name), (*part).check)
		if isFlaw(err) {
			err = report(storedFile{name: name}, err, nil)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func isFlaw(err error) bool {
	_, damaged := errors.AsType[*damageError](err)
	_, twice := errors.AsType[*twiceError](err)
	return damaged || twice || errors.Is(err, errStranger)
}

// examinePart adds the file to seen if it has no flaw.
func examinePart(p *part, seen coverage) error {
	if err := p.check(); err != nil {
		return err
	}
	var twice twiceError
	err := p.eachPiece(func(piece *storedPiece) error {
		if both := seen.overlap(piece.cell, piece.extent); len(both) > 0 {
			twice = twiceError{twice.runs + both.Count(), piece.cell, both[0].From}
		}
		return nil
	})
	if err == nil && twice.runs > 0 {
		return &twice
	}
	return cmp.Or(err, seen.addPart(p))
}

// Repair replaces each file that is damaged or repeats runs by one with its
// sound, new rows. The flawed files go to the folder movedTo. What was lost is
// then pending like any other work.
func Repair(ctx context.Context, out, name string, kinds []*experiments.Kind) (movedTo string, err error) {
	if _, err := read(out, name, kinds, true); err != nil {
		return "", err
	}
	w, err := open(filepath.Join(out, name), "repair", Options{}, func(w *Writer) (err error) {
		w.Folder, err = read(out, name, kinds, true)
		return err
	})
	if err != nil {
		return "", err
	}
	if movedTo, err = w.repair(ctx); err != nil {
		return movedTo, cmp.Or(err, w.Close())
	}
	_, err = w.Finish()
	return movedTo, err
}

func (w *Writer) repair(ctx context.Context) (movedTo string, err error) {
	var flawed []string
	var mended []sealed
	defer func() { discardAll(mended) }()
	err = w.Folder.examine(ctx, func(file storedFile, flaw error, seen coverage) error {
		if errors.Is(flaw, errStranger) {
			return nil
		}
		if flawed = append(flawed, file.key()); file.table == "" {
			return nil
		}
		files, err := w.rewrite(ctx, file, seen)
		if mended = append(mended, files...); isFlaw(err) {
			return nil // Without its index nothing in the file can be trusted.
		}
		return err
	})
	if err != nil {
		return "", err
	}
	if movedTo, err = w.moveAside(w.Folder.dir, flawed); err != nil {
		return movedTo, err
	}
	if err := w.publish(mended); err != nil {
		return movedTo, err
	}
	left := newFolder(w.Folder.dir, w.Folder.Plan)
	if err := left.load(); err != nil {
		return movedTo, err
	}
	return movedTo, w.lease.takeStock(left.files)
}
