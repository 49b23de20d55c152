package network

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

const (
	matrixTile = 2048
	lineBits   = 8 * cacheLine
	lineWords  = cacheLine / 8
	// batch rows are added at a time, and their sums fit 4 bits.
	batch = 15
	// rowsAhead is how far ahead rows are prefetched.
	rowsAhead = 48
	// byteRows is how many rows a counter of one byte can take.
	byteRows = math.MaxUint8 / batch * batch
)

// matrix is dense wiring, with a row of bits a source and a last row of zeros.
// In each line of 512 bits, bit b of byte j stands for neuron 64·b + j, so that
// shifts and masks spread a line over counters in the neurons' order.
type matrix struct {
	bits   []uint64
	width  int        // of a row, in words
	counts []uint8    // zero between calls
	blank  [batch]int // where the last row starts
}

func (s Shape) drawMatrix(arena *Arena, bank *rng.Bank, populations [2]population, tick Tick) (*matrix, error) {
	size := len(populations[0].degrees)
	columns := roundUp(size, lineBits)
	m := &matrix{bits: arena.Take[uint64]((s.Neurons + 1) * columns / 64), width: columns / 64, counts: arena.Take[uint8](columns)}
	for i := range m.blank {
		m.blank[i] = s.Neurons * m.width
	}
	wanted := make([]float32, columns)
	for _, p := range populations {
		for target, degree := range p.degrees {
			wanted[target&^(lineBits-1)+target%64*8+target%lineBits/64] = float32(degree)
		}
		const piece = 1024
		for done := 0; done < p.size; done += piece {
			rows := min(p.size-done, piece)
			selectRows(bank, m.bits[(p.first+done)*m.width:][:rows*m.width], wanted, p.size-done)
			if err := tick(rows * size * s.Indegree / s.Neurons); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}

// selectRowsGo fills rows by selection sampling: of `left` sources to come, a
// column takes the next with the chance wanted/left, which it keeps within
// 2^-23. Every column ends with exactly the number that it wanted.
func selectRowsGo(bank *rng.Bank, rows []uint64, wanted []float32, left int) {
	var words [matrixTile / 2]uint64
	for ; len(rows) > 0; rows, left = rows[len(wanted)/64:], left-1 {
		bank.Words(words[:len(wanted)/2])
		scale := float32(left) * 0x1p-24
		for i := range len(wanted) / 64 {
			row, wanted := uint64(0), (*[64]float32)(wanted[64*i:])
			for j, word := range (*[32]uint64)(words[32*i:]) {
				row = row>>2 | selectOne(uint32(word), scale, &wanted[2*j])<<62 | selectOne(uint32(word>>32), scale, &wanted[2*j+1])<<63
			}
			rows[i] = row
		}
	}
}

func selectOne(random uint32, scale float32, wanted *float32) uint64 {
	taken := math.Float32bits(float32(float32(int32(random>>8))*scale)-*wanted) >> 31
	*wanted -= math.Float32frombits(-taken & 0x3f800000)
	return uint64(taken)
}

func (m *matrix) Deliver(dst []float64, sources []uint32, weight float64) {
	for len(sources) > 0 {
		n := min(len(sources), byteRows)
		for from := 0; from < n; from += batch {
			rows, later := m.blank, m.blank
			coming := sources[min(from+rowsAhead, cap(sources)-1):cap(sources)]
			for i, source := range sources[from:min(from+batch, n)] {
				rows[i], later[i] = int(source)*m.width, int(coming[min(i, len(coming)-1)])*m.width
			}
			countRows(m.counts, m.bits, &rows, &later)
		}
		drainCounts(dst, m.counts[:len(dst)], weight)
		sources = sources[n:]
	}
}

// countRowsGo adds the bits of the rows that start at the given words to the
// counts. The vector kernels also prefetch the later rows.
func countRowsGo(counts []uint8, matrix []uint64, rows, _ *[batch]int) {
	const pairs, quads, nibbles = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	eights := unsafe.Slice((*uint64)(unsafe.Pointer(&counts[0])), len(counts)/8)
	for word := range len(counts) / 64 {
		column := matrix[word:]
		seven := func(r []int) (ones, twos, fours uint64) {
			a, aCarry := addBits(column[r[0]], column[r[1]], column[r[2]])
			b, bCarry := addBits(column[r[3]], column[r[4]], column[r[5]])
			ones, carry := addBits(a, b, column[r[6]])
			twos, fours = addBits(aCarry, bCarry, carry)
			return ones, twos, fours
		}
		a1, a2, a4 := seven(rows[:7])
		b1, b2, b4 := seven(rows[7:14])
		p0, carry := addBits(a1, b1, column[rows[14]])
		p1, carry := addBits(a2, b2, carry)
		p2, p3 := addBits(a4, b4, carry)

		// Transposed, the four planes of the sums become sums of 4 bits.
		p0, p1 = swapBits(p0, p1, 1, pairs)
		p2, p3 = swapBits(p2, p3, 1, pairs)
		p0, p2 = swapBits(p0, p2, 2, quads)
		p1, p3 = swapBits(p1, p3, 2, quads)
		line := eights[word/lineWords*64+word%lineWords:]
		for b, sums := range [4]uint64{p0, p1, p2, p3} {
			line[b*lineWords] += sums & nibbles
			line[(b+4)*lineWords] += sums >> 4 & nibbles
		}
	}
}

// addBits is a full adder in each bit.
func addBits(a, b, c uint64) (sum, carry uint64) { return a ^ b ^ c, a&b | (a^b)&c }

// swapBits exchanges the masked bits of b with those of a>>shift.
func swapBits(a, b uint64, shift int, mask uint64) (uint64, uint64) {
	change := (a>>shift ^ b) & mask
	return a ^ change<<shift, b ^ change
}

// drainCountsGo adds weight·counts[i] to each dst[i], and clears the counts.
func drainCountsGo(dst []float64, counts []uint8, weight float64) {
	for i, count := range counts {
		dst[i] = math.FMA(float64(count), weight, dst[i])
	}
	clear(counts)
}

func (m *matrix) OutDegree(source int) (degree int) {
	for _, word := range m.bits[source*m.width:][:m.width] {
		degree += bits.OnesCount64(word)
	}
	return degree
}
