// Package simplex searches in floating point for weights w with a·w > 0 for
// every row a of a matrix. A [Tableau] leaves the proof to its caller.
//
// The tableau gives each surplus a·w - 1 in terms of the basis, which starts as
// the weights. A pivot makes the lowest surplus zero by exchanging it for the
// basis variable that raises it fastest for its cost. With two Gaussian rows a
// weight, that takes 1.2 pivots a weight at 11 weights, 2.2 at 201 and 3.5 at 1,001.
//
// The costs are those of the dual simplex method plus a floor. With a high floor
// the rule is greedy, which is stable and usually shortest but can wander. So the
// floor sinks as a search goes on, and the rule becomes monotone.
package simplex

import (
	"slices"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

//go:generate go run -C ../gen ./simplex

// Outcome is how a search stands.
type Outcome uint8

// The outcomes of [Tableau.Search].
const (
	Searching Outcome = iota
	Feasible          // [Tableau.Weights] seem to satisfy every row
	Blocked           // [Tableau.Blocker] seems to be minus a positive mix of basis rows
)

const (
	// A surplus above this leaves a·w positive, with room for rounding.
	enough = -0.875
	// This is added to the surplus of rows that must not be chosen.
	never = 1e30
)

// Tableau is one search. The zero value is ready for [Tableau.Load].
//
// Pivots are kept as pairs of a column and a row, and applied several at a
// time as one matrix product.
type Tableau[T linear.Float] struct {
	// Basis holds the matrix row that each column stands for, or -1 while that
	// is still the column's own weight.
	Basis []int
	// Blocker is the matrix row that no pivot could raise.
	Blocker int

	rows, columns int
	height, width int // the same, padded
	entries       []T // column by column
	surplus       []T
	excluded      []T   // never in padding and in the rows that hold weights
	mirror        []T   // by column: -1 for a weight, which may move either way, else 1
	costs         []T   // by column, the floor included
	variable      []int // the matrix row that each row stands for
	weightRow     []int // the row that holds each weight, or -1

	pendingColumns, pendingRows []T
	pending, depth              int
	row                         []T
	next, pivots                int
	floor                       T
}

// Load starts a search on the signed points y[i]·(x[i], 1), or y[i]·x[i]
// without a bias. The points lie one after another in x.
func (t *Tableau[T]) Load(x, y []float64, bias bool) {
	dims := len(x) / len(y)
	t.rows, t.columns = len(y), dims
	if bias {
		t.columns++
	}
	t.height, t.width = linear.Padded[T](t.rows), linear.Padded[T](t.columns)
	t.depth = min(max(min(t.rows, t.columns)/16, 6), 32)
	t.entries = linear.Resize(t.entries, t.columns*t.height)
	t.pendingColumns = linear.Resize(t.pendingColumns, t.depth*t.height)
	t.pendingRows = linear.Resize(t.pendingRows, t.depth*t.width)
	t.row = linear.Zeroed(t.row, t.width)
	t.surplus, t.excluded = linear.Resize(t.surplus, t.height), linear.Resize(t.excluded, t.height)
	t.mirror, t.costs = linear.Resize(t.mirror, t.width), linear.Resize(t.costs, t.width)
	t.variable, t.Basis, t.weightRow = t.variable[:0], t.Basis[:0], t.weightRow[:0]
	t.pending, t.next, t.pivots, t.floor = 0, 0, 0, 1

	transposeSigned(t.entries, x, y, dims, t.height)
	for k := range t.columns {
		column := t.entries[k*t.height:][:t.height]
		clear(column[t.rows:])
		for i := 0; k == dims && i < len(y); i++ {
			column[i] = T(y[i])
		}
		t.Basis, t.weightRow = append(t.Basis, -1), append(t.weightRow, -1)
	}
	for k := range t.mirror {
		t.mirror[k], t.costs[k] = -1, 2
	}
	for i := range t.surplus {
		t.surplus[i], t.excluded[i] = -1, 0
		if t.variable = append(t.variable, i); i >= t.rows {
			t.excluded[i] = never
		}
	}
}

// Search takes at most so many pivots, each larger than the tolerance.
func (t *Tableau[T]) Search(pivots int, tolerance T) Outcome {
	for range pivots {
		r := t.next
		if short := t.surplus[r]+t.excluded[r] < enough; !short { // a NaN ends the search too
			return Feasible
		}
		t.takeRow(r)
		j := steepest(t.row, t.mirror, t.costs)
		if rises := t.row[j] > tolerance || t.row[j]*t.mirror[j] > tolerance; !rises || j >= t.columns {
			t.Blocker = t.variable[r]
			return Blocked
		}
		t.exchange(r, j)
	}
	return Searching
}

// Skip drops the Blocker, so that the search can go on without it.
func (t *Tableau[T]) Skip() {
	t.excluded[t.next] = never
	t.next = advance(t.surplus, t.excluded, t.excluded, 0)
}

// takeRow brings row r up to date in t.row, and leaves zeros in its place.
func (t *Tableau[T]) takeRow(r int) {
	entries, height, row := t.entries, t.height, t.row[:t.columns]
	for k, at := 0, r; k < len(row); k, at = k+1, at+height {
		row[k], entries[at] = entries[at], 0
	}
	linear.SubtractProduct(t.row, t.pendingRows[:t.pending*t.width], t.pendingColumns[r:], t.width, height)
	for k := range t.pending {
		t.pendingColumns[k*height+r] = 0
	}
}

// exchange swaps the variables of row r and column j. Once both are zero in
// the tableau, the whole exchange is the subtraction of one outer product.
func (t *Tableau[T]) exchange(r, j int) {
	height, width, used := t.height, t.width, t.pending*t.height
	column, stored := t.pendingColumns[used:][:height], t.entries[j*height:][:height]
	copy(column, stored)
	clear(stored)
	linear.SubtractProduct(column, t.pendingColumns[:used], t.pendingRows[j:], height, width)
	for k := range t.pending {
		t.pendingRows[k*width+j] = 0
	}
	inverse, row := 1/t.row[j], t.pendingRows[t.pending*width:][:width]
	var price T
	if t.pivots++; t.pivots > t.columns {
		price = max((t.costs[j]-t.floor)*inverse, 0)
	}
	if t.pivots > 3*t.columns && t.pivots%t.columns == 0 {
		t.floor = max(t.floor/4, 1./256)
	}
	reprice(row, t.row, t.costs, inverse, price, t.floor)
	if price > 0 {
		t.costs[j] = t.floor + price
	}
	row[j], column[r] = -inverse, 1

	if t.Basis[j] < 0 {
		t.weightRow[j], t.mirror[j], t.excluded[r] = r, 1, never
	}
	t.Basis[j], t.variable[r] = t.variable[r], t.Basis[j]
	step := t.surplus[r] * inverse
	t.surplus[r] = 0
	t.next = advance(t.surplus, column, t.excluded, step)
	if t.pending++; t.pending == t.depth {
		t.flush()
	}
}

func (t *Tableau[T]) flush() {
	linear.SubtractProduct(t.entries, t.pendingColumns[:t.pending*t.height], t.pendingRows, t.height, t.width)
	t.pending = 0
}

// Weights appends the current weights to dst, with the bias last.
func (t *Tableau[T]) Weights(dst []float64) []float64 {
	for _, r := range t.weightRow {
		if r < 0 {
			dst = append(dst, 0)
		} else {
			dst = append(dst, float64(t.surplus[r]))
		}
	}
	return dst
}

// Mix appends to dst each column's share in the mix that cancels the Blocker.
func (t *Tableau[T]) Mix(dst []float64) []float64 {
	for _, entry := range t.row[:t.columns] {
		dst = append(dst, -float64(entry))
	}
	return dst
}

// Complete reports whether every column stands for a row of the matrix.
func (t *Tableau[T]) Complete() bool { return !slices.Contains(t.Basis, -1) }

// Inverse writes the transposed inverse of a complete basis, in rows of the given width.
func (t *Tableau[T]) Inverse(dst []float64, width int) {
	t.flush()
	for j := range t.columns {
		column, row := t.entries[j*t.height:][:t.height], dst[j*width:][:width]
		clear(row[t.columns:])
		for k, r := range t.weightRow[:min(t.columns, len(row))] {
			row[k] = float64(column[r])
		}
	}
}
