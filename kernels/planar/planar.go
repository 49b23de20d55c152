// Package planar decides the separability of 16 sets of points in the plane at once.
//
// A set is separable when the differences between its positive and negative
// points lie in an open half-plane. The search keeps the cone of the
// differences that it has met, tries the cone's bisector as the line's normal,
// and widens the cone by the worst difference for that normal. Each round at
// least halves the normals that remain. It ends with a gap between the classes,
// or with three differences that surround the origin.
package planar

import "math"

//go:generate go run -C ../gen ./planar

// Lanes is the number of sets.
const Lanes = 16

const (
	rounds   = 40
	few      = 18 // with random labels, one set of so many points in 850 is separable
	allLanes = 1<<Lanes - 1
	roundoff = 0x1p-53
)

// Search holds the state of [Search.Decide]. The zero value is ready.
type Search struct {
	// The cone runs anticlockwise from right to left.
	left, right, leftUnit, rightUnit, normal [2][Lanes]float64
	// These bound the rounding errors of a gap, per unit of the normal, and of a cross product.
	gapError, crossError float64
}

// Decide proves sets separable or inseparable, and sets their lanes' bits. It
// leaves out those that rounding errors could change. Coordinate k of point i
// is x[(2i+k)·Lanes+lane], and its label y[i·Lanes+lane] is ±1. No coordinate
// exceeds reach in size, and whole says that all are whole numbers.
func (s *Search) Decide(x, y []float64, bias bool, reach float64, whole bool) (separable, inseparable uint16) {
	if reach < 0x1p-200 || reach > 0x1p200 {
		return 0, 0
	}
	s.gapError, s.crossError = 8*roundoff*reach, 64*roundoff*reach*reach
	if whole && reach <= 1<<24 {
		s.crossError = 0
	}
	if len(y) > 2*few*Lanes {
		if _, inseparable = s.search(x, y[:few*Lanes], bias, 0); inseparable == allLanes {
			return 0, allLanes
		}
	}
	return s.search(x, y, bias, inseparable)
}

func (s *Search) search(x, y []float64, bias bool, known uint16) (separable, inseparable uint16) {
	for lane := range Lanes {
		s.normal[0][lane], s.normal[1][lane] = 1, 0
	}
	x, inseparable = x[:2*len(y)], known
	for round := 0; round < rounds && separable|inseparable != allLanes; round++ {
		var proved int
		if bias {
			proved = widenAffine(s, x, y, round, int(separable|inseparable))
		} else {
			proved = widenLinear(s, x, y, round, int(separable|inseparable))
		}
		separable, inseparable = separable|uint16(proved), inseparable|uint16(proved>>Lanes)
	}
	return separable, inseparable
}

func widenAffineGo(s *Search, x, y []float64, round, settled int) int {
	return s.widen(x, y, round, settled, true)
}

func widenLinearGo(s *Search, x, y []float64, round, settled int) int {
	return s.widen(x, y, round, settled, false)
}

// widen takes one round in the lanes that are not settled. The low bits of its
// result are the lanes proved separable, and the high bits those proved not.
func (s *Search) widen(x, y []float64, round, settled int, bias bool) (proved int) {
	for lane := range Lanes {
		if settled>>lane&1 == 1 {
			continue
		}
		w := load(&s.normal, lane)
		gap, d := worstDifference(x[lane:], y[lane:], w, bias)
		if gap > (math.Abs(w.x)+math.Abs(w.y)+1)*s.gapError {
			proved |= 1 << lane
			continue
		}
		left, right := load(&s.left, lane), load(&s.right, lane)
		if round == 0 {
			left, right = d, d
		}
		// a·d + b·right + c·left = 0 for any three vectors in the plane.
		a, b, c := right.cross(left), left.cross(d), d.cross(right)
		if a >= s.crossError && b >= s.crossError && c >= s.crossError && (a+b+c > 0 || d.dot(right) <= 0) {
			proved |= 1 << (Lanes + lane)
			continue
		}
		scale := 1 / math.Sqrt(d.dot(d))
		unit := vector{d.x * scale, d.y * scale}
		if c < 0 || round == 0 {
			d.store(&s.left, lane)
			unit.store(&s.leftUnit, lane)
		}
		if c >= 0 || round == 0 {
			d.store(&s.right, lane)
			unit.store(&s.rightUnit, lane)
		}
		// The sum of the edges and their chord's normal both point along the
		// bisector, and never vanish together.
		l, r := load(&s.leftUnit, lane), load(&s.rightUnit, lane)
		vector{(l.x + r.x) + (l.y - r.y), (l.y + r.y) + (r.x - l.x)}.store(&s.normal, lane)
	}
	return proved
}

// worstDifference is the lowest positive point along w minus the highest
// negative one. Without a bias, the signed points stand against the origin.
func worstDifference(x, y []float64, w vector, bias bool) (gap float64, d vector) {
	low := [2]float64{math.Inf(1), math.Inf(1)} // by class, of the signed points
	if !bias {
		low[1] = 0
	}
	var lowest [2]vector
	for i := 0; i < len(y); i += Lanes {
		p, class := vector{y[i] * x[2*i], y[i] * x[2*i+Lanes]}, uint64(0)
		if bias {
			class = math.Float64bits(y[i]) >> 63
		}
		if h := w.dot(p); h < low[class] {
			low[class], lowest[class] = h, p
		}
	}
	return low[0] + low[1], vector{lowest[0].x + lowest[1].x, lowest[0].y + lowest[1].y}
}

type vector struct{ x, y float64 }

func load(from *[2][Lanes]float64, lane int) vector    { return vector{from[0][lane], from[1][lane]} }
func (v vector) store(to *[2][Lanes]float64, lane int) { to[0][lane], to[1][lane] = v.x, v.y }
func (v vector) dot(o vector) float64                  { return float64(v.x*o.x) + float64(v.y*o.y) }
func (v vector) cross(o vector) float64                { return float64(v.x*o.y) - float64(v.y*o.x) }
