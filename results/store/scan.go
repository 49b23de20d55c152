package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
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
//
// Rows come in order of parameters and seed: all of the summary, the first
// 2^24 runs, and records up to 2^20 rows. The rest come as they were stored.
func (f *Folder) Scan(q Query, yield func(*columnar.Chunk) error) error {
	layout, err := f.Layout(q.Table)
	if err != nil {
		return err
	}
	if q.Table == SummaryTable {
		err = f.scanSummary(q, yield)
	} else {
		err = (&scanner{Folder: f, table: q.Table, layout: layout, yield: yield}).scan(f.wanted(q))
	}
	if errors.Is(err, Stop) {
		return nil
	}
	return err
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
