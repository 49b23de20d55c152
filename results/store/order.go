package store

import (
	"cmp"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/seeds"
)

const (
	// windowRows is how many rows are put in order at a time.
	windowRows = 1 << 20
	// windows bounds how often a row group is read, which is once for each
	// window that it has rows of.
	windows   = 16
	chunkRows = 1 << 14
)

// scanner reads the rows of a table's files, in order where that is cheap.
type scanner struct {
	*Folder
	table  string
	layout *columnar.Layout
	yield  func(*columnar.Chunk) error

	rank         map[int64]int
	window, next columnar.Chunk
}

func (s *scanner) scan(wanted coverage) error {
	cells := slices.DeleteFunc(s.Cells(), func(cell *experiments.Cell) bool { return len(wanted.seeds(cell.ID)) == 0 })
	s.rank = make(map[int64]int, len(cells))
	for i, cell := range cells {
		s.rank[cell.ID] = i
	}
	if s.table != RunsTable {
		rows, err := s.rowsAround(wanted)
		if err == nil && rows <= windowRows {
			return s.inOrder(wanted)
		}
		return s.read(wanted, s.pass)
	}
	for i := 0; i < windows && len(cells) > 0; i++ {
		var window coverage
		window, cells = takeWindow(wanted, cells)
		if err := s.inOrder(window); err != nil {
			return err
		}
	}
	return s.read(wanted, s.pass)
}

// takeWindow removes the first runs from wanted, and gives the cells that are left.
func takeWindow(wanted coverage, cells []*experiments.Cell) (window coverage, left []*experiments.Cell) {
	window = coverage{}
	for room := int64(windowRows); room > 0 && len(cells) > 0; {
		id := cells[0].ID
		first := wanted.seeds(id)[0]
		taken := seeds.Set{{From: first.From, To: first.From + min(first.Len(), room)}}
		window.add(id, extent{taken, whole})
		room -= taken.Count()
		if wanted[id][0].seeds[0].From = taken[0].To; taken[0] == first {
			wanted[id][0].seeds = wanted[id][0].seeds[1:]
		}
		if len(wanted.seeds(id)) == 0 {
			delete(wanted, id)
			cells = cells[1:]
		}
	}
	return window, cells
}

// rowsAround counts the rows of the groups that may have wanted ones.
func (s *scanner) rowsAround(wanted coverage) (rows int64, err error) {
	err = s.eachPart(s.table, func(p *part) error {
		groups, err := p.groups()
		for _, group := range groups {
			if wanted.touches(group) {
				rows += group.Rows
			}
		}
		return err
	})
	return rows, err
}

func (s *scanner) read(wanted coverage, use func(*columnar.Chunk) error) error {
	if len(wanted) == 0 {
		return nil
	}
	return s.eachPart(s.table, func(p *part) error {
		return s.scanPart(p, s.table, wanted.touches, func(chunk *columnar.Chunk) error { return use(wanted.keep(chunk)) })
	})
}

func (s *scanner) inOrder(wanted coverage) error {
	s.window.Reset(s.layout)
	err := s.read(wanted, func(chunk *columnar.Chunk) error {
		s.window.Append(chunk)
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(s.window.Spans, func(a, b experiments.Span) int {
		return cmp.Or(s.rank[a.Cell.ID]-s.rank[b.Cell.ID], cmp.Compare(a.Seed, b.Seed), a.Row-b.Row)
	})
	part := s.window
	for spans := s.window.Spans; len(spans) > 0; spans = spans[len(part.Spans):] {
		n := 0
		for rows := 0; n < len(spans) && rows < chunkRows; n++ {
			rows += spans[n].Count
		}
		part.Spans = spans[:n]
		if err := s.pass(&part); err != nil {
			return err
		}
	}
	return nil
}

// pass yields the rows in a chunk's spans, as a chunk of nothing else.
func (s *scanner) pass(chunk *columnar.Chunk) error {
	s.next.Reset(s.layout)
	if s.next.Append(chunk); s.next.Rows == 0 {
		return nil
	}
	return s.yield(&s.next)
}
