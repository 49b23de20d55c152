package columnar

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/neurosweep/neurosweep/experiments"
)

// The columns here cost per span and not per row.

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
	width := indexWidth(len(positions))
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
