package hopfield

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

// pairRowsGo writes each row followed by its complement.
func pairRowsGo(pairs, rows []row) {
	for mu := range rows {
		pairs[2*mu] = rows[mu]
		for w, word := range &rows[mu] {
			pairs[2*mu+1][w] = ^word
		}
	}
}

// chooseRowsGo lists, for each |m| that has the digit, the byte offset of the
// pattern's row, or of its complement if m is negative. It may overwrite 16 more.
func chooseRowsGo(chosen []uint32, m []int32, digit int) (n int) {
	for mu, x := range m {
		chosen[n] = (2*uint32(mu) + uint32(x)>>31) * rowBytes
		if int(max(x, -x))&digit != 0 {
			n++
		}
	}
	return n
}

// carrySave adds three bits in each lane.
func carrySave(a, b, c uint64) (sum, carry uint64) { return a ^ b ^ c, a&b | (a^b)&c }

// addChosenGo adds rows of bits to counters, modulo their size (Harley and
// Seal's tree of carry-save adders).
func addChosenGo(counter, pairs []row, chosen []uint32) {
	for ; len(chosen) > 0; chosen = chosen[groupRows:] {
		var r [groupRows]*row
		for i := range r {
			r[i] = &pairs[chosen[i]/rowBytes]
		}
		var carries row
		for w := range carries {
			ones, twos, fours := counter[0][w], counter[1][w], counter[2][w]
			var eights [2]uint64
			for half := range eights {
				r := (*[8]*row)(r[8*half:])
				var a, b, c, d uint64
				ones, a = carrySave(r[0][w], r[1][w], ones)
				ones, b = carrySave(r[2][w], r[3][w], ones)
				twos, c = carrySave(a, b, twos)
				ones, a = carrySave(r[4][w], r[5][w], ones)
				ones, b = carrySave(r[6][w], r[7][w], ones)
				twos, d = carrySave(a, b, twos)
				fours, eights[half] = carrySave(c, d, fours)
			}
			counter[0][w], counter[1][w], counter[2][w] = ones, twos, fours
			counter[3][w], carries[w] = carrySave(eights[0], eights[1], counter[3][w])
		}
		for plane := 4; plane < len(counter) && carries != (row{}); plane++ {
			digits := &counter[plane]
			for w, carry := range &carries {
				digits[w], carries[w] = digits[w]^carry, digits[w]&carry
			}
		}
	}
}

// addDifferingGo adds from each pair the row, or its complement where the
// lane's bit is set in that pair's row of column.
func addDifferingGo(counter, pairs, column []row, lane int) {
	var chosen [maxRows]uint32
	for mu := range len(pairs) / 2 {
		chosen[mu] = uint32(2*mu+State(column[2*mu:]).Bit(lane)) * rowBytes
	}
	addChosenGo(counter, pairs, chosen[:len(pairs)/2])
}

// compareCountersGo marks as unstable the neurons at +1 whose counter + plus
// is not negative, and those at -1 whose counter + minus is.
func compareCountersGo(t *tile, planes, plus, minus int) {
	var sum, carry row
	for plane := range planes {
		added := &t.choices[plus>>plane&1+2*(minus>>plane&1)]
		for w := range sum {
			sum[w], carry[w] = carrySave(t.counter[plane][w], added[w], carry[w])
		}
	}
	for w := range sum {
		t.unstable[w] = (sum[w] ^ t.choices[1][w]) & t.real[w]
	}
}

func drawTurnsGo(t *tile, bank *rng.Bank, first int) {
	var words [tileSize / 2]uint64
	bank.Words(words[:])
	for i := range uint32(tileSize) {
		t.turns[i] = uint32(words[i/2]>>(i%2*32))&(notFound-SlicedLimit) | (uint32(first) + i%32*32 + i/32)
	}
}

// waitForUnstableGo is the time from now to the next turn of an unstable
// neuron, or notFound.
func waitForUnstableGo(t *tile, now int) uint32 {
	wait := uint32(notFound)
	for w, word := range &t.unstable {
		for ; word != 0; word &= word - 1 {
			i := 64*w + bits.TrailingZeros64(word)
			wait = min(wait, t.turns[i%32*32+i/32]-uint32(now))
		}
	}
	return wait
}
