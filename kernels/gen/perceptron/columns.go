package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func trainerField(args vec.GP, name string) vec.Mem { return vec.Field(args, "Trainer."+name) }

// scanner writes scanColumns for one number of weights, which stay in registers.
type scanner struct {
	*vec.Writer
	args, updates vec.GP
	rule          rule
	weights       []vec.Op
}

func scanColumns(w *vec.Writer) {
	args, sparse := w.Arg("t"), w.NewLabel("sparse")
	each := func(visit func(s scanner, group vec.GP)) {
		specialise(w, w.Word(trainerField(args, "width")), maxNarrow, func(n int) { scan(w, args, n, visit) })
	}
	w.CMPB(trainerField(args, "crowded"), operand.U8(0))
	w.JEQ(sparse)
	each(scanner.oneByOne)
	w.Here(sparse)
	each(scanner.allAtOnce)
}

func scan(w *vec.Writer, args vec.GP, n int, visit func(s scanner, group vec.GP)) {
	f := w.F64
	s := scanner{w, args, w.Word(trainerField(args, "updates")), loadRule(w, trainerField(args, "rule")), make([]vec.Op, n)}
	home := vec.At(w.Word(trainerField(args, "weights")), 0)
	for k := range s.weights {
		s.weights[k] = f.Reg(f.Element(home, k))
	}
	left, end := w.Arg("epochs"), w.Word(trainerField(args, "columns").Offset(8))
	w.SHLQ(operand.U8(3), end)
	w.ADDQ(trainerField(args, "columns"), end)
	epoch, next, done := w.NewLabel("epoch"), w.NewLabel("group"), w.NewLabel("done")

	w.Here(epoch)
	before, group := w.Word(s.updates), w.Word(trainerField(args, "columns"))
	w.Here(next)
	visit(s, group)
	w.ADDQ(vec.Imm(n*groupBytes), group)
	w.CMPQ(group, end)
	w.JNE(next)
	w.CMPQ(s.updates, before)
	w.JEQ(done)
	w.DECQ(left)
	w.JNE(epoch)
	w.Here(done)
	for k, weight := range s.weights {
		w.VMOVSD(weight.(vec.Vec).AsX(), home.Offset(8*k))
	}
	w.MOVQ(s.updates, trainerField(args, "updates"))
	w.Store(left, w.ReturnIndex(0))
}

// input is signed input k of point i of a group, for all lanes.
func (s scanner) input(group, i vec.GP, k int) vec.Op {
	return s.F64.Broadcast(vec.At(group, k*groupBytes).Idx(i, 8))
}

func (s scanner) correct(group, i vec.GP) {
	for k, weight := range s.weights {
		s.F64.Add(weight.(vec.Vec), weight, s.F64.Mul(nil, s.rule.rate, s.input(group, i, k)))
	}
	s.INCQ(s.updates)
}

// allAtOnce tests a whole group, corrects the first mistake in it, and tests
// the points after that again.
func (s scanner) allAtOnce(group vec.GP) {
	f, visited, again, done := s.F64, s.Word(operand.U32(0)), s.NewLabel("again"), s.NewLabel("right")
	s.Here(again)
	var wrong vec.GP
	for offset := 0; offset < groupBytes; offset += s.Bytes {
		inputs := []vec.Op{f.Reg(vec.At(group, offset))}
		for k := 1; k < len(s.weights); k++ {
			inputs = append(inputs, vec.At(group, k*groupBytes+offset))
		}
		wrong = joinBits(s.Writer, wrong, f.Bits(nil, s.rule.mistakes(margin(s.Writer, s.weights, inputs), inputs[0])), offset/8)
	}
	s.ANDNQ(wrong, visited, wrong)
	s.JEQ(done)
	s.BLSMSKQ(wrong, visited)
	s.TZCNTQ(wrong, wrong)
	s.correct(group, wrong)
	s.JMP(again)
	s.Here(done)
}

// oneByOne branches on each point, so that the CPU can guess the mistakes and run ahead.
func (s scanner) oneByOne(group vec.GP) {
	i, next, right := s.Word(operand.U32(0)), s.NewLabel("point"), s.NewLabel("right")
	s.Here(next)
	sum, product, negative := s.XMM(), s.XMM(), s.Word(vec.At(group, 0).Idx(i, 8))
	s.VMULSD(vec.At(group, 0).Idx(i, 8), s.weights[0].(vec.Vec).AsX(), sum)
	for k := 1; k < len(s.weights); k++ {
		s.VMULSD(vec.At(group, k*groupBytes).Idx(i, 8), s.weights[k].(vec.Vec).AsX(), product)
		s.VADDSD(product, sum, sum)
	}
	s.SHRQ(operand.U8(63), negative)
	s.VMOVSD(trainerField(s.args, "rule").Offset(8).Idx(negative, 8), product)
	s.VUCOMISD(sum, product)
	s.JLS(right)
	s.correct(group, i)
	s.Here(right)
	s.INCQ(i)
	s.CMPQ(i, vec.Imm(groupBytes/8))
	s.JNE(next)
}
