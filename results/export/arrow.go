package export

import (
	"io"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

var arrowTypes = map[experiments.Type]arrow.DataType{
	experiments.Bool:    arrow.FixedWidthTypes.Boolean,
	experiments.Int:     arrow.PrimitiveTypes.Int64,
	experiments.Float:   arrow.PrimitiveTypes.Float64,
	experiments.Text:    arrow.BinaryTypes.String,
	experiments.IntList: arrow.ListOf(arrow.PrimitiveTypes.Int64),
}

func writeArrow(w io.Writer, layout *columnar.Layout, source Source) error {
	var fields []arrow.Field
	for _, field := range layout.Fields() {
		fields = append(fields, arrow.Field{Name: field.Name, Type: arrowTypes[field.Type], Nullable: true})
	}
	schema := arrow.NewSchema(fields, nil)
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer builder.Release()
	err = source(func(chunk *columnar.Chunk) error {
		builder.Reserve(chunk.Rows)
		appendChunk(builder.Fields(), chunk)
		batch := builder.NewRecordBatch()
		defer batch.Release()
		return file.Write(batch)
	})
	if err != nil {
		return err
	}
	return file.Close()
}

func appendChunk(builders []array.Builder, chunk *columnar.Chunk) {
	next := func() (builder array.Builder) {
		builder, builders = builders[0], builders[1:]
		return builder
	}
	cells := next()
	for _, span := range chunk.Spans {
		appendRepeated(cells, span.Cell.ID, span.Count)
	}
	if chunk.Layout.Rows != columnar.Cells {
		seeds := next().(*array.Int64Builder)
		for i := range chunk.Spans {
			for span, n := &chunk.Spans[i], 0; n < span.Count; n++ {
				seeds.Append(chunk.Seed(span, span.Row+n))
			}
		}
	}
	for i := range chunk.Layout.Params {
		param := next()
		for _, span := range chunk.Spans {
			appendRepeated(param, columnar.ParamValue(span.Cell.Values[i]), span.Count)
		}
	}
	for i := range chunk.Columns {
		appendColumn(next(), chunk, i)
	}
	if chunk.Layout.Rows == columnar.Runs {
		failures := next()
		for row := range chunk.Rows {
			appendRepeated(failures, chunk.Failure(row), 1)
		}
	}
}

func appendColumn(builder array.Builder, chunk *columnar.Chunk, i int) {
	switch column := &chunk.Columns[i]; column.Type {
	case experiments.Int:
		builder.(*array.Int64Builder).AppendValues(column.Ints, validity(column.Ints, func(v int64) bool { return v == experiments.NullInt }))
	case experiments.Float:
		builder.(*array.Float64Builder).AppendValues(column.Floats, validity(column.Floats, math.IsNaN))
	default:
		for row := range chunk.Rows {
			appendRepeated(builder, chunk.Value(i, row), 1)
		}
	}
}

func validity[T any](values []T, isNull func(T) bool) []bool {
	valid := make([]bool, len(values))
	for i, v := range values {
		valid[i] = !isNull(v)
	}
	return valid
}

func appendRepeated(builder array.Builder, value any, n int) {
	switch v := value.(type) {
	case nil:
		builder.AppendNulls(n)
	case bool:
		repeat(builder.(*array.BooleanBuilder).Append, v, n)
	case int64:
		repeat(builder.(*array.Int64Builder).Append, v, n)
	case float64:
		repeat(builder.(*array.Float64Builder).Append, v, n)
	case string:
		repeat(builder.(*array.StringBuilder).Append, strings.ToValidUTF8(v, "\uFFFD"), n)
	case []int64:
		lists := builder.(*array.ListBuilder)
		lists.Append(true)
		lists.ValueBuilder().(*array.Int64Builder).AppendValues(v, nil)
	}
}

func repeat[T any](add func(T), value T, n int) {
	for range n {
		add(value)
	}
}
