package terminal

import (
	"slices"

	"github.com/neurosweep/neurosweep/results/overview"
)

// streamRows is how many rows a [Stream] holds and aligns together.
const streamRows = 10_000

// Stream prints a table of any length, a part at a time, each with its titles.
type Stream struct {
	screen *Screen
	table  overview.Table
}

// Stream starts a table with the given empty columns.
func (s *Screen) Stream(columns []overview.Column) *Stream {
	return &Stream{s, overview.Table{Columns: columns}}
}

// Add takes a row with a cell for each column.
func (s *Stream) Add(cells []string) error {
	if s.table.Len() == streamRows {
		if err := s.print(); err != nil {
			return err
		}
	}
	for i, cell := range cells {
		s.table.Columns[i].Cells = append(s.table.Columns[i].Cells, cell)
	}
	return nil
}

// Close prints the last rows, and a note.
func (s *Stream) Close(note string) error {
	s.table.Notes = []string{note}
	return s.print()
}

// print leaves out columns that hold nothing.
func (s *Stream) print() error {
	part := overview.Table{Notes: s.table.Notes}
	for i, column := range s.table.Columns {
		if slices.ContainsFunc(column.Cells, func(cell string) bool { return cell != overview.Missing }) {
			part.Columns = append(part.Columns, column.Aligned())
		}
		s.table.Columns[i].Cells = nil
	}
	return s.screen.Print(part)
}
