package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	lanes    = 16
	rowBytes = 4 * lanes
)

var rowKernels = []vec.Kernel{
	{Name: "sign", Signature: "(dst []row, x, y []float64, dims, width int)", Emit: sign},
	{Name: "multiply", Signature: "(dst, matrix, v []row, down, across, step int)", Emit: multiply},
	{Name: "subtractOuter", Signature: "(matrix, u, v []row)", Emit: subtractOuter},
	{Name: "largest", Signature: "(index *[Lanes]int32, values, mirror []row)", Emit: largest},
}

// parts makes a register for each vector of a row, from its offset in bytes.
func parts(w *vec.Writer, part func(offset int) vec.Vec) (row []vec.Vec) {
	for offset := 0; offset < rowBytes; offset += w.Bytes {
		row = append(row, part(offset))
	}
	return row
}

func loadRow(w *vec.Writer, from vec.GP) []vec.Vec {
	return parts(w, func(offset int) vec.Vec { return w.F32.Move(nil, vec.At(from, offset)) })
}

// stride is a parameter that counts rows, in bytes.
func stride(w *vec.Writer, name string) vec.GP {
	bytes := w.Arg(name)
	w.SHLQ(operand.U8(6), bytes)
	return bytes
}

func sign(w *vec.Writer) {
	f, dst, x, y := w.F64, w.SliceBase("dst"), w.SliceBase("x"), w.SliceBase("y")
	narrow := func(value func(offset int) vec.Vec) {
		for offset := 0; offset < 2*rowBytes; offset += w.Bytes {
			half := w.ByWidth(w.XMM(), w.YMM())
			w.VMOVUPS(f.Op(w.ByWidth("VCVTPD2PSY", "VCVTPD2PS"), half, value(offset)), vec.At(dst, offset/2))
		}
		w.ADDQ(vec.Imm(rowBytes), dst)
	}
	w.Repeat(w.SliceLen("y"), lanes, func() {
		w.Repeat(w.Arg("dims"), 1, func() {
			narrow(func(offset int) vec.Vec { return f.Mul(nil, vec.At(x, offset), vec.At(y, offset)) })
			w.ADDQ(vec.Imm(2*rowBytes), x)
		})
		room := w.Arg("width")
		w.SUBQ(w.Arg("dims"), room)
		w.Repeat(room, 1, func() { narrow(func(offset int) vec.Vec { return f.Reg(vec.At(y, offset)) }) })
		w.ADDQ(vec.Imm(2*rowBytes), y)
	})
}

// multiply works on several rows of the matrix at once, which share the loads of v.
func multiply(w *vec.Writer) {
	f, dst, matrix, left := w.F32, w.SliceBase("dst"), w.SliceBase("matrix"), w.SliceLen("dst")
	down, across, step, end := stride(w, "down"), stride(w, "across"), stride(w, "step"), w.SliceLen("v")
	w.SHLQ(operand.U8(6), end)
	w.ADDQ(w.SliceBase("v"), end)
	for count := w.ByWidth(4, 6); count > 0; count-- {
		w.Repeat(left, count, func() {
			// An address can reach three rows from its base.
			var bases []vec.GP
			sums := make([][]vec.Vec, count)
			for i := range sums {
				if i%3 == 0 {
					bases = append(bases, w.Word(matrix))
				}
				w.ADDQ(down, matrix)
				sums[i] = parts(w, func(int) vec.Vec { return f.Zero(nil) })
			}
			v, loop := w.SliceBase("v"), w.NewLabel("sum")
			w.Here(loop)
			for part, factor := range loadRow(w, v) {
				for i := range sums {
					at := vec.At(bases[i/3], part*w.Bytes)
					if i%3 > 0 {
						at.Index, at.Scale = down, uint8(i%3)
					}
					f.MulAdd(sums[i][part], factor, at, sums[i][part])
				}
			}
			for _, base := range bases {
				w.ADDQ(across, base)
			}
			w.ADDQ(step, v)
			w.CMPQ(v, end)
			w.JB(loop)
			for i := range sums {
				for part, sum := range sums[i] {
					f.Store(vec.At(dst, i*rowBytes+part*w.Bytes), sum)
				}
			}
			w.ADDQ(vec.Imm(count*rowBytes), dst)
		})
	}
}

func subtractOuter(w *vec.Writer) {
	f, matrix, u := w.F32, w.SliceBase("matrix"), w.SliceBase("u")
	w.Repeat(w.SliceLen("u"), 1, func() {
		factors, v := loadRow(w, u), w.SliceBase("v")
		w.Repeat(w.SliceLen("v"), 1, func() {
			for part, factor := range factors {
				at := vec.At(matrix, part*w.Bytes)
				f.Store(at, f.NegMulAdd(nil, factor, vec.At(v, part*w.Bytes), at))
			}
			w.ADDQ(vec.Imm(rowBytes), matrix)
			w.ADDQ(vec.Imm(rowBytes), v)
		})
		w.ADDQ(vec.Imm(rowBytes), u)
	})
}

// largest carries each index in the low ten bits of its value.
func largest(w *vec.Writer) {
	f, n, values, mirror := w.F32, w.I32, w.SliceBase("values"), w.SliceBase("mirror")
	best := parts(w, func(int) vec.Vec { return f.Move(nil, f.Const(math.Inf(-1))) })
	k, low := n.Zero(nil), n.Reg(n.Const(1023))
	w.Repeat(w.SliceLen("values"), 1, func() {
		for part, value := range loadRow(w, values) {
			size := f.Max(nil, value, f.Mul(nil, value, vec.At(mirror, part*w.Bytes)))
			f.Max(best[part], n.Or(size, n.AndNot(size, size, low), k), best[part])
		}
		n.Add(k, k, n.Const(1))
		w.ADDQ(vec.Imm(rowBytes), values)
		w.ADDQ(vec.Imm(rowBytes), mirror)
	})
	index := w.Arg("index")
	for part, most := range best {
		n.Store(vec.At(index, part*w.Bytes), n.And(nil, most, low))
	}
}
