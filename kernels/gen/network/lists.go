package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	queued = 2048 // network.queued
	// A list is asked for this many sources before it is copied, and its start twice as many.
	ahead = 24
)

func lineUp(w *vec.Writer) {
	l, sources, next, n := w.Arg("l"), w.SliceBase("sources"), w.Arg("from"), w.GP64()
	starts, low, queue := w.Word(vec.Field(l, "lists.starts")), w.Word(vec.Field(l, "lists.low")), w.Word(vec.Field(l, "lists.queue"))
	last := w.SliceLen("sources")
	w.DECQ(last)
	// startOf is the address of the start of the source so far on, or of the last one.
	startOf := func(distance int) vec.Mem {
		i := w.GP64()
		w.LEAQ(vec.At(next, distance), i)
		if distance > 0 {
			w.CMPQ(i, last)
			w.CMOVQGT(last, i)
		}
		w.MOVL(vec.Mem{Base: sources, Index: i, Scale: 4}, i.As32())
		return vec.Mem{Base: starts, Index: i, Scale: 4}
	}
	listOf := func(distance int) (list, length vec.GP) {
		start, list, length := startOf(distance), w.GP64(), w.GP64()
		w.MOVL(start, list.As32())
		w.MOVL(start.Offset(4), length.As32())
		w.SUBQ(list, length)
		w.LEAQ(vec.Mem{Base: low, Index: list, Scale: 2}, list)
		return list, length
	}

	w.XORQ(n, n)
	loop, done := w.NewLabel("list"), w.NewLabel("done")
	w.Here(loop)
	w.PREFETCHT0(startOf(2 * ahead))
	later, length := listOf(ahead)
	w.PREFETCHT0(vec.Mem{Base: later, Index: length, Scale: 2})

	list, length := listOf(0)
	to, more := w.GP64(), w.NewLabel("copy")
	w.LEAQ(vec.Mem{Base: queue, Index: n, Scale: 2}, to)
	w.ADDQ(length, n)
	w.Here(more)
	w.PREFETCHT0(vec.At(later, 0)) // the lists are about equally long
	w.ADDQ(vec.Imm(cacheLine), later)
	for offset := 0; offset < cacheLine; offset += w.Bytes {
		w.I16.Store(vec.At(to, offset), w.I16.Reg(vec.At(list, offset)))
	}
	w.ADDQ(vec.Imm(cacheLine), list)
	w.ADDQ(vec.Imm(cacheLine), to)
	w.SUBQ(vec.Imm(cacheLine/2), length)
	w.JG(more)

	w.INCQ(next)
	w.CMPQ(n, vec.Imm(queued))
	w.JGE(done)
	w.CMPQ(next, w.ArgAt("to"))
	w.JL(loop)
	w.Here(done)
	w.Store(next, w.ReturnIndex(0))
	w.Store(n, w.ReturnIndex(1))
}

// eachTarget is scalar, as no vector scatter beats a core's one or two stores a cycle.
func eachTarget(w *vec.Writer, serve func(target vec.GP)) {
	targets, left := w.SliceBase("targets"), w.SliceLen("targets")
	w.Repeat(left, 8, func() {
		for i := range 4 {
			pair, target := w.GP64(), w.GP64()
			w.MOVL(vec.At(targets, 4*i), pair.As32())
			w.MOVWLZX(pair.As16(), target.As32())
			serve(target)
			w.SHRL(operand.U8(16), pair.As32())
			serve(pair)
		}
		w.ADDQ(vec.Imm(16), targets)
	})
	w.Repeat(left, 1, func() {
		target := w.GP64()
		w.MOVWQZX(vec.At(targets, 0), target)
		serve(target)
		w.ADDQ(vec.Imm(2), targets)
	})
}

func addEach(w *vec.Writer) {
	dst, weight := w.SliceBase("dst"), scalar(w, "weight").AsX()
	eachTarget(w, func(target vec.GP) {
		at, sum := vec.Mem{Base: dst, Index: target, Scale: 8}, w.XMM()
		w.VADDSD(at, weight, sum)
		w.VMOVSD(sum, at)
	})
}

func countEach(w *vec.Writer) {
	counts := w.SliceBase("counts")
	eachTarget(w, func(target vec.GP) { w.ADDB(operand.U8(1), vec.Mem{Base: counts, Index: target, Scale: 1}) })
}
