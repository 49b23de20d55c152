package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/internal/wire"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// Plan is what an experiment file asks for. The folder keeps the last one, so
// that commands can work without the file.
type Plan struct {
	Name  string
	Kind  *experiments.Kind
	Cells []*experiments.Cell
	Seeds seeds.Range
	// SummaryOnly stores totals of new runs, and no rows.
	SummaryOnly bool
	// Extra is kept for the caller.
	Extra json.RawMessage
}

type planHeader struct {
	From        int64           `json:"from"`
	To          int64           `json:"to"`
	SummaryOnly bool            `json:"summary_only,omitempty"`
	Extra       json.RawMessage `json:"extra,omitempty"`
}

// encode gives the plan's file, whose pieces are the cells with no seeds.
func (p *Plan) encode() ([]byte, error) {
	var pieces wire.Writer
	var piece storedPiece
	defaults := defaultsOf(p.Kind)
	for _, cell := range p.Cells {
		piece.cell, piece.values = cell.ID, appendValues(piece.values[:0], cell, defaults)
		piece.write(&pieces)
	}
	h := header{Kind: declare(p.Kind), Plan: &planHeader{p.Seeds.From, p.Seeds.To, p.SummaryOnly, p.Extra}}
	end, err := ending(noRows, h, pieces, nil)
	return append([]byte(columnar.Magic), end...), err
}

// readPlan fills the folder's plan from its file.
func (f *Folder) readPlan(p *part) (err error) {
	if p.header.Plan == nil {
		return p.damaged("it holds no plan")
	}
	if p.origin, err = f.originOf(p); err != nil {
		return err
	}
	h, plan := p.header.Plan, f.Plan
	plan.Seeds, plan.SummaryOnly, plan.Extra = seeds.Range{From: h.From, To: h.To}, h.SummaryOnly, h.Extra
	return p.eachPiece(func(piece *storedPiece) error {
		known, err := f.learn(piece, p.origin)
		if err == nil {
			plan.Cells = append(plan.Cells, known.cell)
		}
		return err
	})
}

// fingerprint is equal for shards that divide the same work in the same way.
func (p *Plan) fingerprint(split string) string {
	text := fmt.Appendf(declare(p.Kind), "%v %v %q", p.Seeds, p.SummaryOnly, split)
	for _, cell := range p.Cells {
		text = binary.LittleEndian.AppendUint64(text, uint64(cell.ID))
	}
	return fmt.Sprintf("%016x", xxh3.Hash(text))
}
