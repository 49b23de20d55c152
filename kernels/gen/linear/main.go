// Command linear generates the kernels of kernels/linear.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const lineBytes = 64

func main() {
	vec.Generate("linear",
		vec.Kernel{Name: "margins", Signature: "(dst, x, w []float64, bias float64)", Emit: margins},
		vec.Kernel{Name: "pairMargins", Signature: "(dst, x []float64, w0, w1, bias float64)", Emit: pairMargins},
		subtractProduct(32, func(w *vec.Writer) vec.Lanes { return w.F32 }),
		subtractProduct(64, func(w *vec.Writer) vec.Lanes { return w.F64 }),
	)
}

func margins(w *vec.Writer) {
	f, dst, x, weights, dims := w.F64, w.SliceBase("dst"), w.SliceBase("x"), w.SliceBase("w"), w.SliceLen("w")
	parts, bias := lineBytes/w.Bytes, f.Reg(f.Broadcast(w.ArgAt("bias")))
	rest, whole := w.Word(dims), w.Word(dims)
	w.ANDQ(vec.Imm(7), rest)
	w.SUBQ(rest, whole)
	tails, tailWeights := make([]vec.Mask, parts), make([]vec.Vec, parts)
	at := func(base, index vec.GP, part int) vec.Mem {
		return vec.Mem{Base: base, Index: index, Scale: 8, Disp: part * w.Bytes}
	}
	for part := range parts {
		tails[part] = w.I64.Cmp(nil, w.I64.Splat(nil, rest), vec.GT, w.I64.Iota().Offset(part*w.Bytes))
		tailWeights[part] = f.LoadOnly(tails[part], at(weights, whole, part))
	}
	w.Repeat(w.SliceLen("dst"), 1, func() {
		sums, k := make([]vec.Vec, parts), w.GP64()
		for part := range parts {
			sums[part] = f.Zero(nil)
		}
		w.XORQ(k, k)
		w.Repeat(w.Word(whole), 8, func() {
			for part, sum := range sums {
				f.Add(sum, sum, f.Mul(nil, at(weights, k, part), at(x, k, part)))
			}
			w.ADDQ(vec.Imm(8), k)
		})
		for part, sum := range sums {
			f.Add(sum, sum, f.Mul(nil, f.LoadOnly(tails[part], at(x, whole, part)), tailWeights[part]))
			if part > 0 {
				f.Add(sums[0], sums[0], sum)
			}
		}
		w.VMOVSD(f.Add(nil, f.Reduce(sums[0], f.Add), bias).AsX(), vec.At(dst, 0))
		w.ADDQ(vec.Imm(8), dst)
		w.LEAQ(at(x, dims, 0), x)
	})
}

func pairMargins(w *vec.Writer) {
	f, dst, x := w.F64, w.SliceBase("dst"), w.SliceBase("x")
	arg := func(name string) vec.Vec { return f.Reg(f.Broadcast(w.ArgAt(name))) }
	w0, w1, bias := arg("w0"), arg("w1"), arg("bias")
	// Unpacking interleaves the rows of two vectors, and this order undoes that.
	halves := make([]uint64, f.N())
	for i := range halves {
		from := uint64(i%(f.N()/2)*2 + i/(f.N()/2))
		halves[i] = 2*from | (2*from+1)<<32
	}
	order := f.Reg(w.Table(fmt.Sprint("rowOrder", f.N()), halves...))
	w.Repeat(w.SliceLen("dst"), f.N(), func() {
		a, b := f.Reg(vec.At(x, 0)), f.Reg(vec.At(x, w.Bytes))
		sum := f.Add(nil, f.Mul(nil, f.Op("VUNPCKLPD", nil, a, b), w0), f.Mul(nil, f.Op("VUNPCKHPD", nil, a, b), w1))
		f.Store(vec.At(dst, 0), f.Op("VPERMPS", nil, order, f.Add(sum, sum, bias)))
		w.ADDQ(vec.Imm(2*w.Bytes), x)
		w.ADDQ(vec.Imm(w.Bytes), dst)
	})
}

// subtractProduct keeps tiles of c, up to four rows by four vectors, in registers.
func subtractProduct(bits int, lanes func(*vec.Writer) vec.Lanes) vec.Kernel {
	return vec.Kernel{
		Name:      fmt.Sprint("subtractProduct", bits),
		Signature: fmt.Sprintf("(c, u, v []float%d, width, step int)", bits),
		Emit: func(w *vec.Writer) {
			p := product{w: w, f: lanes(w), width: w.Arg("width"), step: w.Arg("step"), offset: w.GP64()}
			w.XORQ(p.offset, p.offset)
			left := w.Word(p.width)
			for _, vectors := range w.ByWidth([]int{2}, []int{4, 3, 2, 1}) {
				w.Repeat(left, vectors*p.f.N(), func() { p.strip(vectors) })
			}
		},
	}
}

type product struct {
	w *vec.Writer
	f vec.Lanes
	// In elements: the rows' width, v's step, and where the strip starts in a row.
	width, step, offset vec.GP
}

func (p product) advance(pointer, elements vec.GP) {
	p.w.LEAQ(vec.Mem{Base: pointer, Index: elements, Scale: uint8(p.f.Size)}, pointer)
}

// strip updates so many vectors of every row of c.
func (p product) strip(vectors int) {
	w := p.w
	c, v, left := w.SliceBase("c"), w.SliceBase("v"), w.SliceLen("c")
	p.advance(c, p.offset)
	for _, rows := range []int{4, 1} {
		loop, done, size := w.NewLabel("tile"), w.NewLabel("tiled"), w.GP64()
		w.IMUL3Q(operand.U8(rows), p.width, size)
		w.Here(loop)
		w.CMPQ(left, size)
		w.JL(done)
		p.tile(c, v, rows, vectors)
		w.ADDQ(vec.Imm(rows*p.f.Size), v)
		w.SUBQ(size, left)
		w.JMP(loop)
		w.Here(done)
	}
	w.ADDQ(vec.Imm(vectors*p.f.N()), p.offset)
}

// tile leaves c at the next tile.
func (p product) tile(c, firstFactor vec.GP, rows, vectors int) {
	w, f := p.w, p.f
	sums, from := make([][]vec.Vec, rows), w.Word(c)
	for j := range sums {
		for i := range vectors {
			sums[j] = append(sums[j], f.Move(nil, vec.At(from, i*w.Bytes)))
		}
		p.advance(from, p.width)
	}
	u, v, left, loop := w.SliceBase("u"), w.Word(firstFactor), w.SliceLen("u"), w.NewLabel("depth")
	p.advance(u, p.offset)
	w.Here(loop)
	values := make([]vec.Vec, vectors)
	for i := range values {
		values[i] = f.Move(nil, vec.At(u, i*w.Bytes))
	}
	for j := range sums {
		factor := f.Reg(f.Element(vec.At(v, 0), j))
		for i, sum := range sums[j] {
			f.NegMulAdd(sum, values[i], factor, sum)
		}
	}
	p.advance(u, p.width)
	p.advance(v, p.step)
	w.SUBQ(p.width, left)
	w.JG(loop)
	for j := range sums {
		for i, sum := range sums[j] {
			f.Store(vec.At(c, i*w.Bytes), sum)
		}
		p.advance(c, p.width)
	}
}
