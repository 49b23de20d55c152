package experiments

import (
	"math"
	"slices"
)

// NullInt marks a missing value in an Int column. In a Float column NaN does,
// and in an IntList column nil. Bool and Text are null only in failed runs.
const NullInt int64 = math.MinInt64

// Column holds values of one type, in the slice that matches it.
type Column struct {
	Type     Type
	Bools    []bool
	Ints     []int64
	Floats   []float64
	Texts    []string
	IntLists [][]int64
}

// Reset makes the column n null, false or empty values, reusing its memory.
func (c *Column) Reset(t Type, n int) {
	c.Type = t
	switch t {
	case Bool:
		c.Bools = filled(c.Bools, n, false)
	case Int:
		c.Ints = filled(c.Ints, n, NullInt)
	case Float:
		c.Floats = filled(c.Floats, n, math.NaN())
	case IntList:
		c.IntLists = filled(c.IntLists, n, nil)
	default:
		c.Texts = filled(c.Texts, n, "")
	}
}

func filled[T any](values []T, n int, value T) []T {
	values = slices.Grow(values[:0], n)[:n]
	if n > 0 {
		values[0] = value
	}
	for done := 1; done < n; done *= 2 {
		copy(values[done:], values[:done])
	}
	return values
}

// Len is the number of values.
func (c *Column) Len() int {
	switch c.Type {
	case Bool:
		return len(c.Bools)
	case Int:
		return len(c.Ints)
	case Float:
		return len(c.Floats)
	case IntList:
		return len(c.IntLists)
	default:
		return len(c.Texts)
	}
}

// Value is the value in a row, or nil if it is null.
func (c *Column) Value(row int) any {
	switch c.Type {
	case Bool:
		return c.Bools[row]
	case Int:
		if c.Ints[row] != NullInt {
			return c.Ints[row]
		}
	case Float:
		if !math.IsNaN(c.Floats[row]) {
			return c.Floats[row]
		}
	case IntList:
		if c.IntLists[row] != nil {
			return c.IntLists[row]
		}
	default:
		return c.Texts[row]
	}
	return nil
}

// Slice is some of the rows, sharing their memory.
func (c Column) Slice(from, to int) Column {
	switch c.Type {
	case Bool:
		c.Bools = c.Bools[from:to]
	case Int:
		c.Ints = c.Ints[from:to]
	case Float:
		c.Floats = c.Floats[from:to]
	case IntList:
		c.IntLists = c.IntLists[from:to]
	default:
		c.Texts = c.Texts[from:to]
	}
	return c
}

// Append adds a copy of another column's values.
func (c *Column) Append(other Column) {
	c.Type = other.Type
	c.Bools = append(c.Bools, other.Bools...)
	c.Ints = append(c.Ints, other.Ints...)
	c.Floats = append(c.Floats, other.Floats...)
	c.Texts = append(c.Texts, other.Texts...)
	c.IntLists = append(c.IntLists, other.IntLists...)
}

// Ints wraps values as a column.
func Ints(values []int64) Column { return Column{Type: Int, Ints: values} }

// Floats wraps values as a column.
func Floats(values []float64) Column { return Column{Type: Float, Floats: values} }
