package store

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/seeds"
)

const (
	// A checkpoint replaces a file under smallFile by a longer one, which keeps
	// files few at the price of copying it.
	smallFile = 8 << 20
	// At fullFile or fullGroups a file is committed without waiting. The second
	// bounds the memory that its footer takes.
	fullFile   = 128 << 20
	fullGroups = 128
	// With fewRows, the groups come from checkpoints, and may be tinyGroups.
	fewRows    = 1 << 20
	tinyGroups = 1024
)

// table writes one table of an experiment.
type table struct {
	writer *Writer
	name   string
	layout *columnar.Layout
	// tail is a small file of an earlier process, which the first draft continues.
	tail     *storedFile
	sequence int

	mu       sync.Mutex
	encoders []*encoder
	draft    *draft
	dirty    bool     // the draft has changed since its last commit
	finished []*draft // whole files of records that wait for the next commit
}

// encoder is lent to one worker at a time. Workers take the first that is
// free, so a slow sweep fills one row group, and a fast one as many as it needs.
type encoder struct {
	builder *columnar.Builder
	counter spanCounter
	busy    bool
}

func (w *Writer) newTable(name string) *table {
	t := &table{writer: w, name: name, layout: layoutOf(w.Folder.Kind, name)}
	for _, file := range w.Folder.files {
		match := partName.FindStringSubmatch(file.name)
		if file.table != name || match == nil || match[1] != w.options.Shard.slot() {
			continue
		}
		number, _ := strconv.Atoi(match[2])
		t.sequence = max(t.sequence, number+1)
		if t.tail == nil || file.size < t.tail.size {
			t.tail = &file
		}
	}
	return t
}

// change runs edit on the draft, under the table's lock.
func (t *table) change(edit func(*draft) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.draft == nil {
		t.draft = &draft{writer: t.writer}
		if err := t.continueTail(); err != nil {
			return err
		}
	}
	t.dirty = true
	err := edit(t.draft)
	if t.draft.size >= fullFile || hasFullFooter(len(t.draft.groups), t.draft.rows) {
		t.writer.hurry()
	}
	return err
}

func hasFullFooter(groups int, rows int64) bool {
	return groups >= tinyGroups || groups >= fullGroups && rows > fewRows
}

func isSmall(size int64, groups int, rows int64) bool {
	return size < smallFile && !hasFullFooter(groups, rows)
}

func (t *table) continueTail() error {
	tail := t.tail
	if t.tail = nil; tail == nil {
		return nil
	}
	return t.writer.Folder.open(*tail, func(p *part) error {
		groups, _ := p.groups()
		var rows int64
		for _, group := range groups {
			rows += group.Rows
		}
		if !isSmall(p.sections[headerSection].offset, len(groups), rows) || p.check() != nil {
			return nil // A damaged file stays as it is, for verify to find.
		}
		t.draft.name = tail.name
		return t.copyPart(t.draft, p)
	})
}

// copyPart adds a whole file with the table's layout to a draft, without decoding it.
func (t *table) copyPart(d *draft, p *part) error {
	groups, err := p.groups()
	if err != nil {
		return err
	}
	var data []byte
	for _, group := range groups {
		if data, err = p.readGroup(group, data); err != nil {
			return err
		}
		if err := d.addGroup(group.Group, data); err != nil {
			return err
		}
	}
	d.credit(p.header.Builds...)
	return p.eachPiece(func(piece *storedPiece) error { return t.copyPiece(d, piece, p.origin) })
}

func (t *table) copyPiece(d *draft, piece *storedPiece, from *origin) error {
	known, err := t.writer.Folder.learn(piece, from)
	if err != nil {
		return err
	}
	totals := from.totalsOf(piece)
	if t.name == blocksTable {
		d.newPiece(known.cell, pieceKey{piece.cell, blockOf(piece.seeds[0].From).From, whole}).extend(piece.extent, totals)
	} else {
		d.cover(known.cell, 0, piece.extent, totals)
	}
	return nil
}

func (t *table) blockOf(seed int64) seeds.Range {
	if t.name == blocksTable {
		return blockOf(seed)
	}
	return whole
}

// withEncoder lends an encoder for the length of a call.
func (t *table) withEncoder(use func(*encoder) error) error {
	t.mu.Lock()
	at := slices.IndexFunc(t.encoders, func(e *encoder) bool { return !e.busy })
	if at < 0 {
		at = len(t.encoders)
		t.encoders = append(t.encoders, &encoder{builder: columnar.NewBuilder(t.layout, t.addGroup)})
	}
	e := t.encoders[at]
	e.busy = true
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		e.busy = false
		t.mu.Unlock()
	}()
	return use(e)
}

func (t *table) addGroup(group columnar.Group, data []byte) error {
	return t.change(func(d *draft) error { return d.addGroup(group, data) })
}

// addRows adds rows. What they cover must be added before the next commit.
func (t *table) addRows(chunk *columnar.Chunk) error {
	return t.withEncoder(func(e *encoder) error { return e.builder.Append(chunk) })
}

// addRuns adds runs that the given builds computed: their totals, and in the
// runs table their rows.
func (t *table) addRuns(chunk *columnar.Chunk, builds ...string) error {
	if len(chunk.Spans) == 0 {
		return nil
	}
	if err := t.change(func(d *draft) error { d.credit(builds...); return nil }); err != nil {
		return err
	}
	if t.name == blocksTable {
		chunk = keepRuns(chunk, cutAtBlocks)
	}
	return t.withEncoder(func(e *encoder) error {
		e.counter.each(chunk, func(span *experiments.Span, totals []byte) {
			t.mu.Lock()
			t.draft.cover(span.Cell, t.blockOf(span.Seed).From, extent{seedsOf(span), whole}, totals)
			t.mu.Unlock()
			t.writer.live.add(span.Cell, totals)
		})
		if t.name == blocksTable {
			return nil
		}
		return e.builder.Append(chunk)
	})
}

// cutAtBlocks gives a span's seeds as ranges that each lie in one block.
func cutAtBlocks(span *experiments.Span) (cut seeds.Set) {
	for left := seedsOf(span)[0]; left.Len() > 0; left.From = cut[len(cut)-1].To {
		cut = append(cut, left.Intersect(blockOf(left.From)))
	}
	return cut
}

// sealed is a file that lacks only its ending and its name.
type sealed struct {
	storedFile
	temp   *disk.Temp
	ending []byte
}

// seal takes all that was added since the last commit. Nothing may be added
// meanwhile. Unless it is the last time, a small draft lives on in a copy.
func (t *table) seal(last bool) (files []sealed, err error) {
	if t.dirty {
		if err := t.finishDraft(last); err != nil {
			return nil, err
		}
	}
	for _, d := range t.finished {
		t.christen(d)
		if err := d.start(); err != nil {
			return nil, err
		}
		ending, err := d.ending(t.layout)
		if err != nil {
			return nil, err
		}
		files = append(files, sealed{storedFile{table: t.name, name: d.name}, d.temp, ending})
	}
	t.finished = nil
	return files, nil
}

// finishDraft keeps a small file's row groups in their places in its successor,
// because DuckDB may read the footer of one and the rows of the other.
func (t *table) finishDraft(last bool) error {
	if err := t.flush(); err != nil {
		return err
	}
	d := t.draft
	t.christen(d)
	t.finished, t.draft, t.dirty = append(t.finished, d), nil, false
	if last || !isSmall(d.size, len(d.groups), d.rows) {
		return nil
	}
	t.draft = d.successor()
	return d.eachGroup(t.draft.addGroup)
}

// flush moves the encoders' rows to the draft. No encoder may be in use.
func (t *table) flush() error {
	for _, e := range t.encoders {
		if err := e.builder.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) christen(d *draft) {
	if d.name == "" {
		d.name = fmt.Sprintf("part-%s-%05d-%s%s", t.writer.options.Shard.slot(), t.sequence, disk.Token(), extensionOf(t.name))
		t.sequence++
	}
}

func (t *table) discard() {
	for _, d := range append(t.finished, t.draft) {
		d.discard()
	}
	t.encoders, t.draft, t.finished, t.dirty = nil, nil, nil, false
}
