package simplex

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

// Lanes is the number of sets that [Side] searches at once.
const Lanes = 16

// row holds one value of every set.
type row = [Lanes]float32

// Side searches small sets side by side in single precision, with the greedy
// rule, and proves what it finds. It keeps the inverse of the basis instead of
// a tableau. A lane picks from an array by multiplying it with zeros and a one.
// The zero value is ready.
type Side struct {
	points, weights int
	signed          []row // the signed points
	// Moving the weights along direction j raises the margin of basis point j by
	// one, and leaves the others. After the last direction come the negated weights.
	directions         []row
	mirror, ones       []row
	shortfalls, picked []row // by point
	slopes, leaving    []row // by direction
	entering, step     []row // by weight
	basis, defect      []row
	basisPoints        [][Lanes]int32

	memory []float32
}

// Decide proves sets separable or inseparable, and sets their lanes' bits. It
// leaves out those that rounding errors could change. Input k of point i is
// x[(i·dims+k)·Lanes+lane], and its label y[i·Lanes+lane] is ±1. No input
// exceeds reach in size. There are at most 1,024 points and 32 weights.
func (s *Side) Decide(x, y []float64, bias bool, reach float64) (separable, inseparable uint16) {
	if reach > 0x1p30 {
		return 0, 0
	}
	s.load(x, y, bias)
	var worst, steepest [Lanes]int32
	var feasible, blocked uint16
	n, active := s.weights, uint16(1<<Lanes-1)
	for range 3*n + 4 {
		multiply(s.shortfalls, s.signed, s.directions[n*n:][:n], n, 1, 1)
		for lane, point := range worst {
			s.picked[point][lane] = 0
		}
		largest(&worst, s.shortfalls, s.ones)
		for lane, point := range worst {
			s.picked[point][lane] = 1
			feasible |= flag(s.shortfalls[point][lane] < -0.125) << lane
		}
		if active &^= feasible; active == 0 {
			break
		}
		multiply(s.entering, s.signed, s.picked, 1, n, 1)
		multiply(s.slopes, s.directions, s.entering, n, 1, 1)
		largest(&steepest, s.slopes[:n], s.mirror)
		for lane, j := range steepest {
			slope := s.slopes[j][lane]
			blocked |= flag(!(slope > 1e-5)) & flag(!(slope*s.mirror[j][lane] > 1e-5)) << lane & active
		}
		if active &^= blocked; active == 0 {
			break
		}
		s.exchange(active, &worst, &steepest)
	}
	return s.separating(feasible, reach), s.surrounding(blocked, &worst)
}

func flag(condition bool) uint16 {
	if condition {
		return 1
	}
	return 0
}

func (s *Side) load(x, y []float64, bias bool) {
	dims := len(x) / len(y)
	points, n := len(y)/Lanes, dims+int(flag(bias))
	if points != s.points || n != s.weights {
		s.resize(points, n)
	}
	sign(s.signed, x, y, dims, n)
	clear(s.directions)
	clear(s.picked)
	for j := range n {
		s.directions[j*n+j] = s.ones[0]
		for lane := range Lanes {
			s.mirror[j][lane] = -1
		}
	}
}

func (s *Side) resize(points, n int) {
	s.points, s.weights, s.basisPoints = points, n, make([][Lanes]int32, n)
	s.memory = linear.Zeroed(s.memory, (points*(n+3)+3*n*n+7*n+1)*Lanes)
	rest := rows(s.memory)
	take := func(count int) (part []row) {
		part, rest = rest[:count], rest[count:]
		return part
	}
	s.signed, s.ones, s.shortfalls, s.picked = take(points*n), take(points), take(points), take(points)
	s.directions, s.basis, s.defect = take(n*n+n), take(n*n+n), take(n*n)
	s.slopes, s.mirror, s.leaving, s.entering, s.step = take(n+1), take(n), take(n), take(n), take(n)
	for i := range s.ones {
		for lane := range Lanes {
			s.ones[i][lane] = 1
		}
	}
}

// exchange brings the worst point into the basis and to a margin of one. The other lanes keep their state.
func (s *Side) exchange(active uint16, worst, steepest *[Lanes]int32) {
	n := s.weights
	clear(s.leaving)
	for ; active != 0; active &= active - 1 {
		lane := bits.TrailingZeros16(active) % Lanes
		j := steepest[lane]
		s.leaving[j][lane], s.mirror[j][lane], s.basisPoints[j][lane] = 1/s.slopes[j][lane], 1, worst[lane]
		s.slopes[j][lane]--
		s.slopes[n][lane]++
	}
	multiply(s.step, s.directions, s.leaving, 1, n, 1)
	subtractOuter(s.directions, s.slopes, s.step)
}

// roundingBound is more than the error of a sum of n products, relative to the
// sum of their sizes, and allows for the inputs' rounding to single precision.
func roundingBound(n int) float32 { return float32(n+4) * 0x1p-24 }

// norms is Frobenius' norm in each lane, raised by more than underflow can lose.
func norms(values []row) (norm row) {
	var squares [1]row
	multiply(squares[:], values, values, 0, 1, 1)
	for lane, square := range squares[0] {
		norm[lane] = float32(math.Sqrt(float64(square + 0x1p-80)))
	}
	return norm
}

// separating keeps the lanes whose computed margins, all above 0.124, are larger than their errors.
func (s *Side) separating(lanes uint16, reach float64) (proved uint16) {
	n := s.weights
	errorPerNorm := roundingBound(n) * float32(max(reach, 1)*math.Sqrt(float64(n)))
	for lane, norm := range norms(s.directions[n*n:]) {
		proved |= flag(norm*errorPerNorm < 0.12) << lane
	}
	return proved & lanes
}

// surrounding keeps the lanes in which a positive mix λ of the basis B provably
// cancels the worst point a. If the directions R have ‖I - R·B‖ ≤ 1/16, then
// share j of the true mix is within 16/15·‖λ·B + a‖·‖direction j‖ of λ[j].
func (s *Side) surrounding(lanes uint16, worst *[Lanes]int32) uint16 {
	n, shares := s.weights, s.slopes // negated
	for rest := lanes; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros16(rest) % Lanes
		for j := range n + 1 {
			point := worst[lane]
			if j < n {
				point = s.basisPoints[j][lane]
				lanes &^= flag(s.mirror[j][lane] < 0) << lane
			}
			to := s.basis[j*n:][:n]
			for k, from := 0, s.signed[int(point)*n:][:n]; k < len(to); k++ {
				to[k][lane] = from[k][lane]
			}
		}
		shares[n][lane] = -1
	}
	if lanes == 0 {
		return 0
	}
	for k := range n {
		multiply(s.defect[k*n:][:n], s.basis, s.directions[k:][:(n-1)*n+1], 1, n, n)
		for lane := range Lanes {
			s.defect[k*n+k][lane]--
		}
	}
	multiply(s.step, s.basis, shares, 1, n, 1)
	rounding := roundingBound(n + 1)
	basis, inverse, defect, mix, residual := norms(s.basis), norms(s.directions[:n*n]), norms(s.defect), norms(shares), norms(s.step)
	var reach row
	for lane := range Lanes {
		lanes &^= flag(!(defect[lane]+rounding*basis[lane]*inverse[lane] < 0.06)) << lane
		reach[lane] = 1.1 * (residual[lane] + rounding*basis[lane]*mix[lane])
	}
	for j := range n {
		for lane, norm := range norms(s.directions[j*n:][:n]) {
			lanes &^= flag(!(-shares[j][lane] > reach[lane]*norm)) << lane
		}
	}
	return lanes
}
