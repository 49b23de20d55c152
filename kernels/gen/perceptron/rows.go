package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// rows writes the kernels on a Trainer's rows.
type rows struct {
	*vec.Writer
	args vec.GP
}

func (r rows) field(name string) vec.Mem { return trainerField(r.args, name) }

// until repeats the body for k = 0, step, … below the limit, and at least once.
func (r rows) until(limit vec.Op, step int, body func(k vec.GP)) {
	k, loop := r.GP64(), r.NewLabel("loop")
	r.MOVQ(operand.U32(0), k)
	r.Here(loop)
	body(k)
	r.ADDQ(vec.Imm(step), k)
	r.CMPQ(k, limit)
	r.JL(loop)
}

// row turns an index into the address of that row of one of the trainer's tables.
func (r rows) row(table, stride string, index vec.GP, size uint8) vec.GP {
	r.IMULQ(r.field(stride), index)
	r.LEAQ(vec.At(r.Word(r.field(table)), 0).Idx(index, size), index)
	return index
}

// pack scales four vectors and rounds them to one of int16, in an order of its
// own. With only two, it fills half a vector.
func (r rows) pack(dst, scale vec.Vec, vectors int, next func(i int) vec.Op) vec.Vec {
	round := func(i int) vec.Vec {
		half, scaled := r.ByWidth(r.XMM(), r.YMM()), r.F64.Mul(nil, scale, next(i))
		if r.AVX512() {
			r.VCVTPD2DQ(scaled, half)
		} else {
			r.VCVTPD2DQY(scaled, half)
		}
		return half
	}
	if dst == nil {
		dst = r.Vec()
	}
	if vectors == 2 {
		r.VPACKSSDW(round(1), round(0), r.Half(dst, 0))
		return dst
	}
	var pairs [2]vec.Vec
	for i := range pairs {
		low, high := round(2*i), round(2*i+1)
		if pairs[i] = r.Vec(); r.AVX512() {
			r.VINSERTI64X4(operand.U8(1), high, low.AsZ(), pairs[i])
		} else {
			r.VINSERTI128(operand.U8(1), high, low.AsY(), pairs[i])
		}
	}
	return r.I32.Op("VPACKSSDW", dst, pairs[0], pairs[1])
}

// byShape writes the body for rows that fill half a vector of int16, and for all others.
func (r rows) byShape(body func(vectors int)) {
	wide := r.NewLabel("wide")
	r.CMPQ(r.Word(r.field("width")), vec.Imm(r.I16.N()/2))
	r.JG(wide)
	body(2)
	r.Return()
	r.Here(wide)
	body(4)
}

// signRows reads and writes up to one vector past each row, and counts that into its length.
func signRows(w *vec.Writer) {
	r, f := rows{w, w.Arg("t")}, w.F64
	x, y, dims := w.SliceBase("x"), w.SliceBase("y"), w.Word(r.field("dims"))
	row, bias, most := r.row("rows", "width", w.Arg("first"), 8), w.Word(r.field("width")), f.Zero(nil)
	w.SUBQ(dims, bias)
	w.Repeat(w.SliceLen("y"), 1, func() {
		label, squares := f.Reg(f.Broadcast(vec.At(y, 0))), f.Zero(nil)
		w.VMOVSD(label.AsX(), vec.At(row, 0))
		w.LEAQ(vec.At(row, 0).Idx(bias, 8), row)
		r.until(dims, f.N(), func(k vec.GP) {
			signed := f.Mul(nil, label, vec.At(x, 0).Idx(k, 8))
			f.Store(vec.At(row, 0).Idx(k, 8), signed)
			f.MulAdd(squares, signed, signed, squares)
		})
		f.Max(most, most, f.Reduce(squares, f.Add))
		w.LEAQ(vec.At(x, 0).Idx(dims, 8), x)
		w.LEAQ(vec.At(row, 0).Idx(dims, 8), row)
		w.ADDQ(vec.Imm(8), y)
	})
	result, err := w.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	w.VMOVSD(most.AsX(), result.Addr)
}

func fillScreen(w *vec.Writer) {
	r, f := rows{w, w.Arg("t")}, w.F64
	r.byShape(func(vectors int) {
		row, screen := r.row("rows", "width", w.Arg("first"), 8), r.row("screen", "stride", w.Arg("first"), 2)
		width, stride, scale := w.Word(r.field("width")), w.Word(r.field("stride")), f.Reg(f.Broadcast(w.ArgAt("scale")))
		w.Repeat(w.Arg("count"), 1, func() {
			r.until(width, w.I16.N(), func(k vec.GP) {
				packed := r.pack(nil, scale, vectors, func(i int) vec.Op { return vec.At(row, i*w.Bytes).Idx(k, 8) })
				w.VMOVUPS(r.part(packed, vectors), vec.At(screen, 0).Idx(k, 2))
			})
			w.LEAQ(vec.At(row, 0).Idx(width, 8), row)
			w.LEAQ(vec.At(screen, 0).Idx(stride, 2), screen)
		})
	})
}

// part is as much of a register as holds so many vectors when packed.
func (r rows) part(v vec.Vec, vectors int) vec.Op {
	if vectors == 2 {
		return r.Half(v, 0)
	}
	return v
}
