// Command ode generates the kernels of kernels/ode.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	vec.Generate("ode",
		vec.Kernel{Name: "addScaledRuns", Signature: "(dst, y, slope []float64, scale float64)", Emit: addScaled},
		vec.Kernel{Name: "relaxRuns", Signature: "(dst, y, slope, rate []float64, h float64)", Emit: relax},
		vec.Kernel{Name: "dampRuns", Signature: "(dst, y, slope, rate []float64, frequency float64)", Emit: damp},
	)
}

// mapped sets each vector of dst to a function of the named slices' vectors.
func mapped(w *vec.Writer, vectors int, names []string, function func(in []vec.Op) vec.Vec) {
	dst, index := w.SliceBase("dst"), w.GP64()
	bases := make([]vec.GP, len(names))
	for i, name := range names {
		bases[i] = w.SliceBase(name)
	}
	w.XORQ(index, index)
	w.Repeat(w.SliceLen("dst"), vectors*w.F64.N(), func() {
		w.Interleave(vectors, func(v int) {
			at := func(base vec.GP) vec.Mem { return vec.At(base, v*w.Bytes).Idx(index, 1) }
			in := make([]vec.Op, len(bases))
			for i, base := range bases {
				in[i] = at(base)
			}
			w.F64.Store(at(dst), function(in))
		})
		w.ADDQ(vec.Imm(vectors*w.Bytes), index)
	})
}

func addScaled(w *vec.Writer) {
	f := w.F64
	scale := f.Reg(f.Broadcast(w.ArgAt("scale")))
	mapped(w, 4, []string{"y", "slope"}, func(in []vec.Op) vec.Vec { return f.MulAdd(nil, scale, in[1], in[0]) })
}

func relax(w *vec.Writer) {
	f := w.F64
	back := f.Neg(nil, f.Broadcast(w.ArgAt("h")))
	mapped(w, w.ByWidth(2, 4), []string{"y", "slope", "rate"}, func(in []vec.Op) vec.Vec {
		change := emit.Expm1(w, f.Mul(nil, back, in[2]))
		return f.NegMulAdd(change, change, f.Div(nil, in[1], in[2]), in[0])
	})
}

func damp(w *vec.Writer) {
	f := w.F64
	frequency := f.Reg(f.Broadcast(w.ArgAt("frequency")))
	mapped(w, 4, []string{"y", "slope", "rate"}, func(in []vec.Op) vec.Vec {
		return f.Add(nil, f.Div(nil, in[1], f.Add(nil, frequency, in[2])), in[0])
	})
}
