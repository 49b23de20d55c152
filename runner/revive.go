package runner

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner/datafile"
	"github.com/neurosweep/neurosweep/runner/limits"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// reviver makes cells that were read from a folder fit to run again.
type reviver struct {
	folder *store.Folder
	loaded map[string]*experiments.DataFile // by digest
	memory int64
}

func newReviver(folder *store.Folder) *reviver {
	return &reviver{folder, map[string]*experiments.DataFile{}, limits.Memory()}
}

func (r *reviver) revive(stored *experiments.Cell) (*experiments.Cell, error) {
	if r.folder.Stale != nil {
		return nil, &InputError{r.folder.Stale}
	}
	cell := &experiments.Cell{Kind: stored.Kind, ID: stored.ID, Values: slices.Clone(stored.Values)}
	for i, value := range cell.Values {
		file, ok := value.(*experiments.DataFile)
		if !ok || file.Columns != nil {
			continue
		}
		if r.loaded[file.Digest] == nil {
			loaded, err := r.find(file)
			if err != nil {
				return nil, &InputError{err}
			}
			r.loaded[file.Digest] = loaded
		}
		cell.Values[i] = r.loaded[file.Digest]
	}
	if need := cell.Kind.CostOf(cell).Bytes; need > r.memory {
		return nil, &InputError{tooLarge(cell, need, r.memory)}
	}
	return cell, nil
}

// find loads a data file from where it was, or else from beside the experiment
// file as seen from here, in case the project has moved.
func (r *reviver) find(file *experiments.DataFile) (*experiments.DataFile, error) {
	notes := NotesOf(r.folder)
	var firstErr error
	for _, dir := range []string{notes.DataDir, filepath.Dir(notes.File)} {
		path := spec.DataPath(dir, file.Path)
		loaded, err := datafile.Load(path)
		if err == nil && loaded.Digest == file.Digest {
			loaded.Path = file.Path
			return loaded, nil
		}
		firstErr = cmp.Or(firstErr, err, fmt.Errorf("%s has changed since", path))
	}
	return nil, fmt.Errorf("the runs of %s need their data file: %w", r.folder.Name, firstErr)
}
