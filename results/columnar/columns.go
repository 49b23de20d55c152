package columnar

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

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

// repeatColumn holds values that repeat, as runs of indices into a dictionary.
type repeatColumn struct {
	of      experiments.Type
	repeats []repeat
	bytes   int
}

type repeat struct {
	value any
	n     int
}

func (c *repeatColumn) size() int { return c.bytes }
func (c *repeatColumn) reset()    { c.repeats, c.bytes = c.repeats[:0], 0 }

func (c *repeatColumn) extend(n int) { c.repeats[len(c.repeats)-1].n += n }

func (c *repeatColumn) repeat(value any, n int) {
	if last := len(c.repeats) - 1; last >= 0 && c.repeats[last].value == value {
		c.extend(n)
		return
	}
	text, _ := value.(string)
	c.repeats, c.bytes = append(c.repeats, repeat{value, n}), c.bytes+24+len(text)
}

func (c *repeatColumn) add(values *experiments.Column, missing []bool, from, to int) {
	for row := from; row < to; row++ {
		if missing != nil && missing[row] {
			c.repeat(nil, 1)
		} else {
			c.repeat(values.Texts[row], 1)
		}
	}
}

func (c *repeatColumn) encode(p *pages) {
	rows, levels := c.levels(p.body[:0])
	if c.of == experiments.Bool { // Parquet has no dictionary for booleans
		p.data(rows, parquet.Encodings.RLE, appendSized(levels, func(dst []byte) []byte {
			return c.appendRuns(dst, 1, func(value any) int { return oneIf(value.(bool)) })
		}))
		return
	}
	positions, dictionary := map[any]int{}, []byte(nil)
	for _, r := range c.repeats {
		if _, known := positions[r.value]; !known && r.value != nil {
			positions[r.value] = len(positions)
			dictionary = appendPlain(dictionary, r.value)
		}
	}
	if len(positions) == 0 {
		p.data(rows, parquet.Encodings.Plain, levels)
		return
	}
	p.dictionary(len(positions), dictionary)
	width := max(bits.Len(uint(len(positions)-1)), 1)
	body := c.appendRuns(append(levels, byte(width)), width, func(value any) int { return positions[value] })
	p.data(rows, parquet.Encodings.RLEDict, body)
}

// levels writes which rows are not null.
func (c *repeatColumn) levels(dst []byte) (rows int, _ []byte) {
	dst = appendSized(dst, func(dst []byte) []byte {
		n := 0
		for i, r := range c.repeats {
			if n += r.n; i+1 == len(c.repeats) || r.value == nil || c.repeats[i+1].value == nil {
				dst, rows, n = appendRun(dst, oneIf(r.value != nil), n, 1), rows+n, 0
			}
		}
		return dst
	})
	return rows, dst
}

func (c *repeatColumn) appendRuns(dst []byte, width int, number func(any) int) []byte {
	for _, r := range c.repeats {
		if r.value != nil {
			dst = appendRun(dst, number(r.value), r.n, width)
		}
	}
	return dst
}

func appendPlain(dst []byte, value any) []byte {
	switch v := value.(type) {
	case int64:
		return binary.LittleEndian.AppendUint64(dst, uint64(v))
	case float64:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
	default:
		// Readers reject a whole file over one string that is not UTF-8.
		text := strings.ToValidUTF8(v.(string), "\uFFFD")
		return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
	}
}

// seedColumn holds runs of consecutive seeds.
type seedColumn struct {
	ranges []seedRange
	pooled []int64
}

type seedRange struct {
	first int64
	n     int
}

// ownPage is the length from which a page header is cheaper than packing seeds.
const ownPage = 128

func (c *seedColumn) size() int { return 16 * len(c.ranges) }
func (c *seedColumn) reset()    { c.ranges = c.ranges[:0] }

func (c *seedColumn) count(first int64, n int) {
	if last := len(c.ranges) - 1; last >= 0 && c.ranges[last].first+int64(c.ranges[last].n) == first {
		c.ranges[last].n += n
		return
	}
	c.ranges = append(c.ranges, seedRange{first, n})
}

func (c *seedColumn) encode(p *pages) {
	levels := func(n int) []byte {
		return appendSized(p.body[:0], func(dst []byte) []byte { return appendRun(dst, 1, n, 1) })
	}
	for i, r := range c.ranges {
		if r.n >= ownPage {
			p.data(r.n, parquet.Encodings.DeltaBinaryPacked, appendCounting(levels(r.n), r.first, r.n))
			continue
		}
		for k := range r.n {
			c.pooled = append(c.pooled, r.first+int64(k))
		}
		if n := len(c.pooled); i+1 == len(c.ranges) || c.ranges[i+1].n >= ownPage || n >= 1<<14 {
			p.data(n, parquet.Encodings.DeltaBinaryPacked, appendDeltas(levels(n), c.pooled))
			c.pooled = c.pooled[:0]
		}
	}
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
	body := slices.Grow(appendSized(p.body[:0], c.present.appendHybrid), 8*len(c.values))
	for _, v := range c.values {
		body = binary.LittleEndian.AppendUint64(body, math.Float64bits(v))
	}
	p.data(c.present.n, parquet.Encodings.Plain, body)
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
