package store

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/disk"
)

// summaryColumn is a column of the summary, and how to get it. One of count
// and estimate is set.
type summaryColumn struct {
	columnar.Field
	count    func(*experiments.Summary) int64
	estimate func(*experiments.Summary) float64
}

func summaryColumns(kind *experiments.Kind) (columns []summaryColumn) {
	count := func(name string, of func(*experiments.Summary) int64) {
		columns = append(columns, summaryColumn{Name: name, Type: experiments.Int, count: of})
	}
	count("runs", func(s *experiments.Summary) int64 { return s.Runs })
	count("failed", func(s *experiments.Summary) int64 { return s.Failed })
	for i, result := range kind.Results {
		var suffixes []string
		switch result.Type {
		case experiments.Bool:
			suffixes = []string{"p", "lo", "hi"}
		case experiments.Int, experiments.Float:
			count(result.Name+"_n", func(s *experiments.Summary) int64 { return s.Stats[i].N })
			suffixes = []string{"mean", "sd", "lo", "hi", "min", "median", "q90", "max"}
		}
		if result.Theory != nil && suffixes != nil {
			suffixes = append(suffixes, "theory")
		}
		for _, suffix := range suffixes {
			field, of := columnar.Field{Name: result.Name + "_" + suffix, Type: experiments.Float, Unit: result.Unit}, estimates[suffix]
			columns = append(columns, summaryColumn{Field: field, estimate: func(s *experiments.Summary) float64 { return of(&s.Stats[i]) }})
		}
	}
	return columns
}

var estimates = map[string]func(*experiments.Stat) float64{
	"p":      func(s *experiments.Stat) float64 { return s.Mean },
	"mean":   func(s *experiments.Stat) float64 { return s.Mean },
	"sd":     func(s *experiments.Stat) float64 { return s.SD },
	"lo":     func(s *experiments.Stat) float64 { return s.Lo },
	"hi":     func(s *experiments.Stat) float64 { return s.Hi },
	"min":    func(s *experiments.Stat) float64 { return s.Min },
	"median": func(s *experiments.Stat) float64 { return s.Median },
	"q90":    func(s *experiments.Stat) float64 { return s.Q90 },
	"max":    func(s *experiments.Stat) float64 { return s.Max },
	"theory": func(s *experiments.Stat) float64 { return s.Theory },
}

func summaryLayout(kind *experiments.Kind) *columnar.Layout {
	layout := &columnar.Layout{Rows: columnar.Cells, Params: kind.Params}
	for _, column := range summaryColumns(kind) {
		layout.Columns = append(layout.Columns, column.Field)
	}
	return layout
}

// summaryCells is the cells that have runs and that the query wants, in order.
func (f *Folder) summaryCells(q Query) []*experiments.Cell {
	return slices.DeleteFunc(f.Cells(), func(cell *experiments.Cell) bool {
		return !q.wants(cell) || len(f.covered[RunsTable][cell.ID])+len(f.covered[blocksTable][cell.ID]) == 0
	})
}

// scanSummary derives the summary anew, so that it is never behind the runs.
func (f *Folder) scanSummary(q Query, yield func(*columnar.Chunk) error) error {
	layout, columns := summaryLayout(f.Kind), summaryColumns(f.Kind)
	var chunk columnar.Chunk
	for cells := range slices.Chunk(f.summaryCells(q), 1024) {
		summaries, err := f.Summaries(cells)
		if err != nil {
			return err
		}
		chunk.Reset(layout)
		chunk.Rows = len(cells)
		for row, cell := range cells {
			chunk.Spans = append(chunk.Spans, experiments.Span{Cell: cell, Count: 1, Row: row})
		}
		for i, column := range columns {
			column.fill(&chunk.Columns[i], summaries)
		}
		if err := yield(&chunk); err != nil {
			return err
		}
	}
	return nil
}

func (c summaryColumn) fill(values *experiments.Column, summaries []experiments.Summary) {
	for i := range summaries {
		if c.count != nil {
			values.Ints = append(values.Ints, c.count(&summaries[i]))
		} else {
			values.Floats = append(values.Floats, c.estimate(&summaries[i]))
		}
	}
}

// Summarize reads an experiment's results and brings summary.parquet up to date.
func Summarize(out, name string, kinds []*experiments.Kind) (*Folder, error) {
	return summarize(disk.Disk{}, func() error { return nil }, func() (*Folder, error) { return Read(out, name, kinds) })
}

// summarize needs no lock. If another process commits and finishes meanwhile,
// its summary may have been replaced by this older one, so this starts again.
// A process that is still live will write its own later; closed waits until
// this one is not.
func summarize(d disk.Disk, closed func() error, read func() (*Folder, error)) (*Folder, error) {
	for tries := 1; ; tries++ {
		f, err := read()
		if err != nil {
			return nil, err
		}
		if f.Stale != nil && f.summaryIsCurrent() {
			return f, nil // it has theory that a stand-in would lose
		}
		err = f.writeSummary(d)
		if errors.Is(err, fs.ErrNotExist) && tries < 3 {
			continue // a run that started just now cleared the temporary file
		}
		if err = cmp.Or(err, closed()); err != nil {
			return nil, err
		}
		if !f.grew() || anyLive(f.dir) {
			return f, nil
		}
	}
}

// summaryIsCurrent reports whether the summary is at least as new as every file.
func (f *Folder) summaryIsCurrent() bool {
	summary, err := os.Stat(f.path(summaryFile))
	return err == nil && !slices.ContainsFunc(f.files, func(file storedFile) bool {
		info, err := os.Stat(f.path(file.key()))
		return err != nil || info.ModTime().After(summary.ModTime())
	})
}

// grew reports whether runs were committed since the folder was read.
func (f *Folder) grew() bool {
	hashes := map[string]uint64{}
	for _, file := range f.files {
		hashes[file.key()] = file.piecesHash
	}
	for _, table := range []string{RunsTable, blocksTable} {
		names, _ := f.candidates(table)
		for _, name := range names {
			file, differs := storedFile{table: table, name: name}, false
			err := withPart(f.path(file.key()), func(p *part) error {
				differs = p.sections[piecesSection].hash != hashes[file.key()]
				return nil
			})
			if differs && err == nil {
				return true
			}
		}
	}
	return false
}

func (f *Folder) writeSummary(d disk.Disk) error {
	if err := checkPlace(f.dir, f.Kind); err != nil {
		return err
	}
	var content bytes.Buffer
	layout := summaryLayout(f.Kind)
	groups, err := layout.WriteGroups(&content, func(yield func(*columnar.Chunk) error) error {
		return f.scanSummary(Query{}, yield)
	})
	if err != nil {
		return err
	}
	for i := range groups {
		groups[i].Cells = nil // nothing looks a cell up in this file
	}
	end, err := ending(layout, header{Kind: declare(f.Kind)}, nil, groups)
	if err != nil {
		return err
	}
	content.Write(end)
	return f.replace(d, summaryFile, "summary", content.Bytes())
}

// replace makes one of the folder's single files hold the content, if it does not yet.
func (f *Folder) replace(d disk.Disk, name, owner string, content []byte) error {
	if info, err := os.Stat(f.path(name)); err == nil && info.Size() == int64(len(content)) {
		if old, _ := os.ReadFile(f.path(name)); bytes.Equal(old, content) {
			return nil
		}
	}
	if err := os.MkdirAll(f.path(tempDir), 0o777); err != nil {
		return err
	}
	return d.Replace(f.path(name), f.path(tempDir, owner), disk.Bytes(content))
}
