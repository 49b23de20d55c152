// Package parquettest reads Parquet for tests as an outside reader would: by
// its footer, with Arrow alone.
package parquettest

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// Read gives a file's column names and rows. A value is nil, a bool, an int64,
// a float64, a string or a []int64.
func Read(t testing.TB, data []byte) (names []string, rows [][]any) {
	t.Helper()
	whole, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("a Parquet file does not open: %v", err)
	}
	rows = make([][]any, whole.NumRows())
	for i, field := range whole.MetaData().Schema.Columns() {
		names = append(names, field.ColumnPath()[0])
		var values []any
		for group := range whole.NumRowGroups() {
			values = append(values, column(t, whole.RowGroup(group), i)...)
		}
		if len(values) != len(rows) {
			t.Fatalf("column %s has %d values for %d rows", names[i], len(values), len(rows))
		}
		for row, value := range values {
			rows[row] = append(rows[row], value)
		}
	}
	return names, rows
}

func column(t testing.TB, group *file.RowGroupReader, i int) []any {
	reader, err := group.Column(i)
	if err != nil {
		t.Fatal(err)
	}
	switch reader.Type() {
	case parquet.Types.Boolean:
		return values[bool](t, reader)
	case parquet.Types.Int64:
		return values[int64](t, reader)
	case parquet.Types.Double:
		return values[float64](t, reader)
	}
	texts := values[parquet.ByteArray](t, reader)
	for row, text := range texts {
		if text != nil {
			texts[row] = string(text.(parquet.ByteArray))
		}
	}
	return texts
}

func values[T any](t testing.TB, reader file.ColumnChunkReader) (all []any) {
	const batch = 1 << 10
	typed := reader.(interface {
		ReadBatch(int64, []T, []int16, []int16) (int64, int, error)
	})
	isList := reader.Descriptor().MaxRepetitionLevel() > 0
	for reader.HasNext() {
		present, definition, repetition := make([]T, batch), make([]int16, batch), make([]int16, batch)
		levels, _, err := typed.ReadBatch(batch, present, definition, repetition)
		if err != nil {
			t.Fatal(err)
		}
		for n, level := range definition[:levels] {
			var value any
			if level == reader.Descriptor().MaxDefinitionLevel() {
				value, present = present[0], present[1:]
			}
			if !isList || level == 0 {
				all = append(all, value)
				continue
			}
			if repetition[n] == 0 {
				all = append(all, []int64{})
			}
			if last := len(all) - 1; value != nil {
				all[last] = append(all[last].([]int64), value.(int64))
			}
		}
	}
	if err := reader.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}
