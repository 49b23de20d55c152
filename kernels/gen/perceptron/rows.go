package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// heldVectors is the most vectors of screening weights kept in registers.
const heldVectors = 8

// signRows reads and writes up to one vector past each row.
func signRows(w *vec.Writer) {
	f, args := w.F64, w.Arg("t")
	x, y, dims := w.SliceBase("x"), w.SliceBase("y"), w.Word(trainerField(args, "dims"))
	row, screen := w.Word(trainerField(args, "rows")), w.Word(trainerField(args, "screen"))
	width, stride := w.Word(trainerField(args, "width")), w.Word(trainerField(args, "stride"))
	bias := w.Word(width)
	w.SUBQ(dims, bias)
	largest := f.Zero(nil)
	w.Repeat(w.SliceLen("y"), 1, func() {
		label, single := f.Reg(f.Broadcast(vec.At(y, 0))), w.XMM()
		w.VMOVSD(label.AsX(), vec.At(row, 0))
		w.VCVTSD2SS(label.AsX(), label.AsX(), single)
		w.VMOVSS(single, vec.At(screen, 0))
		from, to, loop := w.GP64(), w.Word(bias), w.NewLabel("input")
		w.MOVQ(operand.U32(0), from)
		rowLargest := f.Zero(nil)
		w.Here(loop)
		signed := f.Mul(nil, label, vec.At(x, 0).Idx(from, 8))
		f.Store(vec.At(row, 0).Idx(to, 8), signed)
		w.VMOVUPS(narrow(w, signed), vec.At(screen, 0).Idx(to, 4))
		f.Max(rowLargest, rowLargest, f.Abs(signed, signed))
		w.ADDQ(vec.Imm(f.N()), to)
		w.ADDQ(vec.Imm(f.N()), from)
		w.CMPQ(from, dims)
		w.JL(loop)
		f.Max(largest, largest, rowLargest)
		w.LEAQ(vec.At(x, 0).Idx(dims, 8), x)
		w.LEAQ(vec.At(row, 0).Idx(width, 8), row)
		w.LEAQ(vec.At(screen, 0).Idx(stride, 4), screen)
		w.ADDQ(vec.Imm(8), y)
	})
	result, err := w.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	w.VMOVSD(f.Reduce(largest, f.Max).AsX(), result.Addr)
}

// narrow rounds a vector to float32, in a register of half the width.
func narrow(w *vec.Writer, v vec.Vec) vec.Vec {
	half := vec.ByWidth(w, w.XMM(), w.YMM())
	vec.ByWidth(w, func(a, b vec.Op) { w.VCVTPD2PSY(a, b) }, func(a, b vec.Op) { w.VCVTPD2PS(a, b) })(v, half)
	return half
}

// rows writes visitRows for one shape of screening weights.
type rows struct {
	*vec.Writer
	args, weights, rates, singles vec.GP
	// bytes is how much of each vector counts: less than all for narrow rows.
	bytes int
	// held are the screening weights, or nil if they are in memory at singles.
	held  []vec.Vec
	doubt vec.Vec
}

func visitRows(w *vec.Writer) {
	args := w.Arg("t")
	stride := w.Word(trainerField(args, "stride"))
	variant := func(bytes, vectors int) {
		r := rows{Writer: w, args: args, bytes: bytes, doubt: w.Vec()}
		r.weights, r.rates = w.Word(trainerField(args, "weights")), w.Word(trainerField(args, "rates"))
		for range vectors {
			r.held = append(r.held, w.Vec())
		}
		if vectors == 0 {
			r.singles = w.Word(trainerField(args, "singles"))
		}
		r.visit()
	}
	for bytes := 16; bytes < w.Bytes; bytes *= 2 {
		wider := w.NewLabel("wider")
		w.CMPQ(stride, vec.Imm(bytes/4))
		w.JNE(wider)
		variant(bytes, 1)
		w.Return()
		w.Here(wider)
	}
	vectors := w.Word(trainerField(args, "width"))
	w.ADDQ(vec.Imm(w.F32.N()-1), vectors)
	w.SHRQ(operand.U8(vec.ByWidth(w, 3, 4)), vectors)
	specialise(w, vectors, heldVectors, func(n int) { variant(w.Bytes, n) })
	variant(w.Bytes, 0)
}

func (r rows) field(name string) vec.Mem { return trainerField(r.args, name) }

func (r rows) visit() {
	pick, end, last, index := r.SliceBase("picks"), r.SliceLen("picks"), r.GP64(), r.GP64()
	r.LEAQ(vec.At(pick, 0).Idx(end, 8), end)
	r.MOVQ(pick, last)
	r.refresh(nil)
	next, doubtful, mistake, over, done := r.NewLabel("next"), r.NewLabel("doubtful"), r.NewLabel("mistake"), r.NewLabel("over"), r.NewLabel("done")

	r.Here(next)
	r.CMPQ(pick, end)
	r.JEQ(done)
	r.MOVQ(vec.At(pick, 0), reg.RDX)
	r.MULXQ(r.field("points"), index, index)
	r.ADDQ(vec.Imm(8), pick)
	screened := r.screen(r.address("screen", "stride", index, 4))
	r.VUCOMISS(r.doubt.AsX(), screened)
	r.JHI(next)

	row, flipped := r.address("rows", "width", index, 8), r.XMM()
	r.VXORPS(r.Table("signs", 0x8000000080000000, 0x8000000080000000), screened, flipped)
	r.VUCOMISS(r.doubt.AsX(), flipped)
	r.JLS(doubtful)
	r.Here(mistake)
	updates := r.Word(r.field("updates"))
	r.CMPQ(updates, r.ArgAt("limit"))
	r.JGE(over)
	r.INCQ(r.field("updates"))
	r.MOVQ(pick, last)
	r.refresh(row)
	r.JMP(next)

	r.Here(doubtful)
	r.compareExactly(row)
	r.JHI(mistake)
	r.JMP(next)

	r.Here(over)
	r.MOVQ(r.SliceBase("picks"), last)
	r.SUBQ(vec.Imm(8), last)
	r.Here(done)
	r.SUBQ(r.SliceBase("picks"), last)
	r.SARQ(operand.U8(3), last)
	r.Store(last, r.ReturnIndex(0))
}

// address is the start of a row in one of the trainer's tables.
func (r rows) address(table, stride string, index vec.GP, size uint8) vec.GP {
	offset, start := r.Word(index), r.Word(r.field(table))
	r.IMULQ(r.field(stride), offset)
	r.LEAQ(vec.At(start, 0).Idx(offset, size), start)
	return start
}

// eachVector covers the weights with `step` float32 vectors at a time. The
// body gets the address of element 0 of that part, in arrays of a given size.
func (r rows) eachVector(step int, body func(at func(base vec.GP, size uint8) vec.Mem)) {
	k, loop := r.GP64(), r.NewLabel("weight")
	r.MOVQ(operand.U32(0), k)
	r.Here(loop)
	body(func(base vec.GP, size uint8) vec.Mem { return vec.At(base, 0).Idx(k, size) })
	r.ADDQ(vec.Imm(step*r.F32.N()), k)
	r.CMPQ(k, r.field("width"))
	r.JL(loop)
}

// screen is the margin in float32.
func (r rows) screen(row vec.GP) vec.Op {
	f := r.F32
	if r.bytes < r.Bytes {
		products := r.Vec()
		r.VMULPS(vec.At(row, 0), part(r.held[0], r.bytes), part(products, r.bytes))
		return r.total(products)
	}
	var sums []vec.Vec
	for v, weights := range r.held {
		if v < 2 {
			sums = append(sums, f.Mul(nil, weights, vec.At(row, v*r.Bytes)))
		} else {
			f.MulAdd(sums[v%2], weights, vec.At(row, v*r.Bytes), sums[v%2])
		}
	}
	if r.held == nil {
		sums = []vec.Vec{f.Zero(nil), f.Zero(nil)}
		r.eachVector(len(sums), func(at func(vec.GP, uint8) vec.Mem) {
			for v, sum := range sums {
				f.MulAdd(sum, f.Reg(at(r.singles, 4).Offset(v*r.Bytes)), at(row, 4).Offset(v*r.Bytes), sum)
			}
		})
	}
	if len(sums) > 1 {
		f.Add(sums[0], sums[0], sums[1])
	}
	return r.total(sums[0])
}

func part(v vec.Vec, bytes int) vec.Op {
	return map[int]vec.Op{16: v.AsX(), 32: v.AsY(), 64: v.AsZ()}[bytes]
}

// total adds the float32 lanes that count, into the first.
func (r rows) total(v vec.Vec) vec.Op {
	high := r.Vec()
	if r.bytes == 64 {
		r.VEXTRACTF64X4(operand.U8(1), v, high.AsY())
		r.VADDPS(high.AsY(), v.AsY(), v.AsY())
	}
	if r.bytes >= 32 {
		r.VEXTRACTF128(operand.U8(1), v.AsY(), high.AsX())
		r.VADDPS(high.AsX(), v.AsX(), v.AsX())
	}
	r.VMOVHLPS(v.AsX(), v.AsX(), high.AsX())
	r.VADDPS(high.AsX(), v.AsX(), v.AsX())
	r.VMOVSHDUP(v.AsX(), high.AsX())
	r.VADDSS(high.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// refresh adds a row to the weights, unless it is nil, rounds them to float32,
// and bounds the error of screening with them.
func (r rows) refresh(row vec.GP) {
	f := r.F32
	size := f.Zero(nil)
	round := func(dst vec.Vec, at func(vec.GP, uint8) vec.Mem) {
		low := narrow(r.Writer, r.update(row, at, 0))
		switch {
		case r.bytes < r.Bytes:
			r.VMOVUPS(low, part(dst, r.Bytes/2))
		case r.AVX512():
			r.VINSERTF64X4(operand.U8(1), narrow(r.Writer, r.update(row, at, r.Bytes)), low.AsZ(), dst)
		default:
			r.VINSERTF128(operand.U8(1), narrow(r.Writer, r.update(row, at, r.Bytes)), low.AsY(), dst)
		}
		f.Add(size, size, f.Abs(nil, dst))
	}
	for v, weights := range r.held {
		round(weights, func(base vec.GP, size uint8) vec.Mem { return vec.At(base, v*f.N()*int(size)) })
	}
	if r.held == nil {
		r.eachVector(1, func(at func(vec.GP, uint8) vec.Mem) {
			weights := r.Vec()
			round(weights, at)
			f.Store(at(r.singles, 4), weights)
		})
	}
	doubt := r.doubt.AsX()
	r.VADDSS(r.field("bound"), r.total(size), doubt)
	r.VMULSS(r.field("bound").Offset(4), doubt, doubt)
	r.VMULSS(r.field("bound").Offset(8), doubt, doubt)
}

// update is one vector of the weights, after adding the row if there is one.
func (r rows) update(row vec.GP, at func(vec.GP, uint8) vec.Mem, offset int) vec.Vec {
	f, home := r.F64, at(r.weights, 8).Offset(offset)
	if row == nil {
		return f.Reg(home)
	}
	weights := f.Add(nil, f.Mul(nil, at(r.rates, 8).Offset(offset), at(row, 8).Offset(offset)), home)
	f.Store(home, weights)
	return weights
}

// compareExactly is rule.mistake, as the condition HI.
func (r rows) compareExactly(row vec.GP) {
	sum, product, k, loop := r.F64.Zero(nil).AsX(), r.XMM(), r.GP64(), r.NewLabel("exact")
	r.MOVQ(operand.U32(0), k)
	r.Here(loop)
	r.VMOVSD(vec.At(r.weights, 0).Idx(k, 8), product)
	r.VMULSD(vec.At(row, 0).Idx(k, 8), product, product)
	r.VADDSD(product, sum, sum)
	r.INCQ(k)
	r.CMPQ(k, r.field("width"))
	r.JL(loop)
	r.MOVQ(vec.At(row, 0), k)
	r.SHRQ(operand.U8(63), k)
	r.VMOVSD(r.field("rule").Offset(8).Idx(k, 8), product)
	r.VUCOMISD(sum, product)
}
