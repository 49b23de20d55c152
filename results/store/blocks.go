package store

import (
	"fmt"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/stats"
)

// Block is runs of which only the totals are kept. To check them, compute them
// again and add them.
type Block struct {
	Seeds seeds.Set

	kind          *experiments.Kind
	results       []int // those that the kind had when the block was stored
	stored, again stats.Sum
}

// SmallestBlocks gives, by cell ID, the stored block with the fewest runs.
func (f *Folder) SmallestBlocks() (map[int64]*Block, error) {
	smallest := map[int64]*Block{}
	err := f.eachPart(blocksTable, func(p *part) error {
		return p.eachPiece(func(piece *storedPiece) error {
			if b := smallest[piece.cell]; b == nil || piece.seeds.Count() < b.Seeds.Count() {
				b = &Block{Seeds: piece.seeds.Union(nil), kind: f.Kind, results: p.origin.results}
				b.stored.Add(p.origin.totalsOf(piece), len(f.Kind.Results))
				smallest[piece.cell] = b
			}
			return nil
		})
	})
	return smallest, err
}

// Add takes a batch of the block's runs, computed again.
func (b *Block) Add(batch *experiments.Batch) {
	new(spanCounter).each(columnar.ChunkOf(columnar.RunsLayout(b.kind), batch), func(_ *experiments.Span, totals []byte) {
		b.again.Add(totals, len(b.kind.Results))
	})
}

// Differences compares what was added with what is stored, bar measured times.
func (b *Block) Differences() (differences []string) {
	var stored, again stats.Totals
	b.stored.Load(&stored, len(b.kind.Results))
	b.again.Load(&again, len(b.kind.Results))
	if stored.Runs != again.Runs || stored.Failed != again.Failed {
		differences = append(differences, fmt.Sprintf("%d of %d runs failed, and now %d of %d", stored.Failed, stored.Runs, again.Failed, again.Runs))
	}
	for _, i := range b.results {
		result := &b.kind.Results[i]
		was, is := stored.Tallies[i].Stat(result.Type), again.Tallies[i].Stat(result.Type)
		if !result.Timed && fmt.Sprint(was) != fmt.Sprint(is) { // as text, NaN equals itself
			differences = append(differences, fmt.Sprintf("the totals of %s differ: its mean was %v, and is now %v", result.Name, was.Mean, is.Mean))
		}
	}
	return differences
}
