package perceptron

import (
	"math"
	"math/bits"
)

// slack is how many values the vector kernels may touch past the end of a row.
const slack = 32

func screenStride(width int) int {
	if width <= 8 {
		return roundUp(width, 4)
	}
	return roundUp(width, 16)
}

func (t *Trainer) configureRows() {
	t.stride = screenStride(t.width)
	t.rows, t.screen = zeroed(t.rows, t.points*t.width+slack), zeroed(t.screen, t.points*t.stride+slack)
	t.singles, t.inTurn = zeroed(t.singles, len(t.weights)), zeroed(t.inTurn, t.points)
	step := math.MaxUint64/uint64(t.points) + 1
	for i := range t.inTurn {
		t.inTurn[i] = uint64(i) * step
	}
	if t.picks == nil {
		t.picks = make([]uint64, mostPicks)
	}
}

// loadRows also bounds the error of screening. With u = 2^-24, each product in
// a float32 margin meets fewer than n = width/8 + 12 roundings, its factors'
// included, so the sum is off by less than 1.01·n·u·Σ|w|·max|z|. The bound is
// about twice that, which covers its own rounding and the float64 margin's. The
// floors cover underflow, and where a sum could overflow the bound does.
func (t *Trainer) loadRows(x, y []float64) {
	whole := max(0, len(y)-(8+t.dims-1)/t.dims) // the kernel reads past each row
	largest := max(signRows(t, x, y[:whole]), t.sign(x, y, whole), 0x1p-40, float64(count(t.config.Bias)))
	t.bound = [3]float32{0x1p-60, float32(math.Inf(1)), float32(t.width/8+12) * 0x1p-24}
	if 2*largest < math.MaxFloat32 {
		t.bound[1] = float32(2 * largest)
	}
}

// signRowsGo fills a row for each label. It returns a bound on the size of
// their inputs, which may take in those of later rows.
func signRowsGo(t *Trainer, x, y []float64) float64 { return t.sign(x, y, 0) }

func (t *Trainer) sign(x, y []float64, first int) (largest float64) {
	bias := t.width - t.dims
	for i := first; i < len(y); i++ {
		label, row, screen := y[i], t.rows[i*t.width:][:t.width], t.screen[i*t.stride:][:t.width]
		row[0], screen[0] = label, float32(label)
		row, screen = row[bias:], screen[bias:]
		for k, input := range x[i*t.dims:][:len(row)] {
			row[k], screen[k] = label*input, float32(label*input)
			if size := math.Abs(input); size > largest {
				largest = size
			}
		}
	}
	return largest
}

// visitRowsGo visits the points that the picks name, as fractions of 2^64, and
// corrects mistakes until the run has `limit` updates. It returns the number
// of picks up to its last update, or -1 if it met a mistake past the limit.
//
// The vector forms first screen a point in float32, and compute its margin as
// here only if the error bound leaves the sign in doubt.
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
