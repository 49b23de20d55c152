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
		a, b, out := i*c.outer.a>>3, i*c.outer.b>>3, i*c.outer.out>>3
		for range c.inner.count {
			switch results := c.out[out:]; {
			case c.lanes == 1:
				results[0] = c.onto(results[0], c.singleSum(a, b))
			case c.mode == summed:
				c.laneSums(sums[:c.lanes], a, b)
				results[0] = c.onto(results[0], total(sums[:c.lanes]))
			case !c.adds:
				c.laneSums(results[:c.lanes], a, b)
			default:
				c.laneSums(sums[:c.lanes], a, b)
				for lane, sum := range sums[:c.lanes] {
					results[lane] += sum
				}
			}
			a, b, out = a+c.inner.a>>3, b+c.inner.b>>3, out+c.inner.out>>3
		}
	}
}

func (c *contraction) onto(earlier, sum float64) float64 {
	if c.adds {
		return sum + earlier
	}
	return sum
}

// singleSum is the sum over the depth that starts at these places in a and b.
func (c *contraction) singleSum(a, b int) (sum float64) {
	for range c.depth.count {
		sum = math.FMA(c.a[a], c.b[b], sum)
		a, b = a+c.depth.a>>3, b+c.depth.b>>3
	}
	return sum
}

// laneSums is singleSum in each lane.
func (c *contraction) laneSums(sums []float64, firstA, firstB int) {
	for lane := 0; lane < len(sums); lane += laneStep {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		a, b := firstA, firstB+lane
		if c.mode == spread {
			for range c.depth.count {
				x, y := c.a[a], c.b[b:b+laneStep:b+laneStep]
				s0, s1, s2, s3 = math.FMA(x, y[0], s0), math.FMA(x, y[1], s1), math.FMA(x, y[2], s2), math.FMA(x, y[3], s3)
				s4, s5, s6, s7 = math.FMA(x, y[4], s4), math.FMA(x, y[5], s5), math.FMA(x, y[6], s6), math.FMA(x, y[7], s7)
				a, b = a+c.depth.a>>3, b+c.depth.b>>3
			}
		} else {
			a += lane
			for range c.depth.count {
				x, y := c.a[a:a+laneStep:a+laneStep], c.b[b:b+laneStep:b+laneStep]
				s0, s1, s2, s3 = math.FMA(x[0], y[0], s0), math.FMA(x[1], y[1], s1), math.FMA(x[2], y[2], s2), math.FMA(x[3], y[3], s3)
				s4, s5, s6, s7 = math.FMA(x[4], y[4], s4), math.FMA(x[5], y[5], s5), math.FMA(x[6], y[6], s6), math.FMA(x[7], y[7], s7)
				a, b = a+c.depth.a>>3, b+c.depth.b>>3
			}
		}
		s := sums[lane : lane+laneStep : lane+laneStep]
		s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7] = s0, s1, s2, s3, s4, s5, s6, s7
	}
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
