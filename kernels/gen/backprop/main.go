// Command backprop generates the kernels of kernels/backprop.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	vec.Generate("backprop",
		vec.Kernel{Name: "contract", Signature: "(c *contraction)", Emit: contract},
		vec.Kernel{Name: "squash", Signature: "(x []float64, u *unit)", Emit: squash},
		vec.Kernel{Name: "rectify", Signature: "(x []float64)", Emit: rectify},
		vec.Kernel{Name: "scaleBySlope", Signature: "(deltas, outputs []float64, u *unit)", Emit: scaleBySlope},
		vec.Kernel{Name: "compare", Signature: "(outputs, labels []float64, u *unit, t *tally, lanes int)", Emit: compare},
		vec.Kernel{Name: "descend", Signature: "(weights, velocity, pull []float64, rate, momentum float64)", Emit: descend},
	)
}

// each runs the body on a vector of every slice in turn, for the length of the first.
func each(w *vec.Writer, body func(at []vec.Mem), slices ...string) {
	var at []vec.Mem
	for _, name := range slices {
		at = append(at, vec.At(w.SliceBase(name), 0))
	}
	w.Repeat(w.SliceLen(slices[0]), w.F64.N(), func() {
		body(at)
		for _, mem := range at {
			w.ADDQ(vec.Imm(w.Bytes), mem.Base)
		}
	})
}

// unit reads a backprop.unit.
type unit struct {
	f    vec.Lanes
	base vec.GP
}

func unitArg(w *vec.Writer) unit { return unit{w.F64, w.Arg("u")} }

func (u unit) field(name string) vec.Op { return u.f.Broadcast(vec.Field(u.base, "unit."+name)) }

// slope loads the coefficients, and returns what writes unit.slope.
func (u unit) slope() func(output vec.Vec) vec.Vec {
	f, at := u.f, vec.Field(u.base, "unit.slopePoly")
	a, b, c := f.Reg(f.Element(at, 0)), f.Reg(f.Element(at, 1)), f.Reg(f.Element(at, 2))
	return func(output vec.Vec) vec.Vec {
		return f.Min(nil, f.MulAdd(nil, f.MulAdd(nil, a, output, b), output, c), f.Const(1))
	}
}

// squash takes as many vectors at a time as there are registers for, and then the rest.
func squash(w *vec.Writer) {
	f, u, x, left := w.F64, unitArg(w), w.SliceBase("x"), w.SliceLen("x")
	for _, vectors := range []int{w.ByWidth(3, 4), 2, 1} {
		w.Repeat(left, vectors*f.N(), func() {
			w.Interleave(vectors, func(i int) {
				at := vec.At(x, i*w.Bytes)
				grown := emit.Expm1(w, f.Mul(nil, at, u.field("gain")))
				tanh := f.Div(nil, grown, f.Add(nil, grown, f.Const(2)))
				f.Store(at, f.MulAdd(nil, tanh, u.field("reach"), u.field("centre")))
			})
			w.ADDQ(vec.Imm(vectors*w.Bytes), x)
		})
	}
}

func rectify(w *vec.Writer) {
	f := w.F64
	zero := f.Zero(nil)
	each(w, func(at []vec.Mem) { f.Store(at[0], f.Max(nil, zero, at[0])) }, "x")
}

func scaleBySlope(w *vec.Writer) {
	f, slope := w.F64, unitArg(w).slope()
	each(w, func(at []vec.Mem) { f.Store(at[0], f.Mul(nil, slope(f.Reg(at[1])), at[0])) }, "deltas", "outputs")
}

func compare(w *vec.Writer) {
	f, u, tally, lanes := w.F64, unitArg(w), w.Arg("t"), w.Arg("lanes")
	outputs, labels, length := w.SliceBase("outputs"), w.SliceBase("labels"), w.SliceLen("outputs")
	first, column, row := w.GP64(), w.NewLabel("column"), w.NewLabel("row")
	lossAt, mistakesAt := vec.Field(tally, "tally.loss").Idx(first, 8), vec.Field(tally, "tally.mistakes").Idx(first, 8)
	reach, centre, least := f.Reg(u.field("reach")), f.Reg(u.field("centre")), f.Reg(f.Broadcast(vec.Var("backprop.leastMargin")))
	slope := u.slope()
	w.XORQ(first, first)
	w.Here(column)
	loss, mistakes, i := f.Reg(lossAt), f.Reg(mistakesAt), w.Word(first)
	w.Here(row)
	output, label := f.Reg(vec.At(outputs, 0).Idx(i, 8)), f.Reg(vec.At(labels, 0).Idx(i, 8))
	counts := f.Abs(nil, label)
	miss := f.Mul(nil, f.Sub(nil, f.MulAdd(nil, label, reach, centre), output), counts)
	f.MulAdd(loss, miss, miss, loss)
	right := f.Cmp(nil, f.Mul(nil, f.Sub(nil, output, centre), label), vec.GT, least)
	f.Add(mistakes, mistakes, f.Select(nil, right, f.Const(0), counts))
	f.Store(vec.At(outputs, 0).Idx(i, 8), f.Mul(nil, slope(output), miss))
	w.ADDQ(lanes, i)
	w.CMPQ(i, length)
	w.JL(row)
	f.Store(lossAt, loss)
	f.Store(mistakesAt, mistakes)
	w.ADDQ(vec.Imm(f.N()), first)
	w.CMPQ(first, lanes)
	w.JL(column)
}

func descend(w *vec.Writer) {
	f := w.F64
	rate, momentum := f.Reg(f.Broadcast(w.ArgAt("rate"))), f.Reg(f.Broadcast(w.ArgAt("momentum")))
	floor := f.Reg(f.Broadcast(vec.Var("backprop.velocityFloor")))
	each(w, func(at []vec.Mem) {
		velocity := f.Move(nil, floor)
		f.MulAdd(velocity, momentum, at[1], velocity)
		f.MulAdd(velocity, rate, at[2], velocity)
		f.Sub(velocity, velocity, floor)
		f.Store(at[1], velocity)
		f.Store(at[0], f.Add(nil, velocity, at[0]))
	}, "weights", "velocity", "pull")
}
