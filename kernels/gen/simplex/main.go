// Command simplex generates the kernels of kernels/simplex.
package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	kernels := append(rowKernels, vec.Kernel{Name: "transpose32", Signature: "(columns []float32, x, y []float64, dims, height int)", Emit: transpose})
	for _, bits := range []int{32, 64} {
		add := func(name, signature string, emit func(precision)) {
			kernels = append(kernels, vec.Kernel{
				Name: fmt.Sprint(name, bits), Signature: fmt.Sprintf(signature, bits),
				Emit: func(w *vec.Writer) {
					emit(map[int]precision{32: {w, w.F32, w.I32}, 64: {w, w.F64, w.I64}}[bits])
				},
			})
		}
		add("steepest", "(row, mirror, costs []float%d, indexBits int) int", steepest)
		add("advance", "(surplus, column, excluded []float%d, step float%[1]d, indexBits int) int", advance)
		add("reprice", "(scaled, row, costs []float%d, factor, price, floor float%[1]d)", reprice)
	}
	vec.Generate("simplex", kernels...)
}

// precision is the lanes of one size, as floats and as integers.
type precision struct {
	w    *vec.Writer
	f, n vec.Lanes
}

// arg is a float parameter in every lane.
func (p precision) arg(name string) vec.Vec {
	return p.f.Op(map[int]string{4: "VBROADCASTSS", 8: "VBROADCASTSD"}[p.f.Size], nil, p.w.ArgAt(name))
}

// each runs the body on every vector of the named slices, which are equally long.
func (p precision) each(body func(at []vec.Mem), slices ...string) {
	w, offset := p.w, p.w.GP64()
	w.XORQ(offset, offset)
	var at []vec.Mem
	for _, name := range slices {
		at = append(at, vec.Mem{Base: w.SliceBase(name), Index: offset, Scale: 1})
	}
	w.Repeat(w.SliceLen(slices[0]), p.f.N(), func() {
		body(at)
		w.ADDQ(vec.Imm(w.Bytes), offset)
	})
}

// extreme returns the index of the value that fold prefers. Each value carries
// its index in its low bits, so even a NaN gives one that is in range.
func (p precision) extreme(fold func(dst vec.Vec, a, b vec.Op) vec.Vec, start float64,
	value func(at []vec.Mem) vec.Vec, slices ...string) {
	w, f, n := p.w, p.f, p.n
	best, index := f.Move(nil, f.Const(start)), n.Move(nil, n.Iota())
	low := n.Reg(n.Broadcast(w.ArgAt("indexBits")))
	p.each(func(at []vec.Mem) {
		fold(best, n.Or(nil, n.AndNot(nil, value(at), low), index), best)
		n.Add(index, index, n.Const(float64(n.N())))
	}, slices...)
	found := w.GP64()
	w.VMOVQ(f.Reduce(best, fold).AsX(), found)
	w.ANDQ(w.ArgAt("indexBits"), found)
	w.Store(found, w.ReturnIndex(0))
}

func steepest(p precision) {
	f := p.f
	p.extreme(f.Max, math.Inf(-1), func(at []vec.Mem) vec.Vec {
		entry := f.Reg(at[0])
		return f.Div(nil, f.Max(nil, entry, f.Mul(nil, entry, at[1])), at[2])
	}, "row", "mirror", "costs")
}

func advance(p precision) {
	f := p.f
	step := p.arg("step")
	p.extreme(f.Min, math.Inf(1), func(at []vec.Mem) vec.Vec {
		surplus := f.NegMulAdd(nil, step, at[1], at[0])
		f.Store(at[0], surplus)
		return f.Add(nil, surplus, at[2])
	}, "surplus", "column", "excluded")
}

func reprice(p precision) {
	f, factor, price, floor := p.f, p.arg("factor"), p.arg("price"), p.arg("floor")
	p.each(func(at []vec.Mem) {
		entry := f.Reg(at[1])
		f.Store(at[0], f.Mul(nil, factor, entry))
		f.Store(at[2], f.Max(nil, f.NegMulAdd(nil, price, entry, at[2]), floor))
	}, "scaled", "row", "costs")
}

// transpose turns squares of four by four. The last square of a row overlaps the one before.
func transpose(w *vec.Writer) {
	f, columns, x, y := w.F32, w.SliceBase("columns"), w.SliceBase("x"), w.SliceBase("y")
	rowBytes, columnBytes := w.Arg("dims"), w.Arg("height")
	w.SHLQ(operand.U8(3), rowBytes)
	w.SHLQ(operand.U8(2), columnBytes)
	op := func(opcode string, sources ...vec.Op) vec.Vec { return f.Op(opcode, w.XMM(), sources...) }
	w.Repeat(w.SliceLen("y"), 4, func() {
		labels, from, to, left := op("VCVTPD2PSY", vec.At(y, 0)), w.Word(x), w.Word(columns), w.Arg("dims")
		square := func() {
			var r [4]vec.Vec
			at := w.Word(from)
			for i := range r {
				r[i] = op("VCVTPD2PSY", vec.At(at, 0))
				w.ADDQ(rowBytes, at)
			}
			for _, unpack := range []string{"VUNPCKLPS", "VUNPCKHPS"} {
				a, b := op(unpack, r[0], r[1]), op(unpack, r[2], r[3])
				for _, half := range []string{"VUNPCKLPD", "VUNPCKHPD"} {
					f.Store(vec.At(to, 0), op("VMULPS", op(half, a, b), labels))
					w.ADDQ(columnBytes, to)
				}
			}
			w.ADDQ(vec.Imm(32), from)
		}
		w.Repeat(left, 4, square)
		w.SUBQ(vec.Imm(4), left)
		w.LEAQ(vec.Mem{Base: from, Index: left, Scale: 8}, from)
		w.IMULQ(columnBytes, left)
		w.ADDQ(left, to)
		square()
		w.LEAQ(vec.Mem{Base: x, Index: rowBytes, Scale: 4}, x)
		w.ADDQ(vec.Imm(32), y)
		w.ADDQ(vec.Imm(16), columns)
	})
}
