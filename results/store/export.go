package store

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/export"
)

// Export writes the rows that a query picks to one file, in the format that
// its extension names. The file appears whole or not at all.
func (f *Folder) Export(ctx context.Context, q Query, path string) (rows int64, err error) {
	layout, err := f.Layout(q.Table)
	if err != nil {
		return 0, err
	}
	write, err := export.For(path)
	if err != nil {
		return 0, refuse("%v", err)
	}
	if err := checkExportPath(path); err != nil {
		return 0, err
	}
	err = disk.Write(path, func(w io.Writer) error {
		return write(w, layout, func(yield func(*columnar.Chunk) error) error {
			return f.Scan(q, func(chunk *columnar.Chunk) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				rows += int64(chunk.Rows)
				return yield(chunk)
			})
		})
	})
	if err != nil {
		return 0, fmt.Errorf("exporting to %s: %w", path, err)
	}
	return rows, nil
}

// checkExportPath keeps an export from joining a table, and from replacing a
// summary or a file of the user's.
func checkExportPath(path string) error {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return refuse("cannot export to %s: there is no folder %s", path, filepath.Dir(path))
	}
	names, _ := fileNames(dir)
	if slices.ContainsFunc(names, partName.MatchString) || isExperiment(dir) && strings.EqualFold(filepath.Base(path), summaryFile) {
		return refuse("cannot export to %s: that would change the stored results; choose another place", path)
	}
	if !export.Replaceable(path) {
		return refuse("cannot export to %s: it exists, and is not an earlier export; choose another name, or remove it", path)
	}
	return nil
}
