package runner

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/store"
)

const (
	// The usual sample is so many runs, or what fits in so much core time.
	usualSample      = 100
	usualSampleNanos = 10e9
)

// UsualSample lets [Verify] suit its sample to the cost of the runs.
const UsualSample = -1

// Verdict is what [Verify] found in one experiment.
type Verdict struct {
	// Damage lists files that are corrupt, missing or hold a run twice.
	Damage []store.Problem
	// Runs counts what is stored, and Recomputed the sample.
	Runs, Recomputed int64
	// Mismatches describes the sampled runs that came out differently.
	Mismatches []string
	// Skipped says why no sample was recomputed, if none was.
	Skipped error
}

// Verify checks the files of an experiment, and then computes a random sample
// of its runs again.
func Verify(ctx context.Context, out, name string, kinds []*experiments.Kind, sample int) (*Verdict, error) {
	folder, damage, err := store.Verify(ctx, out, name, kinds)
	if err != nil {
		return nil, err
	}
	v := &Verdict{Damage: damage}
	if len(damage) > 0 {
		return v, nil
	}
	var cells []*experiments.Cell
	for _, cell := range folder.Cells() {
		if count := folder.Stored(cell.ID).Count(); count > 0 {
			v.Runs += count
			cells = append(cells, cell)
		}
	}
	if len(cells) == 0 || sample == 0 {
		return v, nil
	}
	spans, err := drawSample(folder, cells, sample)
	if err != nil {
		v.Skipped = err
		return v, nil
	}
	return v, v.recompute(ctx, folder, spans)
}

// drawSample takes a random run from each cell in turn.
func drawSample(folder *store.Folder, cells []*experiments.Cell, size int) ([]experiments.Span, error) {
	budget := 1e300
	if size == UsualSample {
		size, budget = usualSample, usualSampleNanos
	}
	rand.Shuffle(len(cells), func(a, b int) { cells[a], cells[b] = cells[b], cells[a] })
	reviver, drawn := newReviver(folder), map[runKey]bool{}
	var spans []experiments.Span
	for i := range size {
		cell, err := reviver.revive(cells[i%len(cells)])
		if err != nil {
			return nil, err
		}
		key, cost := runKey{cell.ID, drawSeed(folder, cell)}, cell.Kind.CostOf(cell).Nanos
		if !drawn[key] && cost <= budget {
			drawn[key], budget = true, budget-cost
			spans = append(spans, experiments.Span{Cell: cell, Seed: key.seed, Count: 1})
		}
	}
	if len(spans) == 0 {
		return nil, errors.New("its runs are long; ask for them with --sample")
	}
	return spans, nil
}

func drawSeed(folder *store.Folder, cell *experiments.Cell) int64 {
	stored := folder.Stored(cell.ID)
	skip := rand.Int64N(stored.Count())
	for ; skip >= stored[0].Len(); stored = stored[1:] {
		skip -= stored[0].Len()
	}
	return stored[0].From + skip
}

func (v *Verdict) recompute(ctx context.Context, folder *store.Folder, spans []experiments.Span) error {
	keys := make([]runKey, len(spans))
	for i, span := range spans {
		keys[i] = runKey{span.Cell.ID, span.Seed}
	}
	stored, err := storedRows(folder, keys)
	if err != nil {
		return err
	}
	if len(stored) == 0 {
		v.Skipped = errors.New("it keeps no rows to compare with")
	}
	for i, key := range keys {
		row, ok := stored[key]
		if !ok {
			continue
		}
		err := computeAll(ctx, newSoloHost(), spans[i:i+1], func(b *experiments.Batch) error {
			v.Recomputed++
			if found := differences(b.Kind, row, rowOf(b.Columns, b.Failures, 0)); len(found) > 0 {
				v.Mismatches = append(v.Mismatches, fmt.Sprintf("seed %d of %s: %s", key.seed, Describe(spans[i].Cell), strings.Join(found, "; ")))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	slices.Sort(v.Mismatches)
	return nil
}
