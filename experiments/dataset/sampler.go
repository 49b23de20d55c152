package dataset

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/linear"
	"github.com/neurosweep/neurosweep/kernels/rng"
	"github.com/neurosweep/neurosweep/kernels/sample"
)

// recipe is how points are drawn.
type recipe struct {
	inputs, labels string
	noise          float64
	dims           int
	bias           bool
}

func (r *recipe) bounds() Bounds {
	if r.inputs == "gaussian" {
		return Bounds{Reach: 7} // where the generator's tails end
	}
	return Bounds{Reach: 1, Whole: r.inputs == "binary"}
}

// sampler draws from a bank either one run, or a run in each lane. Value i of
// run r is at i·runs+r.
type sampler struct {
	bank rng.Bank
	x, y []float64
	// teacher holds a bias, which may be 0, and then the weights.
	teacher        []float64
	fresh, uniform []float64
	system         []float64
	pivots         []int
}

// roomFor makes n values with spare capacity for [padded].
func roomFor(earlier []float64, n int) []float64 {
	return linear.Resize(earlier, n+4*Lanes)[:n]
}

// padded extends values to a multiple of a power of two, up to four rows.
func padded(values []float64, multiple int) []float64 {
	return values[:(len(values)+multiple-1)&^(multiple-1)]
}

// draw returns the runs that their teacher provably separates, as bits.
func (s *sampler) draw(r *recipe, points, runs int) (taught uint16) {
	s.x = s.inputs(s.x, r.inputs, points*r.dims*runs)
	if r.labels == "random" {
		s.y = s.inputs(s.y, "binary", points*runs)
	} else {
		s.drawTeacher(r, runs)
		taught = s.teach(r, points, runs)
	}
	if r.noise > 0 {
		s.flip(r.noise)
		return 0
	}
	return taught
}

func (s *sampler) inputs(dst []float64, distribution string, n int) []float64 {
	dst = roomFor(dst, n)
	switch rows := padded(dst, Lanes); distribution {
	case "gaussian":
		s.bank.Normal(padded(dst, 4*Lanes))
	case "binary":
		sample.Signs(rows, &s.bank)
	case "centered":
		s.bank.Uniform(rows)
		sample.Centre(rows)
	default:
		s.bank.Uniform(rows)
	}
	return dst
}

func (s *sampler) flip(chance float64) {
	if chance > 0 {
		s.uniform = s.inputs(s.uniform, "uniform", len(s.y))
		sample.Flip(padded(s.y, Lanes), padded(s.uniform, Lanes), chance)
	}
}

// addNoise flips labels that were not drawn from the bank.
func (s *sampler) addNoise(r *recipe, key rng.Key) {
	if r.noise > 0 {
		s.bank.Seed(key, 0)
		s.flip(r.noise)
	}
}

// teach labels the points, and returns the runs in which no rounding error
// could have put a point on the wrong side.
func (s *sampler) teach(r *recipe, points, runs int) (taught uint16) {
	s.y = roomFor(s.y, points*runs)
	rows := padded(s.y, Lanes)
	if runs == 1 {
		linear.Margins(s.y, s.x, s.teacher[1:], s.teacher[0])
		for i := points; i < len(rows); i++ {
			rows[i] = math.Inf(1)
		}
	} else {
		sample.Margins(s.y, s.x, s.teacher)
	}
	var nearest [Lanes]float64
	sample.Classify(rows, &nearest)
	if runs == 1 {
		nearest[0] = slices.Min(nearest[:])
	}
	errorPerWeight := float64(r.dims+8) * 0x1p-52 * r.bounds().Reach
	for run := range runs {
		size := 0x1p-900
		for k := run; k < len(s.teacher); k += runs {
			size += math.Abs(s.teacher[k])
		}
		if nearest[run] > errorPerWeight*size {
			taught |= 1 << run
		}
	}
	return taught
}

func (s *sampler) drawTeacher(r *recipe, runs int) {
	s.teacher = s.inputs(s.teacher, "gaussian", (r.dims+1)*runs)
	if !r.bias {
		clear(s.teacher[:runs])
	}
	if r.labels == "teacher-points" {
		s.fitTeacher(r, runs)
		return
	}
	clear(s.teacher[:runs])
	if r.bias && r.inputs == "uniform" {
		for k := runs; k < len(s.teacher); k += runs {
			for run, weight := range s.teacher[k:][:runs] {
				s.teacher[run] -= weight / 2
			}
		}
	}
}

// fitTeacher turns each random plane into one through fresh inputs. Without a
// bias, the origin is the first of them.
func (s *sampler) fitTeacher(r *recipe, runs int) {
	dims, width := r.dims, r.dims+1
	s.fresh = s.inputs(s.fresh, r.inputs, dims*dims*runs)
	s.system = linear.Resize(s.system, (dims+1)*width)
	equations, plane := s.system[:dims*width], s.system[dims*width:]
	for run := range runs {
		for i := range dims {
			equations[i*width] = 1
			for k := range dims {
				equations[i*width+1+k] = s.fresh[(i*dims+k)*runs+run]
			}
		}
		if !r.bias {
			clear(equations[1:width])
		}
		for k := range plane {
			plane[k] = s.teacher[k*runs+run]
		}
		s.pivots = satisfy(plane, equations, s.pivots[:0])
		for k, weight := range plane {
			// Many binary points lie on such a plane. A slight tilt gives each a side.
			if r.inputs == "binary" {
				weight += float64(0x1p-24 * s.teacher[k*runs+run])
			}
			s.teacher[k*runs+run] = weight
		}
	}
}

// satisfy changes as many of the plane's weights as it takes for its product
// with each equation to be 0, by Gaussian elimination.
func satisfy(plane, equations []float64, pivots []int) []int {
	width := len(plane)
	for rest := equations; len(rest) > 0; rest = rest[width:] {
		row, pivot, largest := rest[:width], -1, 1e-9
		for k, entry := range row {
			if size := math.Abs(entry); size > largest {
				pivot, largest = k, size
			}
		}
		pivots = append(pivots, pivot)
		for later := rest[width:]; pivot >= 0 && len(later) > 0; later = later[width:] {
			other := later[:len(row)]
			factor := other[pivot] / row[pivot]
			for k, entry := range row {
				other[k] -= float64(factor * entry)
			}
			other[pivot] = 0
		}
	}
	for i, pivot := range slices.Backward(pivots) {
		if pivot >= 0 {
			row, sum := equations[i*width:][:width], 0.0
			plane[pivot] = 0
			for k, entry := range row {
				sum += float64(entry * plane[k])
			}
			plane[pivot] = -sum / row[pivot]
		}
	}
	return pivots
}
