package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func trainerField(args vec.GP, name string) vec.Mem { return vec.Field(args, "Trainer."+name) }

func scanColumns(w *vec.Writer) {
	args := w.Arg("t")
	specialise(w, w.Word(trainerField(args, "width")), maxNarrow, func(n int) { scan(w, args, n) })
}

// scan tests a group of points at once, corrects the first mistake among
// them, and tests those after it again.
func scan(w *vec.Writer, args vec.GP, n int) {
	f, r := w.F64, loadRule(w, trainerField(args, "rule"))
	home, weights := vec.At(w.Word(trainerField(args, "weights")), 0), make([]vec.Op, n)
	for k := range weights {
		weights[k] = f.Reg(f.Element(home, k))
	}
	left, updates, end := w.Arg("epochs"), w.Word(trainerField(args, "updates")), w.Word(trainerField(args, "columns").Offset(8))
	w.SHLQ(operand.U8(3), end)
	w.ADDQ(trainerField(args, "columns"), end)
	epoch, fresh, again, next, done := w.NewLabel("epoch"), w.NewLabel("fresh"), w.NewLabel("again"), w.NewLabel("next"), w.NewLabel("done")

	w.Here(epoch)
	before, group, visited := w.Word(updates), w.Word(trainerField(args, "columns")), w.GP64()
	w.Here(fresh)
	w.MOVQ(operand.U32(0), visited)
	w.Here(again)
	var wrong vec.GP
	for offset := 0; offset < groupBytes; offset += w.Bytes {
		inputs := []vec.Op{f.Reg(vec.At(group, offset))}
		for k := 1; k < n; k++ {
			inputs = append(inputs, vec.At(group, k*groupBytes+offset))
		}
		wrong = joinBits(w, wrong, f.Bits(nil, r.mistakes(margin(w, weights, inputs), inputs[0])), offset/8)
	}
	w.ANDNQ(wrong, visited, wrong)
	w.JEQ(next)
	w.BLSMSKQ(wrong, visited)
	w.TZCNTQ(wrong, wrong)
	for k, weight := range weights {
		f.Add(weight.(vec.Vec), weight, f.Mul(nil, r.rate, f.Broadcast(vec.At(group, k*groupBytes).Idx(wrong, 8))))
	}
	w.INCQ(updates)
	w.JMP(again)

	w.Here(next)
	w.ADDQ(vec.Imm(n*groupBytes), group)
	w.CMPQ(group, end)
	w.JNE(fresh)
	w.CMPQ(updates, before)
	w.JEQ(done)
	w.DECQ(left)
	w.JNE(epoch)
	w.Here(done)
	for k, weight := range weights {
		w.VMOVSD(weight.(vec.Vec).AsX(), home.Offset(8*k))
	}
	w.MOVQ(updates, trainerField(args, "updates"))
	w.Store(left, w.ReturnIndex(0))
}
