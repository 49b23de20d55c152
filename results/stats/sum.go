package stats

import (
	"sync"

	"github.com/neurosweep/neurosweep/results/internal/wire"
)

// Sum adds up totals in their stored form, which takes a tenth of the memory,
// so that a sweep of many cells can keep one for each. Its zero value is empty.
type Sum struct {
	// terms is stored totals, one after the other.
	terms []byte
	// first is the length of the first term, into which the others are folded.
	first int
}

// foldSlack keeps short terms from being folded one by one.
const foldSlack = 512

var scratch = sync.Pool{New: func() any { return new(Totals) }}

// Add adds what [Totals.Append] made of totals with so many results.
func (s *Sum) Add(stored []byte, results int) {
	if s.terms = append(s.terms, stored...); s.first == 0 {
		s.first = len(s.terms)
	}
	if len(s.terms) > 2*s.first+foldSlack {
		s.Stored(results)
	}
}

// Stored is the stored form of the sum, valid until the next Add.
func (s *Sum) Stored(results int) []byte {
	if len(s.terms) > s.first {
		sum := scratch.Get().(*Totals)
		s.Load(sum, results)
		s.terms = sum.Append(s.terms[:0])
		s.first = len(s.terms)
		scratch.Put(sum)
	}
	return s.terms
}

// Load sets totals to the sum.
func (s *Sum) Load(into *Totals, results int) {
	r := wire.Reader{Data: s.terms}
	if into.Reset(results); len(r.Data) > 0 {
		into.read(&r)
	}
	if len(r.Data) == 0 {
		return
	}
	term := scratch.Get().(*Totals)
	for len(r.Data) > 0 {
		term.Reset(results)
		term.read(&r)
		into.merge(term)
	}
	scratch.Put(term)
}
