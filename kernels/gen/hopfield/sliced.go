package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	groupRows   = 16
	notFound    = 1 << 31
	slicedLimit = 2048
)

func pairRows(w *vec.Writer) {
	q, pairs, rows := w.I64, w.SliceBase("pairs"), w.SliceBase("rows")
	w.Repeat(w.SliceLen("rows"), 1, func() {
		for _, offset := range across(w) {
			x := q.Reg(vec.At(rows, offset))
			q.Store(vec.At(pairs, offset), x)
			q.Store(vec.At(pairs, rowBytes+offset), q.Xor(nil, x, q.Const(-1)))
		}
		w.ADDQ(vec.Imm(rowBytes), rows)
		w.ADDQ(vec.Imm(2*rowBytes), pairs)
	})
}

func chooseRows(w *vec.Writer) {
	d, chosen, m, n := w.I32, w.SliceBase("chosen"), w.SliceBase("m"), w.Word(operand.U32(0))
	digit, pair := d.Reg(d.Broadcast(w.ArgAt("digit"))), d.Shl(nil, d.Iota(), 8)
	w.Repeat(w.SliceLen("m"), d.N(), func() {
		x := d.Reg(vec.At(m, 0))
		has := d.HasBit(nil, d.Op("VPABSD", nil, x), digit)
		rows := d.Or(nil, d.Shl(nil, d.Shr(nil, x, 31), 7), pair)
		d.Store(vec.Mem{Base: chosen, Index: n, Scale: 4}, d.Compress(nil, has, rows))
		count := d.Bits(nil, has)
		w.POPCNTQ(count, count)
		w.ADDQ(count, n)
		d.Add(pair, pair, d.Const(float64(2*rowBytes*d.N())))
		w.ADDQ(vec.Imm(w.Bytes), m)
	})
	w.Store(n, w.ReturnIndex(0))
}

// carrySave adds a and b to sum, and returns the carry. It may overwrite a.
func carrySave(w *vec.Writer, sum, a, b vec.Vec) vec.Vec {
	q := w.I64
	if w.AVX512() {
		q.Xor3(sum, a, b)
		return q.OpInto("VPTERNLOGQ", a, b, sum, operand.U8(0xd4)) // a if a = b, else not the new sum
	}
	either := q.Xor(nil, a, b)
	q.Or(a, q.And(a, a, b), q.And(nil, either, sum))
	q.Xor(sum, sum, either)
	return a
}

// halfAdd adds carry to sum, and returns the next carry.
func halfAdd(w *vec.Writer, sum, carry vec.Vec) vec.Vec {
	next := w.I64.And(nil, sum, carry)
	w.I64.Xor(sum, sum, carry)
	return next
}

// rowSource is where the adder's rows come from.
type rowSource struct {
	count   vec.GP            // rows left
	row     func(int) vec.Mem // the address of a row in the group
	advance func()            // on to the next group
}

// addRows adds up to 256 rows to the counters. Eight planes stay in registers,
// and a lane carries out of them at most once.
func addRows(w *vec.Writer, open func() rowSource) {
	q, together := w.I64, w.ByWidth(1, 2)
	for offsets := across(w); len(offsets) > 0; offsets = offsets[together:] {
		counter, source, columns := w.SliceBase("counter"), open(), offsets[:together]
		planes, overflow := make([][8]vec.Vec, together), make([]vec.Vec, together)
		for c, offset := range columns {
			overflow[c] = q.Zero(nil)
			for p := range planes[c] {
				planes[c][p] = q.Reg(vec.At(counter, p*rowBytes+offset))
			}
		}
		// tree adds 2^level rows, and returns the carries out of the planes below level.
		var tree func(level, first int) []vec.Vec
		tree = func(level, first int) (carries []vec.Vec) {
			if level == 0 {
				row := source.row(first)
				for _, offset := range columns {
					carries = append(carries, q.Reg(row.Offset(offset)))
				}
				return carries
			}
			a, b := tree(level-1, first), tree(level-1, first+1<<(level-1))
			for c := range columns {
				carries = append(carries, carrySave(w, planes[c][level-1], a[c], b[c]))
			}
			return carries
		}
		w.Repeat(source.count, groupRows, func() {
			for c, carry := range tree(4, 0) {
				for _, plane := range planes[c][4:] {
					carry = halfAdd(w, plane, carry)
				}
				q.Or(overflow[c], overflow[c], carry)
			}
			source.advance()
		})
		for c, offset := range columns {
			for p, plane := range planes[c] {
				q.Store(vec.At(counter, p*rowBytes+offset), plane)
			}
		}
		upper := w.SliceLen("counter")
		w.SUBQ(vec.Imm(8), upper)
		w.Repeat(upper, 1, func() {
			for c, offset := range columns {
				at := vec.At(counter, 8*rowBytes+offset)
				plane := q.Reg(at)
				q.Store(at, q.Xor(nil, plane, overflow[c]))
				q.And(overflow[c], overflow[c], plane)
			}
			w.ADDQ(vec.Imm(rowBytes), counter)
		})
	}
}

func addChosen(w *vec.Writer) {
	addRows(w, func() rowSource {
		pairs, chosen := w.SliceBase("pairs"), w.SliceBase("chosen")
		return rowSource{
			count: w.SliceLen("chosen"),
			row: func(i int) vec.Mem {
				offset := w.GP64()
				w.MOVLQZX(vec.At(chosen, 4*i), offset)
				return vec.Mem{Base: pairs, Index: offset, Scale: 1}
			},
			advance: func() { w.ADDQ(vec.Imm(4*groupRows), chosen) },
		}
	})
}

// addDiffering shifts the lane's bit to the place worth one row of bytes.
func addDiffering(w *vec.Writer) {
	addRows(w, func() rowSource {
		pairs, column, count, lane := w.SliceBase("pairs"), w.SliceBase("column"), w.SliceLen("pairs"), w.Arg("lane")
		shift := w.Word(lane)
		w.NOTQ(shift)
		w.ANDQ(vec.Imm(7), shift)
		w.SHRQ(operand.U8(3), lane)
		w.ADDQ(lane, column)
		w.SHRQ(operand.U8(1), count)
		return rowSource{
			count: count,
			row: func(i int) vec.Mem {
				offset := w.GP64()
				w.SHLXQ(shift, vec.At(column, 2*rowBytes*i), offset)
				w.ANDQ(vec.Imm(rowBytes), offset)
				return vec.Mem{Base: pairs, Index: offset, Scale: 1, Disp: 2 * rowBytes * i}
			},
			advance: func() {
				w.ADDQ(vec.Imm(2*rowBytes*groupRows), pairs)
				w.ADDQ(vec.Imm(2*rowBytes*groupRows), column)
			},
		}
	})
}

func compareCounters(w *vec.Writer) {
	q, t, plane := w.I64, w.Arg("t"), w.GP64()
	// Interleave the two addends' digits, so that each pair of bits numbers a choice.
	digits, odd := w.Arg("plus"), w.Arg("minus")
	w.PDEPQ(w.Word(operand.U64(0x5555555555555555)), digits, digits)
	w.PDEPQ(w.Word(operand.U64(0xaaaaaaaaaaaaaaaa)), odd, odd)
	w.ORQ(odd, digits)
	choices := w.GP64()
	w.LEAQ(vec.Field(t, "tile.choices"), choices)
	w.LEAQ(vec.Field(t, "tile.counter"), plane)
	next := func() vec.Mem {
		choice := w.Word(digits)
		w.SHRQ(operand.U8(2), digits)
		w.ANDQ(vec.Imm(3), choice)
		w.SHLQ(operand.U8(7), choice)
		return vec.Mem{Base: choices, Index: choice, Scale: 1}
	}
	var carries []vec.Vec
	for range across(w) {
		carries = append(carries, q.Zero(nil))
	}
	below := w.Arg("planes")
	w.DECQ(below)
	w.Repeat(below, 1, func() {
		added := next()
		for c, offset := range across(w) {
			a, b := q.Reg(vec.At(plane, offset)), q.Reg(added.Offset(offset))
			if w.AVX512() {
				q.OpInto("VPTERNLOGQ", carries[c], a, b, operand.U8(0xe8)) // majority
			} else {
				q.Or(carries[c], q.And(nil, carries[c], q.Or(nil, a, b)), q.And(nil, a, b))
			}
		}
		w.ADDQ(vec.Imm(rowBytes), plane)
	})
	added := next()
	for c, offset := range across(w) {
		sign := q.Xor3(carries[c], vec.At(plane, offset), added.Offset(offset))
		q.Xor(sign, sign, vec.At(choices, rowBytes+offset))
		q.Store(vec.Field(t, "tile.unstable").Offset(offset), q.And(sign, sign, vec.Field(t, "tile.real").Offset(offset)))
	}
}

func drawTurns(w *vec.Writer) {
	d, bank := w.I32, w.Arg("bank")
	for _, offset := range across(w) {
		t, stream := w.Arg("t"), emit.LoadStream(w, vec.At(bank, offset), emit.BankStride)
		number := d.Shl(nil, d.Add(nil, d.Iota(), d.Const(float64(offset/4))), 5)
		d.Add(number, number, d.Broadcast(w.ArgAt("first")))
		w.Repeat(w.Word(operand.U32(32)), 1, func() {
			turn := d.And(nil, stream.Next(), d.Const(notFound-slicedLimit))
			d.Store(vec.Field(t, "tile.turns").Offset(offset), d.Or(turn, turn, number))
			d.Add(number, number, d.Const(1))
			w.ADDQ(vec.Imm(rowBytes), t)
		})
		stream.Store(vec.At(bank, offset), emit.BankStride)
	}
}

func waitForUnstable(w *vec.Writer) {
	d, t := w.I32, w.Arg("t")
	least := func(dst vec.Vec, a, b vec.Op) vec.Vec { return d.Op("VPMINUD", dst, a, b) }
	back := d.Sub(nil, d.Zero(nil), d.Broadcast(w.ArgAt("now")))
	var waits [4]vec.Vec
	for i := range waits {
		waits[i] = d.Move(nil, d.Const(notFound))
	}
	for _, offset := range across(w) {
		unstable := d.Reg(vec.Field(t, "tile.unstable").Offset(offset))
		for bit := range 32 {
			wait, until := waits[bit%len(waits)], d.Add(nil, back, vec.Field(t, "tile.turns").Offset(bit*rowBytes+offset))
			d.If(d.HasBit(nil, unstable, d.ConstBits(1<<bit))).Op("VPMINUD", wait, wait, until)
		}
	}
	wait := d.Reduce(least(nil, least(nil, waits[0], waits[1]), least(nil, waits[2], waits[3])), least)
	w.Store(lowLane(w, wait).As32(), w.ReturnIndex(0))
}
