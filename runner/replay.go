package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
)

// ReplayOptions bound what a replay keeps of the run's tables.
type ReplayOptions struct {
	// Record is as in [experiments.Span]; nil records every table whole.
	Record []int64
	// MaxRows is how many of each table's first rows are kept; 0 is all.
	MaxRows int
}

// Row is the results of one run.
type Row struct {
	// Values follow the order of Kind.Results. They are nil where null.
	Values []any
	// Failure is the error of a failed run.
	Failure string
}

// Replayed is one run, computed again with all its tables.
type Replayed struct {
	// Recorded has the cell with its data loaded.
	experiments.Recorded
	Row
	// TableRows counts each table's rows, kept or not.
	TableRows map[string]int64
	// Stack is where the run panicked, if it did.
	Stack string
	// Stored reports whether the folder has the run's row, and Differences how
	// that departs from this one. Measured times are not compared.
	Stored      bool
	Differences []string
}

// Replay computes one run of a folder's cell, and checks it against its row.
func Replay(ctx context.Context, folder *store.Folder, cell *experiments.Cell, seed int64, o ReplayOptions) (*Replayed, error) {
	cell, err := newReviver(folder).revive(cell)
	if err != nil {
		return nil, err
	}
	kind := cell.Kind
	if seed < 0 {
		return nil, &InputError{fmt.Errorf("seeds count from 0, so there is no seed %d", seed)}
	}
	if kind.SeedLimit != nil && kind.SeedLimit(cell) > 0 && seed >= kind.SeedLimit(cell) {
		return nil, &InputError{fmt.Errorf("the seeds of %s end at %d", Describe(cell), kind.SeedLimit(cell)-1)}
	}
	if o.Record == nil {
		o.Record = slices.Repeat([]int64{experiments.All}, len(kind.Tables))
	}
	r := &Replayed{TableRows: map[string]int64{}}
	r.Recorded = experiments.Recorded{Cell: cell, Seed: seed, Tables: map[string][]experiments.Column{}}
	host := newSoloHost()
	host.record = func(table string, columns []experiments.Column) { r.keep(table, columns, o.MaxRows) }

	var batch experiments.Batch
	batch.Reset(ctx, host, []experiments.Span{{Cell: cell, Seed: seed, Count: 1, Record: o.Record}})
	if panicked, ok := errors.AsType[*panicError](compute(&batch)); ok {
		r.Stack = string(panicked.stack)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.Row = rowOf(batch.Columns, batch.Failures, 0)
	key := runKey{cell.ID, seed}
	stored, err := storedRows(folder, []runKey{key})
	if row, ok := stored[key]; ok {
		r.Stored, r.Differences = true, differences(kind, row, r.Row)
	}
	return r, err
}

func (r *Replayed) keep(table string, columns []experiments.Column, maxRows int) {
	if r.Tables[table] == nil {
		r.Tables[table] = make([]experiments.Column, len(columns))
	}
	kept, rows := r.Tables[table], columns[0].Len()
	r.TableRows[table] += int64(rows)
	if maxRows > 0 {
		rows = min(rows, maxRows-kept[0].Len())
	}
	for i, c := range columns {
		kept[i].Append(c.Slice(0, rows))
	}
}

func rowOf(columns []experiments.Column, failures map[int]string, i int) Row {
	row := Row{Values: make([]any, len(columns))}
	if message, failed := failures[i]; failed {
		row.Failure = message
		return row
	}
	for c := range columns {
		row.Values[c] = columns[c].Value(i)
		if list, ok := row.Values[c].([]int64); ok {
			row.Values[c] = slices.Clone(list)
		}
	}
	return row
}

func differences(kind *experiments.Kind, stored, fresh Row) (found []string) {
	if stored.Failure != fresh.Failure {
		return []string{fmt.Sprintf("error is stored as %q but is now %q", stored.Failure, fresh.Failure)}
	}
	for i, result := range kind.Results {
		if was, is := stored.Values[i], fresh.Values[i]; !result.Timed && !reflect.DeepEqual(was, is) {
			found = append(found, fmt.Sprintf("%s is stored as %v but is now %v", result.Name, orNull(was), orNull(is)))
		}
	}
	return found
}

func orNull(value any) any {
	if value == nil {
		return "null"
	}
	return value
}

type runKey struct{ cell, seed int64 }

// storedRows reads those of the runs that the folder has rows of.
func storedRows(folder *store.Folder, runs []runKey) (map[runKey]Row, error) {
	wanted := map[int64][]int64{}
	query := store.Query{Table: store.RunsTable, Cells: func(c *experiments.Cell) bool { return wanted[c.ID] != nil }}
	for _, run := range runs {
		wanted[run.cell] = append(wanted[run.cell], run.seed)
		query.Seeds = query.Seeds.Add(seeds.Range{From: run.seed, To: run.seed + 1})
	}
	rows := map[runKey]Row{}
	if _, err := folder.Layout(query.Table); err != nil || len(runs) == 0 {
		return rows, nil // it keeps only totals
	}
	return rows, folder.Scan(query, func(chunk *columnar.Chunk) error {
		for _, span := range chunk.Spans {
			for _, seed := range wanted[span.Cell.ID] {
				if at := seed - span.Seed; at >= 0 && at < int64(span.Count) {
					rows[runKey{span.Cell.ID, seed}] = rowOf(chunk.Columns, chunk.Failures, span.Row+int(at))
				}
			}
		}
		return nil
	})
}
