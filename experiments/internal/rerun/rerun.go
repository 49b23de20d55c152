// Package rerun computes one run again, for a kind that explains it from its own tables.
package rerun

import (
	"context"

	"github.com/neurosweep/neurosweep/experiments"
)

// Table is what the run records in the named table, or nil if that is nothing.
func Table(cell *experiments.Cell, seed int64, name string) ([]experiments.Column, error) {
	record := make([]int64, len(cell.Kind.Tables))
	record[cell.Kind.TableIndex(name)] = experiments.All
	var (
		batch experiments.Batch
		kept  Host
	)
	batch.Reset(context.Background(), &kept, []experiments.Span{{Cell: cell, Seed: seed, Count: 1, Record: record}})
	err := cell.Kind.Run(&batch)
	return kept.columns, err
}

// Host keeps the rows of one table, and lends no cores.
type Host struct{ columns []experiments.Column }

// Record appends the rows.
func (h *Host) Record(_ int, _ *experiments.Cell, _ int64, columns []experiments.Column) {
	if h.columns == nil {
		h.columns = make([]experiments.Column, len(columns))
	}
	for i, column := range columns {
		h.columns[i].Append(column)
	}
}

// Borrow finds no idle core.
func (*Host) Borrow(int) int { return 0 }

// Return has nothing to take back.
func (*Host) Return(int) {}

// Progress is ignored.
func (*Host) Progress(float64) {}
