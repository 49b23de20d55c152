package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
)

const (
	// The usual sample is so many draws, or what fits in so much core time.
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
	// Mismatches describes the runs or blocks that came out differently.
	Mismatches []string
	// Skipped says why no sample was recomputed, if none was.
	Skipped error
}

// draw is one run to compute again, or a block of which only totals are kept.
type draw struct {
	cell  *experiments.Cell
	seeds seeds.Set
	block *store.Block
}

// Verify checks the files of an experiment, and then computes a random sample
// of its runs again. Under `keep: summary` it samples whole blocks of runs.
func Verify(ctx context.Context, out, name string, kinds []*experiments.Kind, sample int) (*Verdict, error) {
	folder, damage, err := store.Verify(ctx, out, name, kinds)
	if err != nil || len(damage) > 0 {
		return &Verdict{Damage: damage}, err
	}
	v := new(Verdict)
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
	blocks, err := folder.SmallestBlocks()
	if err != nil {
		return nil, err
	}
	var draws []draw
	if draws, v.Skipped = drawSample(folder, cells, blocks, sample); v.Skipped != nil {
		return v, nil
	}
	return v, v.recompute(ctx, folder, draws)
}

// drawSample draws from each cell in turn.
func drawSample(folder *store.Folder, cells []*experiments.Cell, blocks map[int64]*store.Block, size int) (draws []draw, err error) {
	budget := math.Inf(1)
	if size == UsualSample {
		size, budget = usualSample, usualSampleNanos
	}
	rand.Shuffle(len(cells), func(a, b int) { cells[a], cells[b] = cells[b], cells[a] })
	reviver, drawn := newReviver(folder), map[runKey]bool{}
	for i := range size {
		var d draw
		if d.cell, err = reviver.revive(cells[i%len(cells)]); err != nil {
			return nil, err
		}
		if d.block = blocks[d.cell.ID]; d.block != nil {
			d.seeds = d.block.Seeds
		} else {
			d.seeds = drawSeed(folder.Stored(d.cell.ID))
		}
		cost := d.cell.Kind.CostOf(d.cell).Nanos * float64(d.seeds.Count())
		if !drawn[d.first()] && cost <= budget {
			drawn[d.first()], budget = true, budget-cost
			draws = append(draws, d)
		}
	}
	if len(draws) == 0 {
		return nil, errors.New("that would take long; ask for it with --sample")
	}
	return draws, nil
}

func drawSeed(stored seeds.Set) seeds.Set {
	skip := rand.Int64N(stored.Count())
	for ; skip >= stored[0].Len(); stored = stored[1:] {
		skip -= stored[0].Len()
	}
	return seeds.Set{{From: stored[0].From + skip, To: stored[0].From + skip + 1}}
}

func (d draw) first() runKey { return runKey{d.cell.ID, d.seeds[0].From} }

func (v *Verdict) recompute(ctx context.Context, folder *store.Folder, draws []draw) error {
	var keys []runKey
	for _, d := range draws {
		if d.block == nil {
			keys = append(keys, d.first())
		}
	}
	stored, err := storedRows(folder, keys)
	if err != nil {
		return err
	}
	for _, d := range draws {
		found, err := d.differences(ctx, stored)
		if err != nil {
			return err
		}
		if v.Recomputed += d.seeds.Count(); len(found) > 0 {
			what := "seed"
			if d.block != nil {
				what = "the block from seed"
			}
			v.Mismatches = append(v.Mismatches, fmt.Sprintf("%s %d of %s: %s", what, d.seeds[0].From, Describe(d.cell), strings.Join(found, "; ")))
		}
	}
	slices.Sort(v.Mismatches)
	return nil
}

func (d draw) differences(ctx context.Context, stored map[runKey]Row) (found []string, err error) {
	use := func(b *experiments.Batch) error {
		if d.block != nil {
			d.block.Add(b)
		} else if row, ok := stored[d.first()]; ok {
			found = differences(b.Kind, row, rowOf(b.Columns, b.Failures, 0))
		} else {
			found = []string{"its row is missing"}
		}
		return nil
	}
	for span := range spansOf(d.cell, d.seeds) {
		if err := computeSpan(ctx, newSoloHost(), span, use); err != nil {
			return nil, err
		}
	}
	if d.block != nil {
		found = d.block.Differences()
	}
	return found, nil
}
