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
	row := func(pick uint64) []float64 {
		i, _ := bits.Mul64(pick, uint64(t.points))
		return t.rows[int(i)*len(weights):]
	}
	for n := 0; n < len(picks); {
		next := picks[n : n+4] // into the slack
		margins := fourMargins(weights, row(next[0]), row(next[1]), row(next[2]), row(next[3]))
		for _, margin := range margins[:min(4, len(picks)-n)] {
			if n++; margin > 0 || !t.rule.mistake(margin, row(picks[n-1])[0]) {
				continue
			}
			if t.updates >= limit {
				return -1
			}
			t.rule.correct(weights, row(picks[n-1]), 1)
			t.updates, last = t.updates+1, n
			break
		}
	}
	return last
}

// fourMargins is margin for four rows, whose additions can then overlap.
func fourMargins(weights, a, b, c, d []float64) [4]float64 {
	var sumA, sumB, sumC, sumD float64
	a, b, c, d = a[:len(weights)], b[:len(weights)], c[:len(weights)], d[:len(weights)]
	for k, w := range weights {
		sumA, sumB, sumC, sumD = sumA+float64(w*a[k]), sumB+float64(w*b[k]), sumC+float64(w*c[k]), sumD+float64(w*d[k])
	}
	return [4]float64{sumA, sumB, sumC, sumD}
}
