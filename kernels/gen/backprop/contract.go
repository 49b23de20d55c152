package main

import "github.com/neurosweep/neurosweep/kernels/gen/vec"

// The values of backprop.mode.
const (
	laneWise = iota
	spread
	summed
)

const (
	laneStep  = 8  // backprop.laneStep
	mostLanes = 32 // backprop.MostLanes
)

// contraction writes contract for one mode and number of lanes.
type contraction struct {
	*vec.Writer
	args        vec.GP
	mode, lanes int
}

func contract(w *vec.Writer) {
	c := contraction{Writer: w, args: w.Arg("c")}
	mode, lanes := w.Word(c.field("mode")), w.Word(c.field("lanes"))
	for c.mode = laneWise; c.mode <= summed; c.mode++ {
		c.when(mode, c.mode, func() {
			for c.lanes = mostLanes; c.lanes > 0; c.lanes -= laneStep {
				c.when(lanes, c.lanes, func() {
					c.loops()
					w.Return()
				})
			}
		})
	}
}

func (c contraction) when(register vec.GP, is int, body func()) {
	other := c.NewLabel("other")
	c.CMPQ(register, vec.Imm(is))
	c.JNE(other)
	body()
	c.Here(other)
}

func (c contraction) field(name string) vec.Mem { return vec.Field(c.args, "contraction."+name) }

// along repeats the body for each index of an axis, on copies of the pointers
// to a, b and out, which it moves by their strides.
func (c contraction) along(axis string, from []vec.GP, body func(at []vec.GP)) {
	at, left, loop := make([]vec.GP, len(from)), c.Word(c.field(axis)), c.NewLabel(axis)
	for i := range at {
		at[i] = c.Word(from[i])
	}
	c.Here(loop)
	body(at)
	for i, pointer := range at {
		c.ADDQ(c.field(axis).Offset(8+8*i), pointer)
	}
	c.DECQ(left)
	c.JNE(loop)
}

func (c contraction) loops() {
	starts := []vec.GP{c.Word(c.field("a")), c.Word(c.field("b")), c.Word(c.field("out"))}
	c.along("outer", starts, func(row []vec.GP) {
		c.along("inner", row, func(at []vec.GP) { c.element(at[:2], vec.At(at[2], 0)) })
	})
}

func (c contraction) element(factors []vec.GP, out vec.Mem) {
	f, sums := c.F64, make([]vec.Vec, c.lanes/c.F64.N())
	for v := range sums {
		sums[v] = f.Zero(nil)
	}
	c.along("depth", factors, func(at []vec.GP) {
		var a vec.Vec
		for v, sum := range sums {
			if c.mode != spread {
				a = f.Reg(vec.At(at[0], v*c.Bytes))
			} else if v == 0 {
				a = f.Reg(f.Broadcast(vec.At(at[0], 0)))
			}
			f.MulAdd(sum, a, vec.At(at[1], v*c.Bytes), sum)
		}
	})
	if c.mode == summed {
		sums = []vec.Vec{c.total(sums)}
	}
	store := c.NewLabel("store")
	c.CMPB(c.field("adds"), vec.Imm(0))
	c.JEQ(store)
	for v, sum := range sums {
		if c.mode == summed {
			c.VADDSD(out, sum.AsX(), sum.AsX())
		} else {
			f.Add(sum, sum, out.Offset(v*c.Bytes))
		}
	}
	c.Here(store)
	for v, sum := range sums {
		if c.mode == summed {
			c.VMOVSD(sum.AsX(), out)
		} else {
			f.Store(out.Offset(v*c.Bytes), sum)
		}
	}
}

// total is backprop.total.
func (c contraction) total(sums []vec.Vec) vec.Vec {
	f := c.F64
	kept := laneStep / f.N()
	for v := kept; v < len(sums); v++ {
		f.Add(sums[v%kept], sums[v%kept], sums[v])
	}
	if kept == 2 {
		f.Add(sums[0], sums[0], sums[1])
	}
	return f.Reduce(sums[0], f.Add)
}
