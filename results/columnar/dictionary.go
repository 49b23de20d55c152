package columnar

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// floatDictionary numbers the distinct values of a column. Error rates and
// times on a grid have few, and then take a fraction of the space, which saves
// more time in writing than the numbering costs.
type floatDictionary struct {
	entries []float64
	indices []uint16
	// slots is a hash table of indices plus one, at most half full.
	slots []uint16
}

const maxEntries = 1 << 14

// build reports whether the values have few enough distinct ones.
func (d *floatDictionary) build(values []float64) bool {
	limit := min(len(values)/4, maxEntries)
	slotBits := bits.Len(uint(limit)) + 1
	d.slots, d.indices = resized(d.slots, 1<<slotBits), resized(d.indices, len(values))
	clear(d.slots)
	slots, indices, entries := d.slots, d.indices, d.entries[:0]
	for i, v := range values {
		pattern := math.Float64bits(v)
		at := int((pattern ^ pattern>>32) * 0x9e3779b97f4a7c15 >> ((64 - slotBits) & 63))
		for slots[at] != 0 && math.Float64bits(entries[slots[at]-1]) != pattern {
			at = (at + 1) & (len(slots) - 1)
		}
		if slots[at] == 0 {
			if len(entries) == limit {
				d.entries = entries
				return false
			}
			entries = append(entries, v)
			slots[at] = uint16(len(entries))
		}
		indices[i] = slots[at] - 1
	}
	d.entries = entries
	return len(entries) > 0
}

// appendIndices writes the indices in the hybrid encoding, in stretches that
// are either one run or all packed.
func (d *floatDictionary) appendIndices(dst []byte) []byte {
	const stretch = 64
	width := indexWidth(len(d.entries))
	dst = append(dst, byte(width))
	for left := d.indices; len(left) > 0; {
		same := 1
		for same < len(left) && left[same] == left[0] {
			same++
		}
		if same >= stretch/4 || len(left) < stretch {
			dst, left = appendRun(dst, int(left[0]), same, width), left[same:]
			continue
		}
		dst = appendPacked(binary.AppendUvarint(dst, stretch/8<<1|1), left[:stretch], 0, uint(width))
		left = left[stretch:]
	}
	return dst
}

func indexWidth(entries int) int { return max(bits.Len(uint(entries-1)), 1) }
