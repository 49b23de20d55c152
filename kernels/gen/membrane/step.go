package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// step branches to a loop written for the block's traits. With a wave, there
// are no registers to spare for what lanes share.
func step(w *vec.Writer) {
	traits := w.Word(vec.Field(w.Arg("b"), "Block.traits"))
	for _, variant := range []int{wavy | mixed | noisy, wavy | mixed, mixed | noisy, mixed, noisy} {
		needed, other := variant, w.NewLabel("other")
		if variant&wavy != 0 {
			needed &^= mixed
		}
		lacking := w.Word(traits)
		w.NOTQ(lacking)
		w.TESTQ(operand.U32(needed), lacking)
		w.JNZ(other)
		stepVariant(w, variant)
		w.Return()
		w.Here(other)
	}
	stepVariant(w, 0)
}

// neurons is the state of one vector of lanes, in registers.
type neurons struct{ gap, busy, sine, cosine vec.Vec }

// stepper writes the steps of one group.
type stepper struct {
	group
	traits int
	// bit marks the step in busy. shift counts steps if lanes are mixed, and
	// otherwise is their pause, moved up to this step.
	bit, shift   vec.Vec
	decay, reset vec.Op // what all lanes share, or nil
	normals      vec.GP
}

func stepVariant(w *vec.Writer, traits int) {
	f, q := w.F64, w.I64
	state := make([]neurons, vec.ByWidth(w, 4, 12))
	if traits&wavy != 0 {
		state = state[:len(state)/2]
	}
	eachGroup(w, len(state), func(g group) {
		s := newStepper(g, traits)
		for i := range state {
			state[i] = neurons{gap: f.Reg(g.at("gap", i)), busy: q.Reg(g.at("carried", i))}
			if traits&wavy != 0 {
				state[i].sine, state[i].cosine = f.Reg(g.at("sine", i)), f.Reg(g.at("cosine", i))
			}
		}
		w.Repeat(w.Arg("n"), 1, func() {
			for i, n := range state {
				s.update(n, i)
			}
			s.next()
		})
		for i, n := range state {
			f.Store(g.at("gap", i), n.gap)
			q.Store(g.at("busy", i), n.busy)
			if traits&wavy != 0 {
				f.Store(g.at("sine", i), n.sine)
				f.Store(g.at("cosine", i), n.cosine)
			}
		}
	})
}

func newStepper(g group, traits int) *stepper {
	w, f, q := g.w, g.w.F64, g.w.I64
	s := &stepper{group: g, traits: traits, bit: q.Move(nil, q.Const(1))}
	if traits&mixed != 0 {
		s.shift = q.Zero(nil)
	} else {
		s.shift, s.decay = q.Reg(q.Broadcast(g.at("pause", 0))), f.Reg(f.Broadcast(g.at("decay", 0)))
	}
	if traits == 0 {
		s.reset = f.Reg(f.Broadcast(g.at("reset", 0)))
	}
	if traits&noisy != 0 {
		s.normals = w.Arg("row")
		w.IMUL3Q(operand.U32(normalsRow), s.normals, s.normals)
		w.ADDQ(g.floats, s.normals)
	}
	return s
}

func (s *stepper) next() {
	q := s.w.I64
	q.Add(s.bit, s.bit, s.bit)
	if s.traits&mixed != 0 {
		q.Add(s.shift, s.shift, q.Const(1))
	} else {
		q.Add(s.shift, s.shift, s.shift)
	}
	if s.traits&noisy != 0 {
		s.w.ADDQ(vec.Imm(normalsRow), s.normals)
	}
}

func (s *stepper) shared(value vec.Op, field string, i int) vec.Op {
	if value == nil {
		return s.at(field, i)
	}
	return value
}

// input is drift + noise·z + sine, and turns the wave on by a step.
func (s *stepper) input(n neurons, i int) vec.Op {
	w, f := s.w, s.w.F64
	var input vec.Op = s.at("drift", i)
	if s.traits&noisy != 0 {
		z := w.Widen(nil, vec.Field(s.normals, "Block.normals").Offset(i*w.Bytes/2))
		input = f.MulAdd(z, z, s.at("noise", i), input)
	}
	if s.traits&wavy != 0 {
		input = f.Add(nil, n.sine, input)
		turn := f.Reg(s.at("turn", i))
		f.MulAdd(n.sine, turn, n.cosine, n.sine)
		f.NegMulAdd(n.cosine, turn, n.sine, n.cosine)
	}
	return input
}

// update takes one step of vector i. A spike is read from the gap's sign bit,
// which is quicker than a comparison into a mask register.
func (s *stepper) update(n neurons, i int) {
	w, f, q := s.w, s.w.F64, s.w.I64
	input := s.input(n, i)
	f.If(noneOf(w, n.busy, s.bit)).MulAdd(n.gap, n.gap, s.shared(s.decay, "decay", i), input)
	pause := s.shift
	if s.traits&mixed != 0 {
		pause = q.Op("VPSLLVQ", nil, s.at("pause", i), s.shift)
	}
	reset := s.shared(s.reset, "reset", i)
	if w.AVX512() {
		const aOrBAndC, bPicksCOverA = 0xf8, 0xb8
		spiked := q.Op("VPSRAQ", nil, n.gap, operand.U8(63))
		q.OpInto("VPTERNLOGQ", n.busy, spiked, pause, operand.U8(aOrBAndC))
		q.OpInto("VPTERNLOGQ", n.gap, spiked, reset, operand.U8(bPicksCOverA))
		return
	}
	f.Select(n.busy, n.gap, q.Or(nil, n.busy, pause), n.busy)
	f.Select(n.gap, n.gap, reset, n.gap)
}

// noneOf marks the lanes in which a and b share no bit.
func noneOf(w *vec.Writer, a, b vec.Vec) vec.Mask {
	q := w.I64
	if !w.AVX512() {
		return q.Cmp(nil, q.And(nil, a, b), vec.EQ, q.Const(0))
	}
	mask := w.K()
	w.Instruction(&ir.Instruction{Opcode: "VPTESTNMQ", Operands: []vec.Op{a, b, mask}, Inputs: []vec.Op{a, b}, Outputs: []vec.Op{mask}})
	return mask
}
