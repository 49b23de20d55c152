// Package shard splits a sweep into parts of about equal cost. Every process
// computes the same split from the experiment file alone.
package shard

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxCount is the most shards that a sweep can have.
const MaxCount = 100_000

const (
	// finest makes a piece at most this fraction of a shard's estimated cost.
	finest = 32
	// A cell is also cut into up to this many pieces a shard, whatever it is
	// thought to cost, so that a poor estimate burdens all shards alike.
	bands = 8
	// pieceBudget bounds the pieces that banding adds to a sweep.
	pieceBudget = 1 << 17
)

// Shard is part Index of Count, from 0. The zero value is the whole sweep.
type Shard struct{ Index, Count int }

// Parse reads I/N.
func Parse(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(strings.TrimSpace(index))
	n, errCount := strconv.Atoi(strings.TrimSpace(count))
	if errIndex != nil || errCount != nil || n < 1 {
		return Shard{}, errors.New("write a shard as I/N, such as 0/16 for the first of 16")
	}
	s := Shard{i, n}
	return s, s.Check()
}

// Check reports a shard that does not exist.
func (s Shard) Check() error {
	switch {
	case s == Shard{}:
	case s.Count < 1 || s.Count > MaxCount:
		return fmt.Errorf("the number of shards must be from 1 to %d, not %d", MaxCount, s.Count)
	case s.Index < 0 || s.Index >= s.Count:
		return fmt.Errorf("shards count from 0, so those of %d are 0/%d to %d/%d", s.Count, s.Count, s.Count-1, s.Count)
	}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, max(s.Count, 1)) }

// Work describes the seeds [From, To) of one cell.
type Work struct {
	From, To int64
	// Nanos is the estimated cost of a run, and Lanes how many fill a vector.
	Nanos float64
	Lanes int64
	// Whole keeps the cell on one shard, because it may stop at any seed. Its
	// cost is then only a bound, so such cells are balanced among themselves.
	Whole bool
}

func (w *Work) cost() float64 { return float64(w.Nanos * float64(w.To-w.From)) }

// cut is the seed at which piece i of n starts.
func (w *Work) cut(i, n int64) int64 {
	seeds := w.To - w.From
	return w.From + seeds/n*i + min(i, seeds%n)
}

// Own calls own for each range of seeds that falls to this shard, a cell's
// ranges in rising order. Cells are cut into pieces, and each piece in turn,
// dearest first, goes to the shard with the least so far (Graham's LPT rule).
func (s Shard) Own(cells []Work, own func(cell int, from, to int64)) {
	if s.Count <= 1 {
		for i := range cells {
			own(i, cells[i].From, cells[i].To)
		}
		return
	}
	pieces := countPieces(cells, int64(s.Count))
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	pieceCost := func(i int) float64 { return cells[i].cost() / float64(pieces[i]) }
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(pieceCost(b), pieceCost(a)), a-b) })

	loadsOf := map[bool]loads{true: newLoads(s.Count), false: newLoads(s.Count)}
	for _, i := range order {
		w := &cells[i]
		shards := loadsOf[w.Whole]
		for piece := range pieces[i] {
			from, to := w.cut(piece, pieces[i]), w.cut(piece+1, pieces[i])
			if shards.charge(float64(w.Nanos*float64(to-from))) == s.Index {
				own(i, from, to)
			}
		}
	}
}

func countPieces(cells []Work, shards int64) []int64 {
	total := 0.0
	for i := range cells {
		if !cells[i].Whole {
			total += cells[i].cost()
		}
	}
	largest := total / float64(shards*finest)
	banded := min(bands*shards, pieceBudget/int64(max(len(cells), 1)))
	pieces := make([]int64, len(cells))
	for i := range cells {
		w := &cells[i]
		if w.Whole {
			pieces[i] = 1
			continue
		}
		n := max(int64(math.Ceil(w.cost()/largest)), min(banded, (w.To-w.From)/w.Lanes), 1)
		if n > shards {
			n += (shards - n%shards) % shards
		}
		pieces[i] = min(n, w.To-w.From)
	}
	return pieces
}

type load struct {
	nanos float64
	shard int
}

// loads is a heap with the least loaded shard on top.
type loads []load

func newLoads(n int) loads {
	l := make(loads, n)
	for i := range l {
		l[i].shard = i
	}
	return l
}

// charge adds a cost to the least loaded shard, and names it.
func (l loads) charge(nanos float64) int {
	shard := l[0].shard
	l[0].nanos += nanos
	heap.Fix(l, 0)
	return shard
}

func (l loads) Len() int      { return len(l) }
func (l loads) Swap(a, b int) { l[a], l[b] = l[b], l[a] }
func (l loads) Less(a, b int) bool {
	return cmp.Or(cmp.Compare(l[a].nanos, l[b].nanos), l[a].shard-l[b].shard) < 0
}
func (loads) Push(any) { panic("the shards are fixed") }
func (loads) Pop() any { panic("the shards are fixed") }
