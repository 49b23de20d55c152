package columnar

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// This file holds two of Parquet's encodings: the hybrid of run lengths and
// packed bits (RLE), and DELTA_BINARY_PACKED.

// appendRun writes a value that repeats n times, in the hybrid encoding.
func appendRun(dst []byte, value, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	for shift := 0; shift < width; shift += 8 {
		dst = append(dst, byte(value>>shift))
	}
	return dst
}

// appendSized writes what body appends, after its length in four bytes.
func appendSized(dst []byte, body func([]byte) []byte) []byte {
	start := len(dst) + 4
	dst = body(append(dst, 0, 0, 0, 0))
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// bitmap is a list of bits, lowest first.
type bitmap struct {
	words []uint64
	n     int
}

func (b *bitmap) reset() { b.words, b.n = b.words[:0], 0 }

// push adds the low n bits of a word whose other bits are zero.
func (b *bitmap) push(word uint64, n int) {
	used := b.n % 64
	b.n += n
	if used == 0 {
		b.words = append(b.words, word)
		return
	}
	b.words[len(b.words)-1] |= word << used
	if used+n > 64 {
		b.words = append(b.words, word>>(64-used))
	}
}

func (b *bitmap) pushOnes(n int) {
	for ; n > 0; n -= 64 {
		b.push(^uint64(0)>>max(64-n, 0), min(n, 64))
	}
}

func (b *bitmap) pushBools(values []bool) {
	asBytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	for ; len(asBytes) >= 64; asBytes = asBytes[64:] {
		var word uint64
		for i := 0; i < 64; i += 8 {
			// The product gathers the low bit of each byte in its top byte.
			word |= binary.LittleEndian.Uint64(asBytes[i:]) * 0x0102040810204080 >> 56 << i
		}
		b.push(word, 64)
	}
	for _, bit := range asBytes {
		b.push(uint64(bit), 1)
	}
}

// appendHybrid writes whole words of equal bits as runs, and packs the rest.
func (b *bitmap) appendHybrid(dst []byte) []byte {
	uniform := func(i int) bool { return i < b.n/64 && b.words[i]+1 <= 1 }
	for start := 0; start < len(b.words); {
		end := start + 1
		if uniform(start) {
			for uniform(end) && b.words[end] == b.words[start] {
				end++
			}
			dst = appendRun(dst, int(b.words[start]&1), 64*(end-start), 1)
		} else {
			for end < len(b.words) && !uniform(end) {
				end++
			}
			size := (min(64*end, b.n) - 64*start + 7) / 8
			dst = binary.AppendUvarint(dst, uint64(size)<<1|1)
			length := len(dst) + size
			for _, word := range b.words[start:end] {
				dst = binary.LittleEndian.AppendUint64(dst, word)
			}
			dst = dst[:length]
		}
		start = end
	}
	return dst
}

const (
	miniblocks    = 4
	miniblockSize = 32
	// countingBlock is large because consecutive seeds cost only a block's header.
	countingBlock = 1024
)

func appendDeltaHeader(dst []byte, blockSize, n int, first int64) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(blockSize)), miniblocks)
	return binary.AppendVarint(binary.AppendUvarint(dst, uint64(n)), first)
}

// appendCounting writes first, first+1, … as deltas that need no bits.
func appendCounting(dst []byte, first int64, n int) []byte {
	dst = appendDeltaHeader(dst, countingBlock, n, first)
	for left := n - 1; left > 0; left -= countingBlock {
		dst = append(binary.AppendVarint(dst, 1), make([]byte, miniblocks)...)
	}
	return dst
}

// appendDeltas writes one or more integers. Differences wrap around.
func appendDeltas(dst []byte, values []int64) []byte {
	var deltas [miniblocks * miniblockSize]int64
	last := values[0]
	dst = appendDeltaHeader(dst, len(deltas), len(values), last)
	for block := range slices.Chunk(values[1:], len(deltas)) {
		least := block[0] - last
		for i, v := range block {
			deltas[i], last = v-last, v
			least = min(least, deltas[i])
		}
		for i := len(block); i < len(deltas); i++ {
			deltas[i] = least
		}
		dst = append(binary.AppendVarint(dst, least), make([]byte, miniblocks)...)
		widths := len(dst) - miniblocks
		for m := 0; m*miniblockSize < len(block); m++ {
			miniblock := deltas[m*miniblockSize:][:miniblockSize]
			var all uint64
			for _, d := range miniblock {
				all |= uint64(d - least)
			}
			dst[widths+m] = byte(bits.Len64(all))
			dst = appendPacked(dst, miniblock, least, uint(dst[widths+m]))
		}
	}
	return dst
}

// appendPacked writes each value less an offset in width bits, lowest first.
// It ends on a whole byte if the number of values is a multiple of 8.
func appendPacked[T int64 | uint16](dst []byte, values []T, offset T, width uint) []byte {
	var word uint64
	var used uint
	for _, value := range values {
		v := uint64(value - offset)
		word |= v << (used & 63)
		if used += width; used >= 64 {
			dst = binary.LittleEndian.AppendUint64(dst, word)
			used -= 64
			word = v >> (width - used)
		}
	}
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+int(used)/8]
}
