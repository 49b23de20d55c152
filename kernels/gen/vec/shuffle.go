package vec

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

func flagsOnly(opcode string, operands ...Op) *ir.Instruction {
	return &ir.Instruction{Opcode: opcode, Operands: operands, Inputs: operands}
}

// Iota is a vector in memory whose integer lanes count up from 0.
func (l Lanes) Iota() Mem {
	words := make([]uint64, 8)
	for i := range 64 / l.Size {
		words[i*l.Size/8] |= uint64(i) << (i * l.Size % 8 * 8)
	}
	return l.w.Table(fmt.Sprintf("iota%d", l.Size), words...)
}

// Half is the low (0) or high (1) half of a register, as a register of half the width.
func (w *Writer) Half(v Vec, which int) Op {
	if which == 0 {
		return w.ByWidth(v.AsX(), v.AsY())
	}
	high := w.ByWidth(w.XMM(), w.YMM())
	w.instruction(w.ByWidth("VEXTRACTF128", "VEXTRACTF64X4"), nil, high, false, v, operand.U8(1))
	return high
}

// Widen converts half a vector of float32, from [Writer.Half] or memory, to float64.
func (w *Writer) Widen(dst Vec, half Op) Vec { return w.F64.Op("VCVTPS2PD", dst, half) }

// Unzip widens the even and the odd lanes of a float32 vector, so that each
// pair of values stays in the 64-bit lane that it came from.
func (w *Writer) Unzip(v Vec) (even, odd Vec) {
	n := w.F64.N()
	order := make([]uint64, n)
	for i := range 2 * n {
		order[i/2] |= uint64(i%n*2+i/n) << (i % 2 * 32)
	}
	sorted := w.F32.Op("VPERMPS", nil, w.Table(fmt.Sprintf("unzip%d", n), order...), v)
	return w.Widen(nil, w.Half(sorted, 0)), w.Widen(nil, w.Half(sorted, 1))
}

// Compress moves the chosen lanes, of 4 or 8 bytes, to the front. The lanes
// behind them are unspecified.
func (l Lanes) Compress(dst Vec, m Mask, src Vec) Vec {
	w := l.w
	if w.AVX512() {
		return l.IfElseZero(m).Op("VPCOMPRESS"+l.intSuffix(), dst, src)
	}
	orders := make([]uint64, 256)
	for bits := range orders {
		for lane := 7; lane >= 0; lane-- {
			if bits>>lane&1 == 1 {
				orders[bits] = orders[bits]<<8 | uint64(lane)
			}
		}
	}
	table := w.GP64()
	w.LEAQ(w.Table("compress", orders...), table)
	order := w.I32.Op("VPMOVZXBD", nil, Mem{Base: table, Index: w.I32.Bits(nil, m), Scale: 8})
	return w.I32.Op("VPERMD", dst, order, src)
}

// Gather loads base[index] for each lane of 4 or 8 bytes, with indices of that size.
func (l Lanes) Gather(base GP, index Vec) Vec {
	w, dst := l.w, l.Zero(nil)
	all := Lanes{w: w, Size: l.Size}.Cmp(nil, dst, EQ, dst)
	from := Mem{Base: base, Index: index, Scale: uint8(l.Size)}
	w.Instruction(&ir.Instruction{
		Opcode:   "VPGATHER" + l.intSuffix() + l.intSuffix(),
		Operands: w.ByWidth([]Op{all, from, dst}, []Op{from, all, dst}),
		Inputs:   []Op{from, all, dst},
		Outputs:  []Op{all, dst},
	})
	return dst
}

// Reduce folds the lanes of 4 or 8 bytes with an operation such as l.Add,
// pairing lane i with i + N/2, then N/4, and so on. Every lane gets the result.
func (l Lanes) Reduce(v Vec, fold func(dst Vec, a, b Op) Vec) Vec {
	with := func(opcode string, sources ...Op) { v = fold(nil, v, l.Op(opcode, nil, sources...)) }
	if l.w.AVX512() {
		with("VSHUFF64X2", v, v, operand.U8(0x4e))
		with("VSHUFF64X2", v, v, operand.U8(0xb1))
	} else {
		with("VPERM2F128", v, v, operand.U8(1))
	}
	with("VPSHUFD", v, operand.U8(0x4e))
	if l.Size == 4 {
		with("VPSHUFD", v, operand.U8(0xb1))
	}
	return v
}

// Powers is the address of the 32 powers of two, as 32-bit lanes, for [Lanes.HasBit].
func (w *Writer) Powers() Mem {
	words := make([]uint64, 16)
	for i := range words {
		words[i] = (1 | 2<<32) << (2 * i)
	}
	return w.Table("powers", words...)
}
