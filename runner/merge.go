package runner

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
)

// Merged is what [Merge] did for one experiment.
type Merged struct {
	Name    string
	Sources []string
	// Added counts the runs that the folder lacked.
	Added int64
}

// Merge copies into out the runs of the sources that it lacks, and summarises.
// It changes no source, and may be interrupted and repeated.
func Merge(ctx context.Context, out string, sources []string, kinds []*experiments.Kind) ([]Merged, error) {
	var merged []Merged
	for _, source := range sources {
		names, err := ExperimentsIn(source)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if err := store.CheckMerge(out, source, name, kinds); err != nil {
				return nil, err
			}
			i := slices.IndexFunc(merged, func(m Merged) bool { return m.Name == name })
			if i < 0 {
				i, merged = len(merged), append(merged, Merged{Name: name})
			}
			merged[i].Sources = append(merged[i].Sources, source)
		}
	}
	for i := range merged {
		m := &merged[i]
		for _, source := range m.Sources {
			added, err := store.Merge(ctx, out, source, m.Name, kinds, func(w *store.Writer, spans []experiments.Span) error {
				folder, err := store.Read(source, m.Name, kinds)
				if err != nil {
					return err
				}
				return recomputeInto(ctx, w, newReviver(folder), spans)
			})
			if err != nil {
				return nil, err
			}
			m.Added += added
		}
		if _, err := store.Summarize(out, m.Name, kinds); err != nil {
			return nil, err
		}
	}
	return merged, nil
}

// recomputeInto stores runs that a source holds only in a total that overlaps
// the destination's, and so cannot be split.
func recomputeInto(ctx context.Context, w *store.Writer, reviver *reviver, spans []experiments.Span) error {
	for _, span := range spans {
		cell, err := reviver.revive(span.Cell)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		fit := reviver.memory / 2 / (cell.Kind.CostOf(cell).Bytes + workerBytes)
		group.SetLimit(int(max(min(int64(runtime.GOMAXPROCS(0)), fit), 1)))
		for part := range spansOf(cell, seeds.Set{{From: span.Seed, To: span.Seed + int64(span.Count)}}) {
			if ctx.Err() != nil {
				break
			}
			group.Go(func() error { return computeSpan(ctx, new(soloHost), part, w.NewStage().Append) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// ExperimentsIn names the experiments in a folder of results, which must have some.
func ExperimentsIn(out string) ([]string, error) {
	names, err := store.List(out)
	if err == nil && len(names) == 0 {
		err = &InputError{fmt.Errorf("%s holds no results; give the folder that was the --out of `run`", out)}
	}
	return names, err
}
