package coding

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/fmath"
)

// unlikely is the chance, relative to the mode, below which a count is left out.
const unlikely = 1e-18

// counts is a distribution over the whole numbers from first.
type counts struct {
	first   int
	chances []float64
}

// at is the chance of a count. It is at least 10^-36, so its logarithm is above -120.
func (c counts) at(count int) float64 {
	if i := count - c.first; i >= 0 && i < len(c.chances) {
		return max(c.chances[i], unlikely*unlikely)
	}
	return unlikely * unlikely
}

// binomial builds the distribution outward from its mode, by the ratio of neighbouring terms.
func binomial(n int, p float64) counts {
	mode := min(int(float64(n+1)*p), n)
	c := counts{first: mode, chances: []float64{1}}
	for term := 1.0; c.first > 0 && term > unlikely; c.first-- {
		term *= float64(c.first) * (1 - p) / (float64(n-c.first+1) * p)
		c.chances = append(c.chances, term)
	}
	slices.Reverse(c.chances)
	for k, term := mode, 1.0; k < n && term > unlikely; k++ {
		term *= float64(n-k) * p / (float64(k+1) * (1 - p))
		c.chances = append(c.chances, term)
	}
	total := 0.0
	for _, term := range c.chances {
		total += term
	}
	for i := range c.chances {
		c.chances[i] /= total
	}
	return c
}

// add mixes in another distribution, moved up by shift, with a weight. It must fit.
func (c counts) add(other counts, shift int, weight float64) {
	into := c.chances[other.first+shift-c.first:][:len(other.chances)]
	for i, chance := range other.chances {
		into[i] = math.FMA(chance, weight, into[i])
	}
}

// plus is the distribution of the sum of two independent counts.
func (c counts) plus(other counts) counts {
	sum := counts{c.first + other.first, make([]float64, len(c.chances)+len(other.chances)-1)}
	for i, chance := range c.chances {
		sum.add(other, c.first+i, chance)
	}
	return sum
}

// normalBelow is Φ(x) - ½ by its series, φ(x)·Σ x^(2k+1)/(2k+1)!!, which unlike
// math.Erf has the same bits on every CPU.
func normalBelow(x float64) float64 {
	if math.Abs(x) > 8.5 {
		return math.Copysign(0.5, x)
	}
	sum := 0.0
	for term, k := x, 3.0; sum+term != sum; k += 2 {
		sum += term
		term = float64(term * x * x / k)
	}
	return min(max(float64(sum*fmath.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)), -0.5), 0.5)
}
