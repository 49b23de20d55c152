// Command fmath generates the kernels of kernels/fmath.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	vec.Generate("fmath", mapped("expEach", emit.Exp), mapped("expm1Each", emit.Expm1), mapped("logEach", emit.Log))
}

func mapped(name string, function func(*vec.Writer, vec.Op) vec.Vec) vec.Kernel {
	return vec.Kernel{Name: name, Signature: "(x []float64)", Emit: func(w *vec.Writer) {
		x := w.SliceBase("x")
		w.Repeat(w.SliceLen("x"), w.F64.N(), func() {
			w.F64.Store(vec.At(x, 0), function(w, vec.At(x, 0)))
			w.ADDQ(vec.Imm(w.Bytes), x)
		})
	}}
}
