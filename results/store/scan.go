package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/export"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// Query picks rows of a table.
type Query struct {
	Table string
	// Cells and Seeds pick all if they are nil. The summary has no seeds.
	Cells func(*experiments.Cell) bool
	Seeds seeds.Set
}

func (q Query) wants(cell *experiments.Cell) bool { return q.Cells == nil || q.Cells(cell) }

// Stop ends a scan early, without an error, when its callback returns it.
var Stop = errors.New("stop") //nolint:staticcheck // named like fs.SkipAll

// Tables lists the tables that can be read.
func (f *Folder) Tables() []string {
	tables := []string{RunsTable, SummaryTable}
	for _, table := range f.Kind.Tables {
		if len(f.covered[table.Name]) > 0 {
			tables = append(tables, table.Name)
		}
	}
	return tables
}

// Layout describes a table's columns.
func (f *Folder) Layout(table string) (*columnar.Layout, error) {
	switch {
	case table == SummaryTable:
		return summaryLayout(f.Kind), nil
	case table == RunsTable && len(f.covered[RunsTable]) == 0 && len(f.covered[blocksTable]) > 0:
		return nil, refuse("%s was run with `keep: summary` and has no rows of runs; use --table summary", f.Name)
	case slices.Contains(f.Tables(), table):
		return layoutOf(f.Kind, table), nil
	case f.Kind.TableIndex(table) >= 0:
		return nil, refuse("%s has not recorded %s; add it under `record` and run again", f.Name, table)
	}
	return nil, refuse("%s has no table %q; it has %s", f.Name, table, strings.Join(f.Tables(), ", "))
}

// wanted is the stored rows that a query picks.
func (f *Folder) wanted(q Query) coverage {
	wanted := coverage{}
	for id, extents := range f.covered[q.Table] {
		if !q.wants(f.cell(id)) {
			continue
		}
		var picked seeds.Set
		for _, e := range extents {
			picked = picked.Union(e.seeds)
		}
		if q.Seeds != nil {
			picked = picked.Intersect(q.Seeds)
		}
		wanted[id] = []extent{{picked, whole}}
	}
	return wanted
}

// Count is the number of rows that a query picks, if the indexes tell.
func (f *Folder) Count(q Query) (rows int64, known bool) {
	switch q.Table {
	case SummaryTable:
		return int64(len(f.summaryCells(q))), true
	case RunsTable:
		for _, extents := range f.wanted(q) {
			rows += extents[0].seeds.Count()
		}
		return rows, true
	}
	return 0, false
}

// Scan streams the rows that a query picks, as they were when the folder was
// read. It checks them against their checksums. Chunks are reused.
func (f *Folder) Scan(q Query, yield func(*columnar.Chunk) error) error {
	layout, err := f.Layout(q.Table)
	if err != nil {
		return err
	}
	if q.Table == SummaryTable {
		err = f.scanSummary(q, yield)
	} else {
		err = f.scanFiles(q.Table, layout, f.wanted(q), yield)
	}
	if errors.Is(err, Stop) {
		return nil
	}
	return err
}

func (f *Folder) scanFiles(table string, layout *columnar.Layout, wanted coverage, yield func(*columnar.Chunk) error) error {
	var dense columnar.Chunk
	return f.eachPart(table, func(p *part) error {
		return f.scanPart(p, table, wanted.touches, func(chunk *columnar.Chunk) error {
			dense.Reset(layout)
			if dense.Append(wanted.keep(chunk)); dense.Rows == 0 {
				return nil
			}
			return yield(&dense)
		})
	})
}

// scanPart yields the rows of the groups that pick accepts, with the columns
// that the folder's kind has now.
func (f *Folder) scanPart(p *part, table string, pick func(placedGroup) bool, yield func(*columnar.Chunk) error) error {
	groups, err := p.groups()
	if err != nil {
		return err
	}
	layout, decoder := layoutOf(f.Kind, table), columnar.Decoder{Layout: layoutOf(p.origin.kind, table), Cell: f.cell}
	var data []byte
	for _, group := range groups {
		if !pick(group) {
			continue
		}
		if data, err = p.readGroup(group, data); err != nil {
			return err
		}
		if err := decoder.Decode(data, group.Group, func(c *columnar.Chunk) error { return yield(c.As(layout)) }); err != nil {
			return err
		}
	}
	return nil
}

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

// checkExportPath keeps an export from replacing a summary or joining a table.
func checkExportPath(path string) error {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return refuse("cannot export to %s: there is no folder %s", path, filepath.Dir(path))
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return refuse("cannot export to %s: it is a folder", path)
	}
	names, _ := fileNames(dir)
	if slices.ContainsFunc(names, partName.MatchString) || isExperiment(dir) && strings.EqualFold(filepath.Base(path), summaryFile) {
		return refuse("cannot export to %s: that would change the stored results; choose another place", path)
	}
	return nil
}
