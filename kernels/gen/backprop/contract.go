package main

import (
	"slices"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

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
	c.advance(axis, at)
	c.DECQ(left)
	c.JNE(loop)
}

func (c contraction) stride(axis string, matrix int) vec.Mem {
	return c.field(axis).Offset(8 + 8*matrix)
}

func (c contraction) advance(axis string, at []vec.GP) {
	for i, pointer := range at {
		c.ADDQ(c.stride(axis, i), pointer)
	}
}

// loops takes as many outer indices at a time as the registers hold sums for,
// and then the rest. AVX2 has too few for whole groups, so it takes their lanes
// in parts where those are not summed.
func (c contraction) loops() {
	row := []vec.GP{c.Word(c.field("a")), c.Word(c.field("b")), c.Word(c.field("out"))}
	left, rows := c.Word(c.field("outer")), min(4, c.ByWidth(12, 16)*c.F64.N()/c.lanes)
	if c.mode == spread && !c.AVX512() {
		c.block(row, left, 6, laneStep)
	}
	for _, rows := range slices.Compact([]int{rows, 1}) {
		c.block(row, left, rows, c.lanes)
	}
}

// block takes so many outer indices and lanes at a time, while enough indices are left.
func (c contraction) block(row []vec.GP, left vec.GP, rows, lanes int) {
	c.Repeat(left, rows, func() {
		c.along("inner", row, func(at []vec.GP) {
			for offset := 0; offset < 8*c.lanes; offset += 8 * lanes {
				out := c.Word(at[2])
				for _, sums := range c.sums(at[:2], offset, rows, lanes/c.F64.N()) {
					c.store(vec.At(out, offset), sums)
					c.ADDQ(c.stride("outer", 2), out)
				}
			}
		})
		for range rows {
			c.advance("outer", row)
		}
	})
}

// sums starts so many bytes into each group of b.
func (c contraction) sums(factors []vec.GP, offset, rows, vectors int) [][]vec.Vec {
	f, sums := c.F64, make([][]vec.Vec, rows)
	for i := range sums {
		for range vectors {
			sums[i] = append(sums[i], f.Zero(nil))
		}
	}
	c.along("depth", factors, func(at []vec.GP) {
		b := make([]vec.Op, vectors)
		for v := range b {
			if b[v] = vec.At(at[1], offset+v*c.Bytes); rows > 1 && (c.AVX512() || vectors == 2) {
				b[v] = f.Reg(b[v])
			}
		}
		next := c.Word(at[0])
		for i := range sums {
			if i > 0 {
				c.ADDQ(c.stride("outer", 0), next)
			}
			var a vec.Vec
			for v, sum := range sums[i] {
				if c.mode != spread {
					a = f.Reg(vec.At(next, v*c.Bytes))
				} else if v == 0 {
					a = f.Reg(f.Broadcast(vec.At(next, 0)))
				}
				f.MulAdd(sum, a, b[v], sum)
			}
		}
	})
	return sums
}

func (c contraction) store(out vec.Mem, sums []vec.Vec) {
	f := c.F64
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
