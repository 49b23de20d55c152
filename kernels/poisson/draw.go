package poisson

import (
	"sort"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

//go:generate go run -C ../gen ./poisson

const (
	// Row is how many counts one word from each stream of a bank gives.
	Row = 2 * rng.Lanes
	// piece bounds the search for an escape.
	piece = 32 * Row
)

// Draw takes one count from a stream.
func (t *Table) Draw(s *rng.Stream) int {
	count := t.first + pick(t.columns, int32(s.Uint64()))
	if count == t.escape() {
		count = t.settle(s)
	}
	return int(count)
}

// Fill replaces dst with independent counts. The bank serves as one long
// stream and advances by whole rows, so the counts depend on how a sequence
// is cut into calls. Lengths that are multiples of [Row] waste nothing.
func (t *Table) Fill(bank *rng.Bank, dst []int32) {
	for len(dst) >= Row {
		n := min(len(dst)&^(Row-1), piece)
		t.fillRows(bank, dst[:n])
		dst = dst[n:]
	}
	if len(dst) > 0 {
		var row [Row]int32
		t.fillRows(bank, row[:])
		copy(dst, row[:])
	}
}

func (t *Table) fillRows(bank *rng.Bank, dst []int32) {
	escape := t.escape()
	if pickRows(bank, t.columns, int(t.first), dst) < escape {
		return
	}
	s := bank.Stream(0)
	for i, count := range dst {
		if count == escape {
			dst[i] = t.settle(&s)
		}
	}
	bank.SetStream(0, s)
}

func (t *Table) escape() int32 { return t.first + int32(len(t.columns)) - 1 }

// settle draws the count that an escape stands for.
func (t *Table) settle(s *rng.Stream) int32 {
	last := len(t.leftover) - 1
	u := s.Float64() * t.leftover[last]
	return t.lowest + int32(sort.Search(last, func(i int) bool { return t.leftover[i] > u }))
}

// pick is the column that a word ends in.
func pick(columns []int32, word int32) int32 {
	low := int32(len(columns) - 1)
	entry := columns[word&low]
	keep := int32((int64(word|low) - int64(entry)) >> 63)
	return (entry ^ (entry^word)&keep) & low
}

// pickRowsGo fills whole rows with first + pick, and returns the largest.
func pickRowsGo(bank *rng.Bank, columns []int32, first int, dst []int32) (largest int32) {
	for lane := range rng.Lanes {
		s, word := bank.Stream(lane), uint64(0)
		for i := 2 * lane; i < len(dst)-1; i += Row {
			s, word = s.Next()
			a, b := int32(first)+pick(columns, int32(word)), int32(first)+pick(columns, int32(word>>32))
			dst[i], dst[i+1], largest = a, b, max(largest, a, b)
		}
		bank.SetStream(lane, s)
	}
	return largest
}
