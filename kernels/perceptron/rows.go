package perceptron

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

// The kernels screen a point before they compute its margin. They scale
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
	t.rows, t.screen = linear.Zeroed(t.rows, t.points*t.width+slack), linear.Zeroed(t.screen, t.points*t.stride)
	t.packed, t.inTurn = linear.Zeroed(t.packed, len(t.weights)), linear.Zeroed(t.inTurn, t.points+slack)[:t.points]
	t.weightPairs = linear.Zeroed(t.weightPairs, (t.width+1)/2)
	step := math.MaxUint64/uint64(t.points) + 1
	for i := range t.inTurn {
		t.inTurn[i] = uint64(i) * step
	}
	if t.picks == nil {
		t.picks = make([]uint64, mostPicks+slack)
	}
	width := float64(t.width)
	t.doubt, t.orderError = int32(math.Sqrt(width)*(screenLength+1)+width/4)+3, (width+8)*0x1p-52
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
	t.tail = linear.Zeroed(t.tail, len(x)-safe*t.dims+8) // the kernel reads past each row
	copy(t.tail, x[safe*t.dims:])
	load(t.tail, safe, len(y)-safe)
}

// signRowsGo fills a row for each label, from the first on. It returns a bound
// on any of these points' Σx².
func signRowsGo(t *Trainer, x, y []float64, first int) (most float64) {
	for i, label := range y {
		row, squares := t.rows[(first+i)*t.width:][:t.width], 0.0
		row[0] = label
		row = row[t.width-t.dims:]
		for k, input := range x[i*t.dims:][:len(row)] {
			row[k], squares = label*input, squares+input*input
		}
		most = max(most, squares)
	}
	return most
}

// pair scales and rounds two values, and gives low + high·2^32. Plain Go screens
// with these: the upper half of pair(a, b)·pair(d, c) is a·c + b·d, or one less.
func pair(low, high, scale float64) int64 {
	const rounder, rounderBits = 0x1.8p52, 0x4338 << 48
	return int64(math.Float64bits(low*scale+rounder) - rounderBits + math.Float64bits(high*scale+rounder)<<32)
}

func fillScreenGo(t *Trainer, first, count int, scale float64) {
	stride := len(t.weightPairs)
	if first == 0 {
		t.rowPairs = linear.Zeroed(t.rowPairs, t.points*stride)
	}
	for i := first; i < first+count; i++ {
		pairs, row := t.rowPairs[i*stride:][:stride], t.rows[i*t.width:]
		for k := range pairs {
			pairs[k] = pair(row[2*k], row[2*k+1], scale)
		}
	}
}

// visitRowsGo visits the points that the picks name, as fractions of 2^64, and
// corrects mistakes until the run has `limit` updates. It returns the number
// of picks up to its last update, or -1 if it met a mistake past the limit.
func visitRowsGo(t *Trainer, picks []uint64, limit int64) (last int) {
	weights, scale := t.weights[:t.width], t.packWeights(t.packWeights(0))
	for n := 0; n < len(picks); {
		a, b, c, d := t.screenFour((*[4]uint64)(picks[n : n+4])) // into the slack
		if min(a, b, c, d) >= t.doubt {
			n += 4
			continue
		}
		rough := [4]int32{a, b, c, d}
		right := bits.TrailingZeros(uint(count(a < t.doubt) | count(b < t.doubt)<<1 | count(c < t.doubt)<<2 | 8))
		if n += right + 1; n > len(picks) {
			break
		}
		row := t.rows[t.pointOf(picks[n-1])*t.width:][:len(weights)]
		if rough[right] >= -t.doubt && !t.rule.mistake(margin(weights, row, 1), row[0]) {
			continue
		}
		if t.updates >= limit {
			return -1
		}
		for k, z := range row {
			weights[k] += float64(t.rule.rate * z)
		}
		t.updates, last, scale = t.updates+1, n, t.packWeights(scale)
	}
	return last
}

func (t *Trainer) pointOf(pick uint64) int {
	i, _ := bits.Mul64(pick, uint64(t.points))
	return int(i)
}

// screenFour gives the rough margins of four picks.
func (t *Trainer) screenFour(picks *[4]uint64) (_, _, _, _ int32) {
	weights, n := t.weightPairs, len(t.weightPairs)
	row := func(i int) []int64 { first := t.pointOf(picks[i]) * n; return t.rowPairs[first : first+n] }
	a, b, c, d := row(0), row(1), row(2), row(3)
	var sumA, sumB, sumC, sumD int64
	for k, w := range weights {
		sumA, sumB, sumC, sumD = sumA+w*a[k], sumB+w*b[k], sumC+w*c[k], sumD+w*d[k]
	}
	return int32(sumA >> 32), int32(sumB >> 32), int32(sumC >> 32), int32(sumD >> 32)
}

// packWeights returns the scale that suits the weights after one more update.
func (t *Trainer) packWeights(scale float64) float64 {
	weights, pairs, squares := t.weights, t.weightPairs, 0.0
	for k := range pairs {
		odd, even := weights[2*k+1], weights[2*k]
		pairs[k], squares = pair(odd, even, scale), squares+(even*even+odd*odd)
	}
	return screenLength / (math.Sqrt(squares) + t.growth)
}
