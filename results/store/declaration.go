package store

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/stats"
)

// declaration is what stored results need to know of their kind. It lets any
// build read them, and tell whether its own kind would give the same.
type declaration struct {
	Name    string           `json:"name"`
	Version int              `json:"version"`
	Params  []declaredColumn `json:"params"`
	Results []declaredColumn `json:"results"`
	Tables  []declaredTable  `json:"tables,omitempty"`
}

type declaredColumn struct {
	Name    string           `json:"name"`
	Type    string           `json:"type"`
	Unit    experiments.Unit `json:"unit,omitempty"`
	Default json.RawMessage  `json:"default,omitempty"`
}

type declaredTable struct {
	Name    string           `json:"name"`
	Counted string           `json:"counted,omitempty"`
	Columns []declaredColumn `json:"columns"`
}

var typeNames = []string{experiments.Bool: "bool", experiments.Int: "int", experiments.Float: "float",
	experiments.Text: "text", experiments.File: "file", experiments.IntList: "int list"}

func (c declaredColumn) valueType() experiments.Type {
	return experiments.Type(max(slices.Index(typeNames, c.Type), 0))
}

// defaultsOf gives each parameter's default, as a cell would hold it.
func defaultsOf(kind *experiments.Kind) []any {
	defaults := make([]any, len(kind.Params))
	for i := range defaults {
		defaults[i], _ = kind.Params[i].Accept(kind.Params[i].Default) // Kind.Check has passed it
	}
	return defaults
}

func declare(kind *experiments.Kind) json.RawMessage {
	d := declaration{Name: kind.Name, Version: kind.Version, Results: declareColumns(kind.Results)}
	for i, value := range defaultsOf(kind) {
		p := &kind.Params[i]
		d.Params = append(d.Params, declaredColumn{p.Name, typeNames[p.Type], p.Unit, mustMarshal(value)})
	}
	for _, table := range kind.Tables {
		d.Tables = append(d.Tables, declaredTable{table.Name, table.Counted, declareColumns(table.Columns)})
	}
	return mustMarshal(d)
}

func mustMarshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func declareColumns(results []experiments.Result) (columns []declaredColumn) {
	for _, r := range results {
		columns = append(columns, declaredColumn{Name: r.Name, Type: typeNames[r.Type], Unit: r.Unit})
	}
	return columns
}

// standIn makes a kind that describes stored results, and can compute nothing.
func standIn(declared json.RawMessage) (*experiments.Kind, error) {
	var d declaration
	if err := json.Unmarshal(declared, &d); err != nil {
		return nil, err
	}
	kind := &experiments.Kind{Name: d.Name, Version: d.Version, Results: resultsOf(d.Results)}
	for _, p := range d.Params {
		value, err := p.defaultValue()
		if err != nil {
			return nil, err
		}
		kind.Params = append(kind.Params, experiments.Param{Name: p.Name, Type: p.valueType(), Unit: p.Unit, Default: value})
	}
	for _, table := range d.Tables {
		kind.Tables = append(kind.Tables, experiments.Table{Name: table.Name, Counted: table.Counted, Columns: resultsOf(table.Columns)})
	}
	return kind, nil
}

func (c declaredColumn) defaultValue() (value any, err error) {
	if err = json.Unmarshal(c.Default, &value); value != nil && c.valueType() == experiments.Int {
		return json.Number(c.Default).Int64()
	}
	return value, err
}

func resultsOf(columns []declaredColumn) (results []experiments.Result) {
	for _, c := range columns {
		results = append(results, experiments.Result{Name: c.Name, Type: c.valueType(), Unit: c.Unit})
	}
	return results
}

// changeError says why results of one kind cannot be continued with another.
type changeError struct{ what string }

func (e *changeError) Error() string { return e.what }

func changed(format string, args ...any) error { return &changeError{fmt.Sprintf(format, args...)} }

// compareKinds allows a kind to have gained parameters, results and tables.
func compareKinds(stored, now *experiments.Kind) error {
	if stored.Name != now.Name {
		return changed("the kind changed from %s to %s", stored.Name, now.Name)
	}
	if stored.Version != now.Version {
		return changed("kind %s changed from version %d to version %d, which computes differently", now.Name, stored.Version, now.Version)
	}
	before, after := defaultsOf(stored), defaultsOf(now)
	for i, p := range stored.Params {
		at := now.ParamIndex(p.Name)
		if at < 0 || now.Params[at].Type != p.Type || now.Params[at].Unit != p.Unit {
			return changed("kind %s no longer has the parameter %s, or has it with another type or unit", now.Name, p.Name)
		}
		if before[i] != after[at] {
			return changed("the default of %s in kind %s changed from %s to %s", p.Name, now.Name, p.Format(before[i]), p.Format(after[at]))
		}
	}
	for _, table := range stored.Tables {
		at := now.TableIndex(table.Name)
		if at < 0 || (now.Tables[at].Counted == "") != (table.Counted == "") {
			return changed("kind %s no longer has the table %s, or counts it differently", now.Name, table.Name)
		}
		if err := compareColumns(now, table.Columns, now.Tables[at].Columns); err != nil {
			return err
		}
	}
	return compareColumns(now, stored.Results, now.Results)
}

func compareColumns(kind *experiments.Kind, stored, now []experiments.Result) error {
	for _, old := range stored {
		if !slices.ContainsFunc(now, func(r experiments.Result) bool {
			return r.Name == old.Name && r.Type == old.Type && r.Unit == old.Unit
		}) {
			return changed("kind %s no longer has the column %s, or has it with another type or unit", kind.Name, old.Name)
		}
	}
	return nil
}

// origin is the kind as a file declares it, and where its parameters and
// results are in the kind that the folder is read with.
type origin struct {
	kind            *experiments.Kind
	params, results []int
	now             *experiments.Kind
}

func newOrigin(stored, now *experiments.Kind) (*origin, error) {
	o := &origin{kind: stored, now: now}
	for _, p := range stored.Params {
		o.params = append(o.params, now.ParamIndex(p.Name))
	}
	for _, r := range stored.Results {
		o.results = append(o.results, now.ResultIndex(r.Name))
	}
	return o, compareKinds(stored, now)
}

// totalsOf gives a piece's totals with the results that the kind has now.
func (o *origin) totalsOf(piece *storedPiece) []byte {
	if o.kind == o.now || len(piece.totals) == 0 {
		return piece.totals
	}
	return stats.Widen(piece.totals, o.results, len(o.now.Results))
}
