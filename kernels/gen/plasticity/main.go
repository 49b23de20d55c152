// Command plasticity generates the kernels of kernels/plasticity.
package main

import "github.com/neurosweep/neurosweep/kernels/gen/vec"

func main() {
	vec.Generate("plasticity", vec.Kernel{Name: "strengthen", Signature: "(weights, gains []float64, scale float64)", Emit: strengthen})
}

func strengthen(w *vec.Writer) {
	f, weights, gains := w.F64, w.SliceBase("weights"), w.SliceBase("gains")
	scale, one := f.Reg(f.Broadcast(w.ArgAt("scale"))), f.Reg(f.Const(1))
	w.Repeat(w.SliceLen("gains"), f.N(), func() {
		sum := f.MulAdd(nil, scale, vec.At(gains, 0), vec.At(weights, 0))
		f.Store(vec.At(weights, 0), f.Min(sum, sum, one))
		w.ADDQ(vec.Imm(w.Bytes), weights)
		w.ADDQ(vec.Imm(w.Bytes), gains)
	})
}
