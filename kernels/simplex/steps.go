package simplex

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

// transposeSigned sets columns[k·height+i] to y[i]·x[i·dims+k].
func transposeSigned[T linear.Float](columns []T, x, y []float64, dims, height int) {
	done := 0
	if linear.Single[T]() && dims >= 4 {
		done = len(y) &^ 3
		transpose32(linear.As[float32](columns), x, y[:done], dims, height)
	}
	transposeGo(columns[done:], x[done*dims:], y[done:], dims, height)
}

// transpose32Go takes at least four dims, and a multiple of four points.
func transpose32Go(columns []float32, x, y []float64, dims, height int) {
	transposeGo(columns, x, y, dims, height)
}

func transposeGo[T linear.Float](columns []T, x, y []float64, dims, height int) {
	for i, label := range y {
		for k, value := range x[i*dims:][:dims] {
			columns[k*height+i] = T(label * value)
		}
	}
}

// indexBits covers the low bits of a value that carry its index through a
// search for an extreme. Values that differ only in those may tie.
func indexBits(n int) int { return 1<<bits.Len(uint(n-1)) - 1 }

// steepest finds the k at which row[k] or mirror[k]·row[k], over costs[k], is largest.
func steepest[T linear.Float](row, mirror, costs []T) int {
	if linear.Single[T]() {
		return steepest32(linear.As[float32](row), linear.As[float32](mirror), linear.As[float32](costs), indexBits(len(row)))
	}
	return steepest64(linear.As[float64](row), linear.As[float64](mirror), linear.As[float64](costs), indexBits(len(row)))
}

// advance subtracts step·column from surplus, and finds the lowest of surplus + excluded.
func advance[T linear.Float](surplus, column, excluded []T, step T) int {
	if linear.Single[T]() {
		return advance32(linear.As[float32](surplus), linear.As[float32](column), linear.As[float32](excluded), float32(step), indexBits(len(surplus)))
	}
	return advance64(linear.As[float64](surplus), linear.As[float64](column), linear.As[float64](excluded), float64(step), indexBits(len(surplus)))
}

// reprice sets scaled to factor·row, and lowers costs by price·row, down to the floor.
func reprice[T linear.Float](scaled, row, costs []T, factor, price, floor T) {
	if linear.Single[T]() {
		reprice32(linear.As[float32](scaled), linear.As[float32](row), linear.As[float32](costs), float32(factor), float32(price), float32(floor))
	} else {
		reprice64(linear.As[float64](scaled), linear.As[float64](row), linear.As[float64](costs), float64(factor), float64(price), float64(floor))
	}
}

func steepest32Go(row, mirror, costs []float32, _ int) int { return steepestGo(row, mirror, costs) }
func steepest64Go(row, mirror, costs []float64, _ int) int { return steepestGo(row, mirror, costs) }

func steepestGo[T linear.Float](row, mirror, costs []T) (best int) {
	most := T(math.Inf(-1))
	for k, entry := range row {
		if slope := max(entry, entry*mirror[k]) / costs[k]; slope > most {
			best, most = k, slope
		}
	}
	return best
}

func advance32Go(surplus, column, excluded []float32, step float32, _ int) int {
	return advanceGo(surplus, column, excluded, step)
}

func advance64Go(surplus, column, excluded []float64, step float64, _ int) int {
	return advanceGo(surplus, column, excluded, step)
}

func advanceGo[T linear.Float](surplus, column, excluded []T, step T) (worst int) {
	least := T(math.Inf(1))
	for i := range surplus {
		surplus[i] -= step * column[i]
		if value := surplus[i] + excluded[i]; value < least {
			worst, least = i, value
		}
	}
	return worst
}

func reprice32Go(scaled, row, costs []float32, factor, price, floor float32) {
	repriceGo(scaled, row, costs, factor, price, floor)
}

func reprice64Go(scaled, row, costs []float64, factor, price, floor float64) {
	repriceGo(scaled, row, costs, factor, price, floor)
}

func repriceGo[T linear.Float](scaled, row, costs []T, factor, price, floor T) {
	for k, entry := range row {
		scaled[k], costs[k] = factor*entry, max(costs[k]-price*entry, floor)
	}
}
