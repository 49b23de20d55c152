package columnar

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/neurosweep/neurosweep/experiments"
)

// ReadColumns reads any flat Parquet file of at most maxValues values. Numbers
// become Float columns, NaN where null, and all else Text, empty where null.
// The unnamed index that pandas adds is left out.
//
// It does without Arrow's pqarrow, which would have every build compile gRPC
// and protobuf, and every start of the program set them up.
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
	whole, err := file.NewParquetReader(source)
	if err != nil {
		return nil, nil, fmt.Errorf("not a readable Parquet file: %w", err)
	}
	var rows int64
	for group := range whole.NumRowGroups() {
		rows += min(max(whole.RowGroup(group).NumRows(), 0), math.MaxInt64>>16)
	}
	fields := whole.MetaData().Schema
	if width := int64(fields.NumColumns()); rows > maxValues/max(width, 1) {
		return nil, nil, fmt.Errorf("%d rows of %d columns are over the limit of %d values", rows, width, maxValues)
	}
	for i, field := range fields.Columns() {
		if path := field.ColumnPath(); len(path) > 1 || field.MaxRepetitionLevel() > 0 {
			return nil, nil, fmt.Errorf("column %q holds lists or records; give each input a column of its own", path[0])
		}
		if strings.HasPrefix(field.Name(), "__index_level_") {
			continue
		}
		column := experiments.Column{Type: experiments.Text}
		for group := range whole.NumRowGroups() {
			if err := appendGroup(&column, whole.RowGroup(group), i); err != nil {
				return nil, nil, fmt.Errorf("column %q cannot be read: %w", field.Name(), err)
			}
		}
		names, columns = append(names, field.Name()), append(columns, column)
	}
	return names, columns, nil
}

func appendGroup(column *experiments.Column, group *file.RowGroupReader, i int) error {
	reader, err := group.Column(i)
	if err != nil {
		return err
	}
	part := userColumn{column, reader, int(group.NumRows())}
	logical := reader.Descriptor().LogicalType()
	switch reader.Type() {
	case parquet.Types.Boolean:
		return part.appendTexts(strconv.FormatBool)
	case parquet.Types.Float:
		return part.appendNumbers(func(x float32) float64 { return float64(x) })
	case parquet.Types.Double:
		return part.appendNumbers(func(x float64) float64 { return x })
	case parquet.Types.Int32:
		return part.appendIntegers[int32, uint32](logical)
	case parquet.Types.Int64:
		return part.appendIntegers[int64, uint64](logical)
	case parquet.Types.Int96:
		return part.appendTexts(func(t parquet.Int96) string { return t.ToTime().String() })
	case parquet.Types.ByteArray:
		return appendBytes[parquet.ByteArray](part, logical)
	default:
		return appendBytes[parquet.FixedLenByteArray](part, logical)
	}
}

// userColumn is one row group of a column that is being read.
type userColumn struct {
	*experiments.Column
	reader file.ColumnChunkReader
	rows   int
}

func (c userColumn) appendIntegers[T int32 | int64, Unsigned uint32 | uint64](logical schema.LogicalType) error {
	switch meaning := logical.(type) {
	case schema.DecimalLogicalType:
		return c.appendNumbers(func(n T) float64 { return decimal(big.NewInt(int64(n)), meaning) })
	case schema.IntLogicalType:
		if !meaning.IsSigned() {
			return c.appendNumbers(func(n T) float64 { return float64(Unsigned(n)) })
		}
	case schema.DateLogicalType:
		return c.appendTexts(func(n T) string { return fmt.Sprint("date ", n) })
	case schema.TimeLogicalType, schema.TimestampLogicalType:
		return c.appendTexts(func(n T) string { return fmt.Sprint("time ", n) })
	}
	return c.appendNumbers(func(n T) float64 { return float64(n) })
}

func appendBytes[T ~[]byte](c userColumn, logical schema.LogicalType) error {
	switch meaning := logical.(type) {
	case schema.Float16LogicalType:
		return c.appendNumbers(func(b T) float64 { return float64(float16.FromLEBytes(b).Float32()) })
	case schema.DecimalLogicalType:
		return c.appendNumbers(func(b T) float64 {
			digits := new(big.Int).SetBytes(b)
			if b[0] >= 0x80 { // two's complement
				digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
			}
			return decimal(digits, meaning)
		})
	}
	return c.appendTexts(func(b T) string { return string(b) })
}

// decimal rounds once, as if the number were read from text.
func decimal(digits *big.Int, meaning schema.DecimalLogicalType) float64 {
	number, _ := strconv.ParseFloat(fmt.Sprint(digits, "e", -meaning.Scale()), 64)
	return number
}

func (c userColumn) appendNumbers[T any](number func(T) float64) error {
	c.Type = experiments.Float
	return c.appendValues(&c.Floats, math.NaN(), number)
}

func (c userColumn) appendTexts[T any](text func(T) string) error {
	return c.appendValues(&c.Texts, "", text)
}

func (c userColumn) appendValues[T, V any](into *[]V, null V, convert func(T) V) error {
	if c.rows == 0 {
		return nil
	}
	levels := make([]int16, c.rows)
	present, err := readPresent(c.reader, make([]T, c.rows), levels)
	if err != nil {
		return err
	}
	for _, level := range levels {
		value := null
		if level == c.reader.Descriptor().MaxDefinitionLevel() {
			value, present = convert(present[0]), present[1:]
		}
		*into = append(*into, value)
	}
	return nil
}
