package columnar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/neurosweep/neurosweep/experiments"
)

// column collects the values of one column of a row group.
type column interface {
	// encode writes the column's pages, and leaves its values in place.
	encode(*pages)
	// size is roughly the memory in use.
	size() int
	reset()
}

// resultColumn is a column whose values change from row to row.
type resultColumn interface {
	column
	add(values *experiments.Column, missing []bool, from, to int)
}

func newResultColumn(t experiments.Type) resultColumn {
	switch t {
	case experiments.Bool:
		return new(boolColumn)
	case experiments.Int:
		return new(intColumn)
	case experiments.Float:
		return new(floatColumn)
	case experiments.IntList:
		return new(listColumn)
	default:
		return &repeatColumn{of: t}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

type boolColumn struct{ present, values bitmap }

func (c *boolColumn) size() int { return c.present.n / 4 }
func (c *boolColumn) reset()    { c.present.reset(); c.values.reset() }

func (c *boolColumn) add(values *experiments.Column, missing []bool, from, to int) {
	if missing == nil {
		c.present.pushOnes(to - from)
		c.values.pushBools(values.Bools[from:to])
		return
	}
	for row := from; row < to; row++ {
		if c.present.push(uint64(oneIf(!missing[row])), 1); !missing[row] {
			c.values.push(uint64(oneIf(values.Bools[row])), 1)
		}
	}
}

func (c *boolColumn) encode(p *pages) {
	levels := appendSized(p.body[:0], c.present.appendHybrid)
	p.data(c.present.n, parquet.Encodings.RLE, appendSized(levels, c.values.appendHybrid))
}

// numbers holds the values that are not null, and which rows those are.
type numbers[T int64 | float64] struct {
	present bitmap
	values  []T
}

func (c *numbers[T]) size() int { return c.present.n/8 + 8*len(c.values) }
func (c *numbers[T]) reset()    { c.present.reset(); c.values = c.values[:0] }

// gather keeps the values of the rows that mask marks, 64 rows at a time.
func (c *numbers[T]) gather(values []T, mask func([]T) uint64) {
	for block := range slices.Chunk(values, 64) {
		word := mask(block)
		c.present.push(word, len(block))
		if bits.OnesCount64(word) == len(block) {
			c.values = append(c.values, block...)
			continue
		}
		kept := c.values
		for ; word != 0; word &= word - 1 {
			kept = append(kept, block[bits.TrailingZeros64(word)])
		}
		c.values = kept
	}
}

type intColumn struct{ numbers[int64] }

func (c *intColumn) add(values *experiments.Column, _ []bool, from, to int) {
	c.gather(values.Ints[from:to], func(block []int64) (word uint64) {
		for i := len(block) - 1; i >= 0; i-- {
			word = 2*word + uint64(oneIf(block[i] != experiments.NullInt))
		}
		return word
	})
}

func (c *intColumn) encode(p *pages) {
	p.integers(c.present.n, appendSized(p.body[:0], c.present.appendHybrid), c.values)
}

type floatColumn struct{ numbers[float64] }

func (c *floatColumn) add(values *experiments.Column, _ []bool, from, to int) {
	c.gather(values.Floats[from:to], func(block []float64) (word uint64) {
		for i := len(block) - 1; i >= 0; i-- {
			word = 2*word + uint64(oneIf(!math.IsNaN(block[i])))
		}
		return word
	})
}

func (c *floatColumn) encode(p *pages) {
	levels := appendSized(p.body[:0], c.present.appendHybrid)
	if d := &p.floats; d.build(c.values) {
		p.dictionary(len(d.entries), appendFloats(nil, d.entries))
		p.data(c.present.n, parquet.Encodings.RLEDict, d.appendIndices(levels))
		return
	}
	p.data(c.present.n, parquet.Encodings.Plain, appendFloats(levels, c.values))
}

func appendFloats(dst []byte, values []float64) []byte {
	dst = slices.Grow(dst, 8*len(values))
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	}
	return dst
}

// The definition levels of a list.
const (
	nullList = iota
	emptyList
	listElement
)

type listColumn struct {
	repetition, definition []byte
	levels                 int
	values                 []int64
}

func (c *listColumn) size() int { return len(c.repetition) + len(c.definition) + 8*len(c.values) }

func (c *listColumn) reset() {
	*c = listColumn{repetition: c.repetition[:0], definition: c.definition[:0], values: c.values[:0]}
}

func (c *listColumn) add(values *experiments.Column, _ []bool, from, to int) {
	for _, list := range values.IntLists[from:to] {
		levels := max(len(list), 1)
		if c.repetition = appendRun(c.repetition, 0, 1, 1); levels > 1 {
			c.repetition = appendRun(c.repetition, 1, levels-1, 1)
		}
		c.definition = appendRun(c.definition, oneIf(list != nil)+oneIf(len(list) > 0), levels, 2)
		c.levels, c.values = c.levels+levels, append(c.values, list...)
	}
}

func (c *listColumn) encode(p *pages) {
	body := appendSized(p.body[:0], func(dst []byte) []byte { return append(dst, c.repetition...) })
	body = appendSized(body, func(dst []byte) []byte { return append(dst, c.definition...) })
	p.integers(c.levels, body, c.values)
}
