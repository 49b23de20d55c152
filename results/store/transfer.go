package store

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

// copiedWhole is the size of rows from which a file is worth copying without
// decoding. The rows of smaller files are joined into larger groups.
const copiedWhole = 256 << 10

// transfer adds to the table what a file has and held lacks, and extends held
// by it. It leaves out the groups in lost, and so the runs that they are part of.
func (t *table) transfer(ctx context.Context, p *part, held coverage, lost []placedGroup) error {
	if t.name == blocksTable {
		return t.transferBlocks(p, held)
	}
	f, fresh, overlaps := t.writer.Folder, coverage{}, false
	void := t.voidedBy(lost)
	err := p.eachPiece(func(piece *storedPiece) error {
		overlaps = overlaps || len(held.overlap(piece.cell, piece.extent)) > 0
		for _, lack := range held.lacking(piece.cell, piece.extent) {
			for _, sound := range void.lacking(piece.cell, lack) {
				fresh.add(piece.cell, sound)
			}
		}
		_, err := f.learn(piece, p.origin)
		return err
	})
	if err != nil || len(fresh) == 0 {
		return err
	}
	switch {
	case !overlaps && len(lost) == 0 && !f.outdated(t.name, p) && p.sections[headerSection].offset >= copiedWhole:
		err = t.change(func(d *draft) error { return t.copyPart(d, p) })
	case t.name == RunsTable:
		return t.eachFresh(ctx, p, fresh, lost, func(chunk *columnar.Chunk) error {
			for i := range chunk.Spans {
				held.add(chunk.Spans[i].Cell.ID, extent{seedsOf(&chunk.Spans[i]), whole})
			}
			return t.addRuns(chunk, p.header.Builds...)
		})
	default:
		if err = t.eachFresh(ctx, p, fresh, lost, t.addRows); err == nil {
			err = t.change(func(d *draft) error {
				d.credit(p.header.Builds...)
				fresh.each(func(cell int64, e extent) { d.cover(f.cell(cell), 0, e, nil) })
				return nil
			})
		}
	}
	fresh.each(held.add)
	return err
}

// voidedBy is the runs whose records may be incomplete without the lost groups.
func (t *table) voidedBy(lost []placedGroup) coverage {
	void := coverage{}
	for _, group := range lost {
		for _, cell := range group.Cells {
			if t.name != RunsTable {
				void.add(cell, extent{seeds.Set{group.Seeds}, whole})
			}
		}
	}
	return void
}

func (t *table) eachFresh(ctx context.Context, p *part, fresh coverage, lost []placedGroup, add func(*columnar.Chunk) error) error {
	pick := func(group placedGroup) bool {
		return fresh.touches(group) && !slices.ContainsFunc(lost, func(g placedGroup) bool { return g.offset == group.offset })
	}
	return t.writer.Folder.scanPart(p, t.name, pick, func(chunk *columnar.Chunk) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return add(fresh.keep(chunk))
	})
}

// transferBlocks takes totals that are new, or that go further than those which
// an earlier merge took. It leaves out other overlaps, as totals cannot be split.
func (t *table) transferBlocks(p *part, held coverage) error {
	return p.eachPiece(func(piece *storedPiece) error {
		overlap := held.overlap(piece.cell, piece.extent)
		if overlap.Count() == piece.seeds.Count() {
			return nil
		}
		return t.change(func(d *draft) error {
			if len(overlap) > 0 && !d.yield(piece.cell, overlap) {
				return nil
			}
			held.add(piece.cell, piece.extent)
			d.credit(p.header.Builds...)
			return t.copyPiece(d, piece, p.origin)
		})
	})
}

// rewrite makes a file to replace the given one, from its sound rows that held
// lacks. There is none if nothing is left.
func (w *Writer) rewrite(ctx context.Context, file storedFile, held coverage) (files []sealed, err error) {
	t := &table{writer: w, name: file.table, layout: layoutOf(w.Folder.Kind, file.table), draft: &draft{writer: w, name: file.name}}
	defer t.discard()
	err = w.Folder.open(file, func(p *part) error {
		lost, err := p.lostGroups()
		if err != nil {
			return err
		}
		return t.transfer(ctx, p, held, lost)
	})
	if err != nil {
		return nil, err
	}
	return t.seal(true)
}

func (p *part) lostGroups() (lost []placedGroup, err error) {
	groups, err := p.groups()
	if err != nil {
		return nil, err
	}
	var data []byte
	for _, group := range groups {
		data, err = p.readGroup(group, data)
		if _, damaged := errors.AsType[*damageError](err); damaged {
			lost = append(lost, group)
		} else if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// upgrade rewrites the files that lack columns which the kind has gained, so
// that a table has one schema. Shards take turns, and the first does it all.
func (w *Writer) upgrade(out string, plan *Plan) (err error) {
	turn := newLock(filepath.Join(w.Folder.path(locksDir), "upgrade.lock"))
	turn.Lock() //nolint:errcheck // without locks, shards only repeat each other's work
	defer turn.Close()
	if w.Folder, err = Inspect(out, plan); err != nil {
		return err
	}
	var files []sealed
	defer func() { discardAll(files) }()
	for _, file := range w.Folder.files {
		if !file.outdated {
			continue
		}
		if err := w.Folder.open(file, (*part).check); err != nil {
			return err
		}
		rewritten, err := w.rewrite(context.Background(), file, coverage{})
		if files = append(files, rewritten...); err != nil {
			return err
		}
	}
	return w.publish(files)
}
