package hopfield

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

const (
	termStep = 16 // rows of U and V are padded to a multiple of this
	// zeroField is the size below which a field is rounding error. Fields of
	// stored patterns are near 1.
	zeroField = 1e-9
)

// Factored holds real weights as a sum of outer products without its diagonal,
// W = scale·(U·Vᵀ - diag). Learning P patterns then costs N·P², not N²·P.
type Factored struct {
	neurons, stride, terms int
	scale                  float64
	u, v, diagonal         []float64
	// z is Vᵀ·x for the vector x in use.
	z, x  []float64
	state State
	tour  tour
}

// Reset forgets all patterns, and makes room for so many outer products.
func (f *Factored) Reset(neurons, terms int) {
	f.neurons, f.stride, f.terms, f.scale = neurons, roundUp(terms, termStep), 0, 1
	f.u, f.v = linear.Zeroed(f.u, neurons*f.stride), linear.Zeroed(f.v, neurons*f.stride)
	f.diagonal, f.x, f.z = linear.Zeroed(f.diagonal, neurons), linear.Resize(f.x, neurons), linear.Resize(f.z, f.stride)
}

// of is neuron i's row of U or V, as far as it is in use.
func (f *Factored) of(matrix []float64, i int) []float64 {
	return matrix[i*f.stride:][:roundUp(f.terms, termStep)]
}

func (f *Factored) use(state State) {
	for i := range f.x {
		f.x[i] = float64(state.sign(i))
	}
	f.project()
}

func (f *Factored) project() {
	clear(f.z)
	for i, x := range f.x {
		addScaled(f.z, f.of(f.v, i), x)
	}
}

// dot is (U·z) of neuron i.
func (f *Factored) dot(i int) float64 { return linear.Dot(f.z, f.of(f.u, i)) }

// field is (W·x) of neuron i.
func (f *Factored) field(i int) float64 {
	return float64(f.scale * math.FMA(-f.diagonal[i], f.x[i], f.dot(i)))
}

func (f *Factored) setTerm(i, term int, u, v float64) {
	f.u[i*f.stride+term], f.v[i*f.stride+term] = u, v
	f.diagonal[i] = math.FMA(u, v, f.diagonal[i])
}

// LearnStorkey adds a pattern by Storkey's rule, in two terms:
// W ← (1 + 2/N)·W + ξ·aᵀ + a·ξᵀ, with a = (ξ/2 - W·ξ)/N.
func (f *Factored) LearnStorkey(pattern State) {
	f.use(pattern)
	grown := float64(f.scale * (1 + 2/float64(f.neurons)))
	for i, xi := range f.x {
		a := math.FMA(0.5, xi, -f.field(i)) / (float64(f.neurons) * grown)
		f.setTerm(i, f.terms, xi, a)
		f.setTerm(i, f.terms+1, a, xi)
	}
	f.terms, f.scale = f.terms+2, grown
}

// LearnProjection widens the span that W projects on, in at most one term, by
// Gram–Schmidt done twice for accuracy.
func (f *Factored) LearnProjection(pattern State) {
	f.use(pattern)
	f.removeSpan()
	f.project()
	length := f.removeSpan()
	if length < zeroField { // the pattern was in the span
		return
	}
	for i, x := range f.x {
		f.setTerm(i, f.terms, x/length, x/length)
	}
	f.terms++
}

// removeSpan takes U·z from x, and returns the length of what is left.
func (f *Factored) removeSpan() float64 {
	squares := 0.0
	for i := range f.x {
		f.x[i] -= f.dot(i)
		squares = math.FMA(f.x[i], f.x[i], squares)
	}
	return math.Sqrt(squares)
}

// Start implements [Network].
func (f *Factored) Start(state State) {
	f.state = state
	f.tour.reset(f.neurons)
	f.use(state)
}

// Sweep implements [Network].
func (f *Factored) Sweep(bank *rng.Bank) bool { return f.tour.sweep(f, bank) }

// Energy implements [Network].
func (f *Factored) Energy() float64 {
	sum := 0.0
	for i, x := range f.x {
		sum = math.FMA(x, f.field(i), sum)
	}
	return -sum / 2
}

func (f *Factored) markUnstable(dst State) { f.tour.mark(f, dst) }

func (f *Factored) nextUnstable(order []int32) int {
	for at, i := range order {
		if f.field(int(i))*f.x[i] < -zeroField*f.scale {
			return at
		}
	}
	return len(order)
}

func (f *Factored) flip(i int) {
	f.state.Flip(i)
	f.x[i] = -f.x[i]
	addScaled(f.z, f.of(f.v, i), 2*f.x[i])
}

// addScaledGo adds scale·x to dst over len(x) values, a multiple of 16.
func addScaledGo(dst, x []float64, scale float64) {
	dst = dst[:len(x)]
	for i := range x {
		dst[i] = math.FMA(x[i], scale, dst[i])
	}
}
