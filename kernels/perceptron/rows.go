package perceptron

import (
	"math"
	"math/bits"
)

// The vector kernels screen a point before they compute its margin. They scale
// each row, and the weights, to a length of at most screenLength and round them
// to int16, so that their product fits an int32. Rounding moves a value by at
// most ½, and so the product by at most √width·screenLength + width/4. Only a
// point within that doubt of zero needs double precision.
var screenLength = 32760.0

const (
	// leastLength is added to every length, which keeps scales finite and the
	// margins that pass the screen from underflowing. A length that overflows
	// gives a scale of 0, and leaves everything in doubt.
	leastLength = 0x1p-400
	// slack is how many values the vector kernels may touch past the end of a slice.
	slack = 32
	// loadPiece is the values that are signed and screened while they are in the cache.
	loadPiece = 1024
)

func screenStride(width int) int {
	if width <= slack/2 {
		return slack / 2
	}
	return roundUp(width, slack)
}

func (t *Trainer) configureRows() {
	t.stride = screenStride(t.width)
	t.rows, t.screen = zeroed(t.rows, t.points*t.width+slack), zeroed(t.screen, t.points*t.stride)
	t.packed, t.inTurn = zeroed(t.packed, len(t.weights)), zeroed(t.inTurn, t.points+slack)[:t.points]
	step := math.MaxUint64/uint64(t.points) + 1
	for i := range t.inTurn {
		t.inTurn[i] = uint64(i) * step
	}
	if t.picks == nil {
		t.picks = make([]uint64, mostPicks+slack)
	}
	width := float64(t.width)
	t.doubt, t.orderError = int32(math.Sqrt(width)*(screenLength+1)+width/4)+2, (width+8)*0x1p-52
}

func (t *Trainer) loadRows(x, y []float64) {
	t.growth = 0
	load := func(x []float64, first, count int) {
		length := math.Sqrt(signRows(t, x, y[first:][:count], first)+float64(t.width-t.dims)) + leastLength
		fillScreen(t, first, count, screenLength/length)
		t.growth = max(t.growth, t.rule.rate*length+leastLength)
	}
	safe, piece := max(0, len(y)-(8+t.dims-1)/t.dims), max(1, loadPiece/t.dims)
	for first := 0; first < safe; first += piece {
		load(x[first*t.dims:], first, min(piece, safe-first))
	}
	t.tail = zeroed(t.tail, len(x)-safe*t.dims+8) // the kernel reads past each row
	copy(t.tail, x[safe*t.dims:])
	load(t.tail, safe, len(y)-safe)
}

// signRowsGo fills a row for each label, from the first on. For the screen,
// the vector forms also return a bound on any of these points' Σx².
func signRowsGo(t *Trainer, x, y []float64, first int) float64 {
	for i, label := range y {
		row := t.rows[(first+i)*t.width:][:t.width]
		row[0] = label
		row = row[t.width-t.dims:]
		for k, input := range x[i*t.dims:][:len(row)] {
			row[k] = label * input
		}
	}
	return 0
}

// fillScreenGo has nothing to do, because visitRowsGo does not screen.
func fillScreenGo(*Trainer, int, int, float64) {}

// visitRowsGo visits the points that the picks name, as fractions of 2^64, and
// corrects mistakes until the run has `limit` updates. It returns the number
// of picks up to its last update, or -1 if it met a mistake past the limit.
func visitRowsGo(t *Trainer, picks []uint64, limit int64) (last int) {
	weights := t.weights[:t.width]
	for n, pick := range picks {
		i, _ := bits.Mul64(pick, uint64(t.points))
		row := t.rows[int(i)*len(weights):][:len(weights)]
		if !t.rule.mistake(rowMargin(weights, row), row[0]) {
			continue
		}
		if t.updates >= limit {
			return -1
		}
		t.rule.correct(weights, row, 1)
		t.updates, last = t.updates+1, n+1
	}
	return last
}

// rowMargin is margin with a stride of 1, unrolled.
func rowMargin(w, z []float64) (sum float64) {
	for ; len(w) >= 4 && len(z) >= 4; w, z = w[4:], z[4:] {
		sum = sum + float64(w[0]*z[0]) + float64(w[1]*z[1]) + float64(w[2]*z[2]) + float64(w[3]*z[3])
	}
	for k, input := range z[:len(w)] {
		sum += float64(w[k] * input)
	}
	return sum
}
