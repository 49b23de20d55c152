package backprop

import "math"

// matrix is a strided view. Each element of a wide one is a group of lanes.
type matrix struct {
	data     []float64
	row, col int // strides
	wide     bool
}

func (m matrix) transposed() matrix { return matrix{m.data, m.col, m.row, m.wide} }

// mode says which matrices of a contraction are wide.
type mode int

const (
	laneWise mode = iota // all three
	spread               // all but a, whose value serves every lane
	summed               // all but out, which gets the total of the lanes
)

// axis is a loop: its count, and the bytes by which it moves in each matrix.
type axis struct{ count, a, b, out int }

// contraction is out = Σ a·b over the depth, at each outer and inner index.
// The outer axis does not move b, so that several of its indices can share the loads.
type contraction struct {
	a, b, out           []float64
	outer, inner, depth axis
	mode                mode
	lanes               int
	// adds is whether the sum is added to out.
	adds bool
}

// plan describes the product of a, rows by depth, and b, depth by cols. The
// caller may point it at other data of the same shape.
func plan(out, a, b matrix, rows, cols, depth, lanes int) contraction {
	c := contraction{
		a: a.data, b: b.data, out: out.data, lanes: lanes,
		outer: axis{rows, 8 * a.row, 0, 8 * out.row},
		inner: axis{cols, 0, 8 * b.col, 8 * out.col},
		depth: axis{depth, 8 * a.col, 8 * b.row, 0},
	}
	if !out.wide {
		c.mode = summed
	} else if !a.wide || !b.wide {
		c.mode = spread
	}
	if !b.wide {
		c.a, c.b = c.b, c.a
		c.outer, c.inner = c.inner, c.outer
		for _, loop := range []*axis{&c.outer, &c.inner, &c.depth} {
			loop.a, loop.b = loop.b, loop.a
		}
	}
	return c
}

func contractGo(c *contraction) {
	var sums [MostLanes]float64
	for i := range c.outer.count {
		for j := range c.inner.count {
			a, b := c.a[(i*c.outer.a+j*c.inner.a)/8:], c.b[(i*c.outer.b+j*c.inner.b)/8:]
			out, results := c.out[(i*c.outer.out+j*c.inner.out)/8:], sums[:c.lanes]
			for lane := 0; lane < c.lanes; lane += laneStep {
				if c.mode == spread {
					spreadSums((*octet)(sums[lane:]), a, b[lane:], c.depth)
				} else {
					laneSums((*octet)(sums[lane:]), a[lane:], b[lane:], c.depth)
				}
			}
			if c.mode == summed {
				sums[0], results = total(results), sums[:1]
			}
			for lane, sum := range results {
				if c.adds {
					sum += out[lane]
				}
				out[lane] = sum
			}
		}
	}
}

type octet = [laneStep]float64

func laneSums(sums *octet, a, b []float64, depth axis) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for k := range depth.count {
		x, y := (*octet)(a[k*depth.a>>3:]), (*octet)(b[k*depth.b>>3:])
		s0, s1, s2, s3 = math.FMA(x[0], y[0], s0), math.FMA(x[1], y[1], s1), math.FMA(x[2], y[2], s2), math.FMA(x[3], y[3], s3)
		s4, s5, s6, s7 = math.FMA(x[4], y[4], s4), math.FMA(x[5], y[5], s5), math.FMA(x[6], y[6], s6), math.FMA(x[7], y[7], s7)
	}
	*sums = octet{s0, s1, s2, s3, s4, s5, s6, s7}
}

func spreadSums(sums *octet, a, b []float64, depth axis) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for k := range depth.count {
		x, y := a[k*depth.a>>3], (*octet)(b[k*depth.b>>3:])
		s0, s1, s2, s3 = math.FMA(x, y[0], s0), math.FMA(x, y[1], s1), math.FMA(x, y[2], s2), math.FMA(x, y[3], s3)
		s4, s5, s6, s7 = math.FMA(x, y[4], s4), math.FMA(x, y[5], s5), math.FMA(x, y[6], s6), math.FMA(x, y[7], s7)
	}
	*sums = octet{s0, s1, s2, s3, s4, s5, s6, s7}
}

// total folds the lanes onto the first eight, and then halves those.
func total(lanes []float64) float64 {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for ; len(lanes) >= laneStep; lanes = lanes[laneStep:] {
		s0, s1, s2, s3 = s0+lanes[0], s1+lanes[1], s2+lanes[2], s3+lanes[3]
		s4, s5, s6, s7 = s4+lanes[4], s5+lanes[5], s6+lanes[6], s7+lanes[7]
	}
	return ((s0 + s4) + (s2 + s6)) + ((s1 + s5) + (s3 + s7))
}
