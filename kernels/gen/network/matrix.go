package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const cacheLine = 64

// selectRows takes two vectors of streams at a time through all rows. A word
// from every stream of the bank serves 32 columns.
func selectRows(w *vec.Writer) {
	f, bank := w.F32, w.Arg("bank")
	one := f.Reg(f.Const(1))
	for offset := 0; offset < emit.BankStride; offset += 2 * w.Bytes {
		var streams [2]emit.Stream
		for i := range streams {
			streams[i] = emit.LoadStream(w, vec.At(bank, offset+i*w.Bytes), emit.BankStride)
		}
		row, end := w.SliceBase("rows"), w.SliceLen("rows")
		w.LEAQ(vec.Mem{Base: row, Index: end, Scale: 8}, end)
		scale := f.Op("VCVTDQ2PS", nil, w.I32.Splat(nil, w.Arg("left")))
		f.Mul(scale, scale, f.Const(0x1p-24))
		nextRow := w.NewLabel("row")
		w.Here(nextRow)
		wanted := w.SliceBase("wanted")
		w.Repeat(w.SliceLen("wanted"), emit.BankStride/4, func() {
			for i, s := range streams {
				x, at := s.Next(), offset+i*w.Bytes
				f.Mul(x, f.Op("VCVTDQ2PS", x, w.I32.Shr(x, x, 8)), scale)
				still := f.Reg(vec.At(wanted, at))
				taken := f.Cmp(nil, x, vec.LT, still)
				if w.AVX512() {
					f.If(taken).Sub(still, still, one)
					w.KMOVW(taken, vec.At(row, at/32))
				} else {
					f.Sub(still, still, f.And(nil, taken, one))
					w.MOVB(f.Bits(nil, taken).As8(), vec.At(row, at/32))
				}
				f.Store(vec.At(wanted, at), still)
			}
			w.ADDQ(vec.Imm(emit.BankStride), wanted)
			w.ADDQ(vec.Imm(emit.BankStride/32), row)
		})
		f.Sub(scale, scale, f.Const(0x1p-24))
		w.CMPQ(row, end)
		w.JB(nextRow)
		for i, s := range streams {
			s.Store(vec.At(bank, offset+i*w.Bytes), emit.BankStride)
		}
	}
}

func countRows(w *vec.Writer) {
	q, counts, matrix, rows := w.I64, w.SliceBase("counts"), w.SliceBase("matrix"), w.Arg("rows")
	later := w.Arg("later")
	nibbles := q.Reg(w.I8.Const(0x0f))
	w.Repeat(w.SliceLen("counts"), 8*cacheLine, func() {
		for offset := 0; offset < cacheLine; offset += w.Bytes {
			next := 0
			p := addRows(w, 4, func() vec.Vec {
				if offset == 0 {
					w.PREFETCHT0(vec.Mem{Base: matrix, Index: w.Word(vec.At(later, 8*next)), Scale: 8})
				}
				next++
				return q.Reg(vec.Mem{Base: matrix, Index: w.Word(vec.At(rows, 8*(next-1))), Scale: 8, Disp: offset})
			})
			swapBits(w, p[0], p[1], 1, 0x55)
			swapBits(w, p[2], p[3], 1, 0x55)
			swapBits(w, p[0], p[2], 2, 0x33)
			swapBits(w, p[1], p[3], 2, 0x33)
			for b := range 8 {
				sums, at := p[b%4], vec.At(counts, b*cacheLine+offset)
				if b >= 4 {
					q.Shr(sums, sums, 4)
				}
				q.Store(at, w.I8.Add(nil, q.And(nil, sums, nibbles), at))
			}
		}
		w.ADDQ(vec.Imm(cacheLine), matrix)
		w.ADDQ(vec.Imm(8*cacheLine), counts)
	})
}

// addRows sums 2^planes - 1 rows into so many bit planes, lowest first.
func addRows(w *vec.Writer, planes int, load func() vec.Vec) []vec.Vec {
	if planes == 1 {
		return []vec.Vec{load()}
	}
	a, b := addRows(w, planes-1, load), addRows(w, planes-1, load)
	carry := load()
	for i := range a {
		addBits(w, a[i], b[i], carry)
	}
	return append(a, carry)
}

// addBits is a full adder in each bit: a becomes the sum, and c the carry.
func addBits(w *vec.Writer, a, b, c vec.Vec) {
	q := w.I64
	if w.AVX512() {
		q.Xor3(a, b, c)
		q.OpInto("VPTERNLOGQ", c, b, a, operand.U8(0xd4)) // c if c = b, else not the sum
		return
	}
	differ, both := q.Xor(nil, a, b), q.And(nil, a, b)
	q.Xor(a, differ, c)
	q.Or(c, q.And(c, c, differ), both)
}

func swapBits(w *vec.Writer, a, b vec.Vec, shift int, mask uint64) {
	q := w.I64
	change := q.Shr(nil, a, shift)
	q.And(change, q.Xor(change, change, b), q.ConstBits(mask*0x0101010101010101))
	q.Xor(b, b, change)
	q.Xor(a, a, q.Shl(change, change, shift))
}
