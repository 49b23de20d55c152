// Package columnar turns rows into Parquet row groups and back.
//
// Arrow writes the page headers and the footer, and does all the reading. The
// values are encoded here, because a column that is constant over a span of
// rows must cost per span, and Arrow's writers cost per row.
package columnar

import (
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/neurosweep/neurosweep/experiments"
)

// Field is a column of a table.
type Field struct {
	Name string
	Type experiments.Type
	Unit experiments.Unit
}

// RowsAre says what a row of a table stands for.
type RowsAre uint8

const (
	// Cells have no seed.
	Cells RowsAre = iota
	// Runs have seeds that count up along a span, and end with an error column.
	Runs
	// Records share the seed of their span.
	Records
)

// Layout is the shape that every table has: cell, seed, the parameters, the
// table's own columns, error. It is used by pointer.
type Layout struct {
	Rows    RowsAre
	Params  []experiments.Param
	Columns []Field

	once   sync.Once
	schema *schema.Schema
}

// RunsLayout is the layout of a kind's runs.
func RunsLayout(kind *experiments.Kind) *Layout {
	return &Layout{Rows: Runs, Params: kind.Params, Columns: fieldsOf(kind.Results)}
}

// RecordsLayout is the layout of a recorded table.
func RecordsLayout(table *experiments.Table) *Layout {
	return &Layout{Rows: Records, Columns: fieldsOf(table.Columns)}
}

func fieldsOf(results []experiments.Result) (fields []Field) {
	for _, r := range results {
		fields = append(fields, Field{r.Name, r.Type, r.Unit})
	}
	return fields
}

// Fields lists every column in order. A data file's column is Text.
func (l *Layout) Fields() []Field {
	fields := []Field{{Name: "cell", Type: experiments.Int}}
	if l.Rows != Cells {
		fields = append(fields, Field{Name: "seed", Type: experiments.Int})
	}
	for i := range l.Params {
		p := &l.Params[i]
		fields = append(fields, Field{p.Column(), storedType(p), p.Unit})
	}
	fields = append(fields, l.Columns...)
	if l.Rows == Runs {
		fields = append(fields, Field{Name: "error", Type: experiments.Text})
	}
	return fields
}

func storedType(p *experiments.Param) experiments.Type {
	if p.Type == experiments.File {
		return experiments.Text
	}
	return p.Type
}

// ParamValue is what a parameter's column holds: for a data file, its path.
func ParamValue(value any) any {
	if file, ok := value.(*experiments.DataFile); ok {
		return file.Path
	}
	return value
}

func (l *Layout) parquetSchema() *schema.Schema {
	l.once.Do(func() {
		var nodes schema.FieldList
		for _, field := range l.Fields() {
			nodes = append(nodes, field.node())
		}
		l.schema = schema.NewSchema(schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)))
	})
	return l.schema
}

func (f Field) node() schema.Node {
	optional := parquet.Repetitions.Optional
	switch f.Type {
	case experiments.Bool:
		return schema.NewBooleanNode(f.Name, optional, -1)
	case experiments.Int:
		return schema.NewInt64Node(f.Name, optional, -1)
	case experiments.Float:
		return schema.NewFloat64Node(f.Name, optional, -1)
	case experiments.IntList:
		element := schema.NewInt64Node("element", parquet.Repetitions.Required, -1)
		return schema.Must(schema.ListOfWithName(f.Name, element, optional, -1))
	default:
		return schema.Must(schema.NewPrimitiveNodeLogical(f.Name, optional, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, -1))
	}
}
