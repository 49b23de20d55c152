// Command hh generates the kernel of kernels/hh.
package main

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// The positions in hh.constants.
const (
	rest = iota
	eNa
	eK
	eLeak
	gNa
	gK
	gLeak
	e25
	e30
)

func main() {
	vec.Generate("hh", vec.Kernel{Name: "derive", Signature: "(y, slope, rate []float64, current float64)", Emit: derive})
}

// neurons is the addresses of one vector of neurons.
type neurons struct {
	w              *vec.Writer
	y, slope, rate vec.GP
	// starts is where each variable lies in those, in bytes.
	starts [4]vec.GP
	offset int
}

func (n neurons) at(array vec.GP, variable int) vec.Mem {
	return vec.At(array, n.offset).Idx(n.starts[variable], 1)
}

func (n neurons) constant(i int) vec.Op { return n.w.F64.Element(vec.Var("hh.constants"), i) }

func derive(w *vec.Writer) {
	vectors, length := w.ByWidth(2, 4), w.SliceLen("y")
	all := neurons{w: w, y: w.SliceBase("y"), slope: w.SliceBase("slope"), rate: w.SliceBase("rate")}
	all.starts[0] = w.GP64()
	w.XORQ(all.starts[0], all.starts[0])
	for i := 1; i < len(all.starts); i++ {
		all.starts[i] = w.GP64()
		w.LEAQ(vec.At(all.starts[i-1], 0).Idx(length, 2), all.starts[i])
	}
	w.Repeat(length, len(all.starts)*vectors*w.F64.N(), func() {
		w.Interleave(vectors, func(i int) {
			n := all
			n.offset = i * w.Bytes
			n.gates()
			n.voltage()
		})
		for _, array := range []vec.GP{all.y, all.slope, all.rate} {
			w.ADDQ(vec.Imm(vectors*w.Bytes), array)
		}
	})
}

func (n neurons) gates() {
	f := n.w.F64
	square := func(x vec.Vec) vec.Vec { return f.Mul(nil, x, x) }
	u := f.Sub(nil, n.at(n.y, 0), n.constant(rest))
	root := emit.Exp(n.w, f.Mul(nil, u, f.Const(-1./720)))
	fourth := square(square(root))
	by80 := f.Mul(nil, square(fourth), root)
	by20 := square(square(by80))
	by18, by10 := f.Mul(nil, by20, fourth), square(by20)

	closing := f.Div(nil, f.Const(1), f.MulAdd(nil, by10, n.constant(e30), f.Const(1)))
	n.gate(2, f.Mul(nil, by20, f.Const(0.07)), closing, 1)
	n.gate(1, n.ramp(u, 2.5, by10, n.constant(e25)), by18, 4)
	n.gate(3, f.Mul(nil, n.ramp(u, 1, by10, f.Const(math.E)), f.Const(0.1)), by80, 0.125)
}

// ramp is hh.ramp of x = shift - u/10, given e^(-u/10) and e^shift.
func (n neurons) ramp(u vec.Vec, shift float64, by10 vec.Vec, expShift vec.Op) vec.Vec {
	f := n.w.F64
	x := f.MulAdd(nil, u, f.Const(-0.1), f.Const(shift))
	series := f.Mul(nil, x, x)
	f.MulAdd(series, series, f.Const(-1./720), f.Const(1./12))
	f.MulAdd(series, f.MulAdd(series, series, x, f.Const(-0.5)), x, f.Const(1))
	quotient := f.Div(nil, x, f.MulAdd(nil, by10, expShift, f.Const(-1)))
	return f.Select(nil, f.Cmp(nil, f.Abs(nil, x), vec.LT, f.Const(1./16)), series, quotient)
}

func (n neurons) gate(variable int, opening, closing vec.Vec, scale float64) {
	f := n.w.F64
	rate := f.MulAdd(closing, closing, f.Const(scale), opening)
	f.Store(n.at(n.rate, variable), rate)
	f.Store(n.at(n.slope, variable), f.NegMulAdd(opening, rate, n.at(n.y, variable), opening))
}

func (n neurons) voltage() {
	f := n.w.F64
	m, k := f.Reg(n.at(n.y, 1)), f.Reg(n.at(n.y, 3))
	sodium := f.Mul(nil, f.Mul(nil, m, m), f.Mul(nil, m, n.at(n.y, 2)))
	f.Mul(sodium, sodium, n.constant(gNa))
	f.Mul(k, k, k)
	potassium := f.Mul(k, f.Mul(k, k, k), n.constant(gK))

	v := f.Reg(n.at(n.y, 0))
	slope := f.Sub(nil, n.constant(eLeak), v)
	f.MulAdd(slope, slope, n.constant(gLeak), f.Broadcast(n.w.ArgAt("current")))
	f.MulAdd(slope, potassium, f.Sub(nil, n.constant(eK), v), slope)
	f.Store(n.at(n.slope, 0), f.MulAdd(slope, sodium, f.Sub(nil, n.constant(eNa), v), slope))
	f.Store(n.at(n.rate, 0), f.Add(nil, f.Add(nil, sodium, potassium), n.constant(gLeak)))
}
