package store

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/internal/wire"
	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/stats"
)

// draft is a file being written: row groups in a temporary file, and their
// index in memory.
type draft struct {
	writer *Writer
	// name is empty until the first commit, unless the draft replaces a file.
	name   string
	temp   *disk.Temp
	groups []columnar.Group
	size   int64
	rows   int64
	builds []string
	pieces []*piece
	// byKey has several pieces for a key only if they are totals that were
	// merged in. Those stay apart so that a later merge can supersede them.
	byKey map[pieceKey][]*piece
}

// piece is a [storedPiece] that can still grow.
type piece struct {
	cell *experiments.Cell
	extent
	totals stats.Sum
}

type pieceKey struct {
	cell, block int64
	counts      seeds.Range
}

func (d *draft) start() (err error) {
	if d.temp == nil {
		if d.temp, err = d.writer.createTemp(); err == nil {
			_, err = io.WriteString(d.temp, columnar.Magic)
		}
	}
	return err
}

func (d *draft) addGroup(group columnar.Group, data []byte) error {
	if err := d.start(); err != nil {
		return err
	}
	d.groups, d.size, d.rows = append(d.groups, group), d.size+group.Size, d.rows+group.Rows
	_, err := d.temp.Write(data)
	return err
}

// eachGroup reads back the groups written so far.
func (d *draft) eachGroup(visit func(columnar.Group, []byte) error) error {
	var data []byte
	for _, group := range place(d.groups) {
		data = slices.Grow(data[:0], int(group.Size))[:group.Size]
		if _, err := d.temp.ReadAt(data, group.offset); err != nil {
			return err
		}
		if err := visit(group.Group, data); err != nil {
			return err
		}
	}
	return nil
}

// successor is a draft with the same name and index, and no rows yet.
func (d *draft) successor() *draft {
	return &draft{writer: d.writer, name: d.name, builds: d.builds, pieces: d.pieces, byKey: d.byKey}
}

// decode yields the rows written so far.
func (d *draft) decode(layout *columnar.Layout, yield func(*columnar.Chunk) error) error {
	decoder := columnar.Decoder{Layout: layout, Cell: d.writer.Folder.cell}
	return d.eachGroup(func(group columnar.Group, data []byte) error { return decoder.Decode(data, group, yield) })
}

// cover notes that the draft holds an extent of a cell. Extents with different
// blocks are kept apart. In a recorded table totals is nil.
func (d *draft) cover(cell *experiments.Cell, block int64, e extent, totals []byte) {
	key := pieceKey{cell.ID, block, e.counts}
	if pieces := d.byKey[key]; len(pieces) > 0 {
		pieces[0].extend(e, totals)
	} else {
		d.newPiece(cell, key).extend(e, totals)
	}
}

func (d *draft) newPiece(cell *experiments.Cell, key pieceKey) *piece {
	if d.byKey == nil {
		d.byKey = map[pieceKey][]*piece{}
	}
	p := &piece{cell: cell, counts: key.counts}
	d.byKey[key], d.pieces = append(d.byKey[key], p), append(d.pieces, p)
	return p
}

// yield drops the totals of exactly these seeds of one block, if whole pieces
// make them up, and reports whether it did.
func (d *draft) yield(cell int64, these seeds.Set) bool {
	key := pieceKey{cell, blockOf(these[0].From).From, whole}
	inside := func(p *piece) bool { return len(p.seeds.Minus(these)) == 0 }
	var count int64
	for _, p := range d.byKey[key] {
		if inside(p) {
			count += p.seeds.Count()
		}
	}
	if count != these.Count() {
		return false
	}
	for _, p := range d.byKey[key] {
		if inside(p) {
			p.seeds = nil
		}
	}
	d.byKey[key] = slices.DeleteFunc(d.byKey[key], inside)
	return true
}

func (p *piece) extend(e extent, totals []byte) {
	for _, r := range e.seeds {
		p.seeds = p.seeds.Add(r)
	}
	p.totals.Add(totals, len(p.cell.Kind.Results))
}

func (d *draft) credit(builds ...string) {
	for _, build := range builds {
		if !slices.Contains(d.builds, build) {
			d.builds = append(d.builds, build)
		}
	}
}

// ending is the draft's index and footer.
func (d *draft) ending(layout *columnar.Layout) ([]byte, error) {
	f := d.writer.Folder
	var pieces wire.Writer
	var stored storedPiece
	cells := make([]*experiments.Cell, 0, len(d.pieces))
	for _, p := range d.pieces {
		if len(p.seeds) == 0 {
			continue // it yielded
		}
		cells, stored.cell, stored.extent = append(cells, p.cell), p.cell.ID, p.extent
		stored.values = appendValues(stored.values[:0], p.cell, f.defaults)
		stored.totals = p.totals.Stored(len(f.Kind.Results))
		stored.write(&pieces)
	}
	return ending(layout, header{Kind: declare(f.Kind), Data: dataOf(f.Kind, cells), Builds: d.builds}, pieces, d.groups)
}

func (d *draft) discard() {
	if d != nil && d.temp != nil {
		d.temp.Discard()
	}
}

// thisBuild names this program and its CPU.
var thisBuild = sync.OnceValue(func() string {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Path + " " + info.Main.Version
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s/%s %s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, cpuid.CPU.BrandName))
})
