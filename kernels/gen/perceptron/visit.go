package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	screened    = 4 // picks at once
	heldVectors = 4 // the most vectors of packed weights kept in registers
)

// visitor writes visitRows for one shape of row.
type visitor struct {
	rows
	// vectors is how many of float64 make one of int16.
	vectors int
	// held are the packed weights, or nil if they are in memory.
	held []vec.Vec
	// scale suits the weights after one more update, so that packing them
	// need not wait for their length.
	scale vec.Vec
}

// visitRows reads up to three picks past the end, and ignores them.
func visitRows(w *vec.Writer) {
	r := rows{w, w.Arg("t")}
	r.byShape(func(vectors int) {
		visit := func(held int) {
			v := visitor{rows: r, vectors: vectors, scale: w.Vec()}
			for range held {
				v.held = append(v.held, w.Vec())
			}
			v.visit()
		}
		if vectors == 2 {
			visit(1)
			return
		}
		packed := w.Word(r.field("width"))
		w.ADDQ(vec.Imm(w.I16.N()-1), packed)
		w.SHRQ(operand.U8(w.ByWidth(4, 5)), packed)
		specialise(w, packed, heldVectors, visit)
		visit(0)
	})
}

func (v visitor) visit() {
	w := v.Writer
	pick, end := w.SliceBase("picks"), w.SliceLen("picks")
	w.LEAQ(vec.At(pick, 0).Idx(end, 8), end)
	last := w.Word(pick) // just past the pick of the last update
	next, wrong, doubtful, over, done := w.NewLabel("next"), w.NewLabel("wrong"), w.NewLabel("doubtful"), w.NewLabel("over"), w.NewLabel("done")
	doubt := w.I32.Reg(w.I32.Broadcast(v.field("doubt")))
	v.F64.Zero(v.scale)
	v.refresh(nil) // for the scale
	v.refresh(nil)

	w.Here(next)
	w.CMPQ(pick, end)
	w.JCC(done)
	margins := v.screen(pick)
	w.ADDQ(vec.Imm(8*screened), pick)
	suspect := v.negative(doubt.AsX(), margins, w.VPSUBD)
	w.TESTQ(suspect, suspect)
	w.JEQ(next)

	w.TZCNTQ(suspect, suspect)
	w.LEAQ(vec.At(pick, 8-8*screened).Idx(suspect, 8), pick)
	w.CMPQ(pick, end)
	w.JHI(done)
	row := v.row("rows", "width", v.index(vec.At(pick, -8)), 8)
	w.BTQ(suspect, v.negative(doubt.AsX(), margins, w.VPADDD))
	w.JCC(doubtful)

	w.Here(wrong)
	w.CMPQ(w.Word(v.field("updates")), w.ArgAt("limit"))
	w.JGE(over)
	w.INCQ(v.field("updates"))
	w.MOVQ(pick, last)
	v.refresh(row)
	w.JMP(next)

	w.Here(doubtful)
	v.decide(row, next, wrong)

	w.Here(over)
	w.MOVQ(w.SliceBase("picks"), last)
	w.SUBQ(vec.Imm(8), last)
	w.Here(done)
	w.SUBQ(w.SliceBase("picks"), last)
	w.SARQ(operand.U8(3), last)
	w.Store(last, w.ReturnIndex(0))
}

// index is the point that a pick names.
func (v visitor) index(pick vec.Mem) vec.GP {
	index := v.GP64()
	v.MOVQ(pick, reg.RDX)
	v.MULXQ(v.field("points"), index, index)
	return index
}

// negative has a bit for each margin that the doubt, added or taken away, leaves below 0.
func (v visitor) negative(doubt, margins vec.Op, with func(...vec.Op)) vec.GP {
	moved, bits := v.XMM(), v.GP64()
	with(doubt, margins, moved)
	v.VMOVMSKPS(moved, bits.As32())
	return bits
}

// eachPacked covers the weights a packed vector at a time. The body gets the
// register that holds them, if any, and that part of any array of a given element size.
func (v visitor) eachPacked(body func(held vec.Vec, at func(base vec.GP, size uint8) vec.Mem)) {
	for i, held := range v.held {
		body(held, func(base vec.GP, size uint8) vec.Mem { return vec.At(base, i*v.I16.N()*int(size)) })
	}
	if v.held == nil {
		v.until(v.field("width"), v.I16.N(), func(k vec.GP) {
			body(nil, func(base vec.GP, size uint8) vec.Mem { return vec.At(base, 0).Idx(k, size) })
		})
	}
}

// screen gives the rough margins of the next picks, in a register of 16 bytes.
func (v visitor) screen(pick vec.GP) vec.Op {
	var (
		points [screened]vec.GP
		sums   [screened]vec.Vec
		packed vec.GP
	)
	for i := range points {
		if points[i] = v.row("screen", "stride", v.index(vec.At(pick, 8*i)), 2); v.held == nil {
			sums[i] = v.I32.Zero(nil)
		}
	}
	if v.held == nil {
		packed = v.Word(v.field("packed"))
	}
	part := func(register vec.Vec) vec.Op { return v.part(register, v.vectors) }
	v.eachPacked(func(weights vec.Vec, at func(vec.GP, uint8) vec.Mem) {
		if weights == nil {
			weights = v.I16.Reg(at(packed, 2))
		}
		for i, point := range points {
			products := v.Vec()
			if v.VPMADDWD(at(point, 2), part(weights), part(products)); sums[i] == nil {
				sums[i] = products
			} else {
				v.I32.Add(sums[i], sums[i], products)
			}
		}
	})

	zip := func(low, high func(...vec.Op), a, b vec.Vec) vec.Vec {
		sum := v.Vec()
		low(part(b), part(a), part(sum))
		high(part(b), part(a), part(a))
		v.VPADDD(part(a), part(sum), part(sum))
		return sum
	}
	all := zip(v.VPUNPCKLQDQ, v.VPUNPCKHQDQ, zip(v.VPUNPCKLDQ, v.VPUNPCKHDQ, sums[0], sums[1]), zip(v.VPUNPCKLDQ, v.VPUNPCKHDQ, sums[2], sums[3]))
	bytes, high := v.Bytes*v.vectors/4, v.Vec()
	if bytes == 64 {
		v.VEXTRACTI64X4(operand.U8(1), all, high.AsY())
		v.VPADDD(high.AsY(), all.AsY(), all.AsY())
	}
	if bytes >= 32 {
		v.VEXTRACTI128(operand.U8(1), all.AsY(), high.AsX())
		v.VPADDD(high.AsX(), all.AsX(), all.AsX())
	}
	return all.AsX()
}

// refresh adds a row to the weights, unless it is nil, packs them, and finds the next scale.
func (v visitor) refresh(row vec.GP) {
	f := v.F64
	home, rates, packed := v.Word(v.field("weights")), v.Word(v.field("rates")), v.Word(v.field("packed"))
	squares := [2]vec.Vec{f.Zero(nil), f.Zero(nil)}
	v.eachPacked(func(held vec.Vec, at func(vec.GP, uint8) vec.Mem) {
		updated := func(i int) vec.Op {
			offset := i * v.Bytes
			weights := f.Reg(at(home, 8).Offset(offset))
			if row != nil {
				f.Add(weights, weights, f.Mul(nil, at(rates, 8).Offset(offset), at(row, 8).Offset(offset)))
				f.Store(at(home, 8).Offset(offset), weights)
			}
			f.MulAdd(squares[i%2], weights, weights, squares[i%2])
			return weights
		}
		if rounded := v.pack(held, v.scale, v.vectors, updated); held == nil {
			f.Store(at(packed, 2), rounded)
		}
	})
	length, scale := f.Reduce(f.Add(nil, squares[0], squares[1]), f.Add).AsX(), v.XMM()
	v.VSQRTSD(length, length, length)
	v.VADDSD(v.field("growth"), length, length)
	v.VMOVSD(vec.Var("perceptron.screenLength"), scale)
	v.VDIVSD(length, scale, scale)
	f.Op("VPBROADCASTQ", v.scale, scale)
}

// decide is rule.mistake. It sums in any order first, and from the left only
// if the two could differ in sign.
func (v visitor) decide(row vec.GP, right, wrong operand.LabelRef) {
	f, weights := v.F64, v.Word(v.field("weights"))
	sum, size := f.Zero(nil), f.Zero(nil)
	v.until(v.field("width"), f.N(), func(k vec.GP) {
		products := f.Mul(nil, vec.At(weights, 0).Idx(k, 8), vec.At(row, 0).Idx(k, 8))
		f.Add(sum, sum, products)
		f.Add(size, size, f.Abs(products, products))
	})
	sum, size = f.Reduce(sum, f.Add), f.Reduce(size, f.Add)
	f.Mul(size, f.Add(size, size, size), f.Broadcast(v.field("orderError")))
	v.VUCOMISD(size.AsX(), sum.AsX())
	v.JHI(right)
	v.VUCOMISD(size.AsX(), f.Neg(sum, sum).AsX())
	v.JHI(wrong)

	exact, product := f.Zero(nil).AsX(), v.XMM()
	v.until(v.field("width"), 1, func(k vec.GP) {
		v.VMOVSD(vec.At(weights, 0).Idx(k, 8), product)
		v.VMULSD(vec.At(row, 0).Idx(k, 8), product, product)
		v.VADDSD(product, exact, exact)
	})
	negative := v.Word(vec.At(row, 0))
	v.SHRQ(operand.U8(63), negative)
	v.VMOVSD(v.field("rule").Offset(8).Idx(negative, 8), product)
	v.VUCOMISD(exact, product)
	v.JHI(wrong)
	v.JMP(right)
}
