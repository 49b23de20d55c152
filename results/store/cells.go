package store

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/internal/wire"
)

// appendValues writes the values of a cell that differ from the defaults: each
// as its position, its type or 0 for null, and itself.
func appendValues(w wire.Writer, cell *experiments.Cell, defaults []any) wire.Writer {
	for i, value := range cell.Values {
		if value == defaults[i] {
			continue
		}
		if w.Len(i); value == nil {
			w.Len(0)
			continue
		}
		w.Len(int(cell.Kind.Params[i].Type))
		switch v := value.(type) {
		case bool:
			w.Len(boolRank(v))
		case int64:
			w.Int(v)
		case float64:
			w.Float(v)
		case string:
			w.Text(v)
		case *experiments.DataFile:
			w.Text(v.Path)
			w.Text(v.Digest)
		}
	}
	return w
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// readCell rebuilds a cell that was stored under an origin.
func (f *Folder) readCell(id int64, values []byte, from *origin) (*experiments.Cell, error) {
	cell := &experiments.Cell{Kind: f.Kind, ID: id, Values: slices.Clone(f.defaults)}
	r := wire.Reader{Data: values}
	for len(r.Data) > 0 {
		position := r.Uint()
		if position >= uint64(len(from.params)) {
			r.Fail()
			break
		}
		var value any
		switch experiments.Type(r.Uint()) {
		case experiments.Bool:
			value = r.Uint() == 1
		case experiments.Int:
			value = r.Int()
		case experiments.Float:
			value = r.Float()
		case experiments.Text:
			value = r.Text()
		case experiments.File:
			value = f.dataFile(dataRef{Path: r.Text(), Digest: r.Text()})
		}
		cell.Values[from.params[position]] = value
	}
	return cell, r.Err
}

// dataRef names a data file and its content.
type dataRef struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// dataFile lets cells that name the same file share it, as they did when they ran.
func (f *Folder) dataFile(ref dataRef) *experiments.DataFile {
	if f.dataFiles[ref] == nil {
		f.dataFiles[ref] = &experiments.DataFile{Path: ref.Path, Digest: ref.Digest}
	}
	return f.dataFiles[ref]
}

// dataOf lists the data files that the cells name.
func dataOf(kind *experiments.Kind, cells []*experiments.Cell) (refs []dataRef) {
	seen := map[dataRef]bool{}
	for i := range kind.Params {
		if kind.Params[i].Type != experiments.File {
			continue
		}
		for _, cell := range cells {
			if file, ok := cell.Values[i].(*experiments.DataFile); ok && !seen[dataRef{file.Path, file.Digest}] {
				refs = append(refs, dataRef{file.Path, file.Digest})
				seen[refs[len(refs)-1]] = true
			}
		}
	}
	return refs
}

// compareData finds a path that stands for one content in stored and another in now.
func compareData(stored, now []dataRef) error {
	clean := func(ref dataRef) string { return path.Clean(filepath.ToSlash(ref.Path)) }
	digests := map[string]string{}
	for _, ref := range now {
		digests[clean(ref)] = ref.Digest
	}
	for _, ref := range stored {
		if digest, used := digests[clean(ref)]; used && digest != ref.Digest {
			return changed("the content of the data file %s changed", ref.Path)
		}
	}
	return nil
}

// sortCells orders cells by their values, parameter by parameter, nulls first.
func sortCells(cells []*experiments.Cell) {
	if len(cells) == 0 {
		return
	}
	varies := make([]bool, len(cells[0].Values))
	for _, cell := range cells {
		for i, value := range cell.Values {
			varies[i] = varies[i] || value != cells[0].Values[i]
		}
	}
	var varied []int
	for i := range varies {
		if varies[i] {
			varied = append(varied, i)
		}
	}
	slices.SortFunc(cells, func(a, b *experiments.Cell) int {
		for _, i := range varied {
			if order := compareValues(a.Values[i], b.Values[i]); order != 0 {
				return order
			}
		}
		return cmp.Compare(a.ID, b.ID)
	})
}

func compareValues(a, b any) int {
	if a == nil || b == nil {
		return boolRank(a != nil) - boolRank(b != nil)
	}
	switch v := a.(type) {
	case bool:
		return boolRank(v) - boolRank(b.(bool))
	case int64:
		return cmp.Compare(v, b.(int64))
	case float64:
		return cmp.Compare(v, b.(float64))
	case string:
		return cmp.Compare(v, b.(string))
	default:
		return cmp.Compare(a.(*experiments.DataFile).Path, b.(*experiments.DataFile).Path)
	}
}
