// Command hopfield generates the kernels of kernels/hopfield.
package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	vec.Generate("hopfield",
		vec.Kernel{Name: "countDiffering", Signature: "(counts []int32, patterns, state, real *row)", Emit: countDiffering},
		vec.Kernel{Name: "scanOverlaps", Signature: "(o *Overlaps, order []int32) int", Emit: scanOverlaps},
		vec.Kernel{Name: "moveOverlaps", Signature: "(m []int32, own []uint64, step int)", Emit: moveOverlaps},
		vec.Kernel{Name: "pairRows", Signature: "(pairs, rows []row)", Emit: pairRows},
		vec.Kernel{Name: "chooseRows", Signature: "(chosen []uint32, m []int32, digit int) int", Emit: chooseRows},
		vec.Kernel{Name: "addChosen", Signature: "(counter, pairs []row, chosen []uint32)", Emit: addChosen},
		vec.Kernel{Name: "addDiffering", Signature: "(counter, pairs, column []row, lane int)", Emit: addDiffering},
		vec.Kernel{Name: "compareCounters", Signature: "(t *tile, planes, plus, minus int)", Emit: compareCounters},
		vec.Kernel{Name: "drawTurns", Signature: "(t *tile, bank *rng.Bank, first int)", Emit: drawTurns},
		vec.Kernel{Name: "waitForUnstable", Signature: "(t *tile, now int) uint32", Emit: waitForUnstable},
		vec.Kernel{Name: "addScaled", Signature: "(dst, x []float64, scale float64)", Emit: addScaled},
	)
}

const rowBytes = 128

// across lists the offsets of the vectors in a row.
func across(w *vec.Writer) (offsets []int) {
	for offset := 0; offset < rowBytes; offset += w.Bytes {
		offsets = append(offsets, offset)
	}
	return offsets
}

func lowLane(w *vec.Writer, v vec.Vec) vec.GP {
	r := w.GP64()
	w.VMOVD(v.AsX(), r.As32())
	return r
}

// countDiffering counts bits a nibble at a time, by table.
func countDiffering(w *vec.Writer) {
	b, counts, patterns := w.I8, w.SliceBase("counts"), w.Arg("patterns")
	state, real := w.Arg("state"), w.Arg("real")
	const low, high = 0x0302020102010100, 0x0403030203020201
	table, nibble := b.Reg(w.Table("nibbleBits", low, high, low, high, low, high, low, high)), b.Reg(b.Const(15))
	w.Repeat(w.SliceLen("counts"), 1, func() {
		sum := b.Zero(nil)
		for _, offset := range across(w) {
			x := b.And(nil, b.Xor(nil, vec.At(patterns, offset), vec.At(state, offset)), vec.At(real, offset))
			for _, half := range []vec.Vec{x, w.I16.Shr(nil, x, 4)} {
				b.Add(sum, sum, b.Op("VPSHUFB", nil, table, b.And(nil, half, nibble)))
			}
		}
		total := w.I64.Reduce(b.Op("VPSADBW", nil, sum, b.Zero(nil)), w.I64.Add)
		w.ADDL(lowLane(w, total).As32(), vec.At(counts, 0))
		w.ADDQ(vec.Imm(4), counts)
		w.ADDQ(vec.Imm(rowBytes), patterns)
	})
}

// bitLanes gives each bit of a 32-bit word a 32-bit lane.
type bitLanes struct {
	w      *vec.Writer
	powers []vec.Vec
}

func newBitLanes(w *vec.Writer) bitLanes {
	l := bitLanes{w: w}
	for _, offset := range across(w) {
		l.powers = append(l.powers, w.I32.Reg(w.Powers().Offset(offset)))
	}
	return l
}

// each calls use for the vectors that 64 bits in memory cover.
func (l bitLanes) each(word vec.Mem, use func(offset int, set vec.Mask)) {
	d := l.w.I32
	for half := range 2 {
		bits := d.Reg(d.Broadcast(word.Offset(4 * half)))
		for i, offset := range across(l.w) {
			use(half*rowBytes+offset, d.HasBit(nil, bits, l.powers[i]))
		}
	}
}

func scanOverlaps(w *vec.Writer) {
	d, o, order, count := w.I32, w.Arg("o"), w.SliceBase("order"), w.SliceLen("order")
	lanes := newBitLanes(w)
	bitsOf := func(position vec.GP) (neuron, address vec.GP) {
		neuron, address = w.GP64(), w.Word(vec.Field(o, "Overlaps.words"))
		w.MOVLQSX(vec.Mem{Base: order, Index: position, Scale: 4}, neuron)
		w.IMULQ(neuron, address)
		w.SHLQ(operand.U8(3), address)
		w.ADDQ(vec.Field(o, "Overlaps.byNeuron"), address)
		return neuron, address
	}
	at, visit, done := w.Word(operand.U32(0)), w.NewLabel("visit"), w.NewLabel("done")
	w.Here(visit)
	w.CMPQ(at, count)
	w.JGE(done)

	ahead := w.GP64()
	w.LEAQ(vec.At(at, 3), ahead)
	w.CMPQ(ahead, count)
	w.CMOVQGE(at, ahead)
	_, later := bitsOf(ahead)
	neuron, own := bitsOf(at)
	m, sums := w.Word(vec.Field(o, "Overlaps.m")), [4]vec.Vec{d.Zero(nil), d.Zero(nil), d.Zero(nil), d.Zero(nil)}
	w.Repeat(w.Word(vec.Field(o, "Overlaps.words")), 1, func() {
		w.PREFETCHT0(vec.At(later, 0))
		lanes.each(vec.At(own, 0), func(offset int, set vec.Mask) {
			sum := sums[offset/w.Bytes%len(sums)]
			if w.AVX512() {
				d.If(set).Add(sum, sum, vec.At(m, offset))
			} else { // cheaper than a blend
				d.Add(sum, sum, d.IfElseZero(set).Move(nil, vec.At(m, offset)))
			}
		})
		w.ADDQ(vec.Imm(8), own)
		w.ADDQ(vec.Imm(8), later)
		w.ADDQ(vec.Imm(2*rowBytes), m)
	})
	negative := lowLane(w, d.Reduce(d.Add(nil, d.Add(nil, sums[0], sums[1]), d.Add(nil, sums[2], sums[3])), d.Add)).As32()

	field, opposite, word := w.GP32(), w.GP32(), w.Word(neuron)
	w.MOVL(vec.Field(o, "Overlaps.sum"), field)
	w.SUBL(negative, field)
	w.SUBL(negative, field)
	w.MOVL(field, opposite)
	w.NEGL(opposite)
	w.SHRQ(operand.U8(6), word)
	w.BTQ(neuron, w.Word(vec.Mem{Base: w.Word(vec.Field(o, "Overlaps.state")), Index: word, Scale: 8}))
	w.CMOVLCS(opposite, field)
	w.CMPL(field, vec.Field(o, "Overlaps.count"))
	w.JL(done)
	w.INCQ(at)
	w.JMP(visit)
	w.Here(done)
	w.Store(at, w.ReturnIndex(0))
}

func moveOverlaps(w *vec.Writer) {
	d, m, own := w.I32, w.SliceBase("m"), w.SliceBase("own")
	up := d.Reg(d.Broadcast(w.ArgAt("step")))
	down, lanes := d.Sub(nil, d.Zero(nil), up), newBitLanes(w)
	w.Repeat(w.SliceLen("own"), 1, func() {
		lanes.each(vec.At(own, 0), func(offset int, set vec.Mask) {
			d.Store(vec.At(m, offset), d.Add(nil, d.Select(nil, set, down, up), vec.At(m, offset)))
		})
		w.ADDQ(vec.Imm(8), own)
		w.ADDQ(vec.Imm(2*rowBytes), m)
	})
}

func addScaled(w *vec.Writer) {
	f, dst, x := w.F64, w.SliceBase("dst"), w.SliceBase("x")
	scale := f.Reg(f.Broadcast(w.ArgAt("scale")))
	w.Repeat(w.SliceLen("x"), rowBytes/8, func() {
		for _, offset := range across(w) {
			f.Store(vec.At(dst, offset), f.MulAdd(nil, scale, vec.At(x, offset), vec.At(dst, offset)))
		}
		w.ADDQ(vec.Imm(rowBytes), dst)
		w.ADDQ(vec.Imm(rowBytes), x)
	})
}
