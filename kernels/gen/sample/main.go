// Command sample generates the kernels of kernels/sample.
package main

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	lanes    = 16
	rowBytes = 8 * lanes
)

func main() {
	vec.Generate("sample",
		vec.Kernel{Name: "signs", Signature: "(dst []float64, words *[Lanes]uint64)", Emit: signs},
		vec.Kernel{Name: "centre", Signature: "(x []float64)", Emit: centre},
		vec.Kernel{Name: "margins", Signature: "(dst, x, w []float64)", Emit: margins},
		vec.Kernel{Name: "classify", Signature: "(margins []float64, nearest *[Lanes]float64)", Emit: classify},
		vec.Kernel{Name: "flip", Signature: "(labels, uniform []float64, chance float64)", Emit: flip},
	)
}

// row is a row in registers, each made from its offset in bytes.
func row(w *vec.Writer, part func(offset int) vec.Vec) (parts []vec.Vec) {
	for offset := 0; offset < rowBytes; offset += w.Bytes {
		parts = append(parts, part(offset))
	}
	return parts
}

// rewrite replaces each vector of the slice, given its place in its row.
func rewrite(w *vec.Writer, slice string, value func(part int, at vec.Mem) vec.Vec) {
	base := w.SliceBase(slice)
	w.Repeat(w.SliceLen(slice), lanes, func() {
		for part := range rowBytes / w.Bytes {
			at := vec.At(base, part*w.Bytes)
			w.F64.Store(at, value(part, at))
		}
		w.ADDQ(vec.Imm(rowBytes), base)
	})
}

func signs(w *vec.Writer) {
	f, from := w.F64, w.Arg("words")
	words := row(w, func(offset int) vec.Vec { return f.Move(nil, vec.At(from, offset)) })
	rewrite(w, "dst", func(part int, _ vec.Mem) vec.Vec {
		sign := f.XorAnd(f.Move(nil, f.Const(1)), words[part], f.SignBit())
		w.I64.Add(words[part], words[part], words[part])
		return sign
	})
}

func centre(w *vec.Writer) {
	f := w.F64
	rewrite(w, "x", func(_ int, at vec.Mem) vec.Vec {
		u := f.Reg(at)
		return f.Sub(u, f.Add(u, u, u), f.Const(1))
	})
}

func margins(w *vec.Writer) {
	f, dst, x := w.F64, w.SliceBase("dst"), w.SliceBase("x")
	w.Repeat(w.SliceLen("dst"), lanes, func() {
		weights, left := w.SliceBase("w"), w.SliceLen("w")
		sums := row(w, func(offset int) vec.Vec { return f.Move(nil, vec.At(weights, offset)) })
		w.SUBQ(vec.Imm(lanes), left)
		w.Repeat(left, lanes, func() {
			w.ADDQ(vec.Imm(rowBytes), weights)
			for part, sum := range sums {
				f.Add(sum, sum, f.Mul(nil, vec.At(x, part*w.Bytes), vec.At(weights, part*w.Bytes)))
			}
			w.ADDQ(vec.Imm(rowBytes), x)
		})
		for part, sum := range sums {
			f.Store(vec.At(dst, part*w.Bytes), sum)
		}
		w.ADDQ(vec.Imm(rowBytes), dst)
	})
}

func classify(w *vec.Writer) {
	f := w.F64
	nearest := row(w, func(int) vec.Vec { return f.Move(nil, f.Const(math.Inf(1))) })
	rewrite(w, "margins", func(part int, at vec.Mem) vec.Vec {
		h := f.Add(nil, f.Const(0), at)
		f.Min(nearest[part], f.Abs(nil, h), nearest[part])
		return f.XorAnd(f.Move(nil, f.Const(1)), h, f.SignBit())
	})
	to := w.Arg("nearest")
	for part, least := range nearest {
		f.Store(vec.At(to, part*w.Bytes), least)
	}
}

func flip(w *vec.Writer) {
	f, uniform, chance := w.F64, w.SliceBase("uniform"), w.F64.Reg(w.F64.Broadcast(w.ArgAt("chance")))
	rewrite(w, "labels", func(_ int, at vec.Mem) vec.Vec {
		label, flipped := f.Reg(at), f.Cmp(nil, chance, vec.GT, vec.At(uniform, 0))
		w.ADDQ(vec.Imm(w.Bytes), uniform)
		return f.If(flipped).Neg(label, label)
	})
}
