package columnar

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/neurosweep/neurosweep/experiments"
)

// ReadColumns reads any flat Parquet file of at most maxValues values. Numbers
// become Float columns, NaN where null, and all else Text, empty where null.
// The unnamed index that pandas adds is left out.
func ReadColumns(path string, maxValues int64) (names []string, columns []experiments.Column, err error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	defer func() { // Arrow panics on some malformed files.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("not a readable Parquet file: %v", cause)
		}
	}()
	table, err := readTable(source, maxValues)
	if err != nil {
		return nil, nil, err
	}
	defer table.Release()
	for i, field := range table.Schema().Fields() {
		if strings.HasPrefix(field.Name, "__index_level_") {
			continue
		}
		column := experiments.Column{Type: experiments.Text}
		for _, values := range table.Column(i).Data().Chunks() {
			appendArray(&column, values)
		}
		names, columns = append(names, field.Name), append(columns, column)
	}
	return names, columns, nil
}

func readTable(source *os.File, maxValues int64) (arrow.Table, error) {
	whole, err := file.NewParquetReader(source)
	if err != nil {
		return nil, fmt.Errorf("not a readable Parquet file: %w", err)
	}
	description := whole.MetaData()
	if rows, width := whole.NumRows(), int64(description.NumColumns()); rows > maxValues/max(width, 1) {
		return nil, fmt.Errorf("%d rows of %d columns are over the limit of %d values", rows, width, maxValues)
	}
	for i := range description.NumColumns() {
		if path := description.Schema.Column(i).ColumnPath(); len(path) > 1 {
			return nil, fmt.Errorf("column %q holds lists or records; give each input a column of its own", path[0])
		}
	}
	reader, err := pqarrow.NewFileReader(whole, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	return reader.ReadTable(context.Background())
}

func appendArray(column *experiments.Column, values arrow.Array) {
	number := numberAt(values)
	if number != nil {
		column.Type = experiments.Float
	}
	for row := range values.Len() {
		switch {
		case number != nil && values.IsNull(row):
			column.Floats = append(column.Floats, math.NaN())
		case number != nil:
			column.Floats = append(column.Floats, number(row))
		case values.IsNull(row):
			column.Texts = append(column.Texts, "")
		default:
			column.Texts = append(column.Texts, values.ValueStr(row))
		}
	}
}

// numberAt reads a column as numbers, or is nil if it holds something else.
func numberAt(values arrow.Array) func(row int) float64 {
	switch v := values.(type) {
	case *array.Float64:
		return v.Value
	case *array.Float32:
		return func(row int) float64 { return float64(v.Value(row)) }
	case *array.Float16:
		return func(row int) float64 { return float64(v.Value(row).Float32()) }
	case *array.Int64:
		return func(row int) float64 { return float64(v.Value(row)) }
	}
	if id := values.DataType().ID(); !arrow.IsInteger(id) && !arrow.IsDecimal(id) {
		return nil
	}
	return func(row int) float64 {
		number, _ := strconv.ParseFloat(values.ValueStr(row), 64)
		return number
	}
}
