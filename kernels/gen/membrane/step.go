package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// step branches to a loop written for the block's traits. With a wave, there
// are no registers to spare for what lanes share.
func step(w *vec.Writer) {
	lacking := w.Word(vec.Field(w.Arg("b"), "Block.traits"))
	w.NOTQ(lacking)
	for _, needed := range []int{wavy | noisy, wavy, mixed | noisy, mixed, holding | noisy, holding, noisy} {
		traits, other := needed, w.NewLabel("other")
		if traits&wavy != 0 {
			traits |= mixed
		}
		w.TESTQ(operand.U32(needed), lacking)
		w.JNZ(other)
		stepVariant(w, traits)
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
	// bit marks the step in busy; on AVX2 it is that bit's distance from the sign.
	// shift counts steps if lanes are mixed, and otherwise is their pause, moved up to this step.
	bit, shift   vec.Vec
	decay, reset vec.Op // what all lanes share, or nil
	normals      vec.GP
}

func stepVariant(w *vec.Writer, traits int) {
	f, q := w.F64, w.I64
	state := make([]neurons, w.ByWidth(4, 12))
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
		if traits&holding != 0 {
			s.stepAndResetLate(state)
		} else {
			s.stepAll(state, w.Arg("n"))
		}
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
	if !w.AVX512() {
		q.Move(s.bit, q.Const(word-1))
	}
	if traits&mixed != 0 {
		s.shift = q.Zero(nil)
	} else {
		s.shift, s.decay = q.Reg(q.Broadcast(g.at("pause", 0))), f.Reg(f.Broadcast(g.at("decay", 0)))
	}
	if traits&(mixed|noisy) == 0 {
		s.reset = f.Reg(f.Broadcast(g.at("reset", 0)))
	}
	if traits&noisy != 0 {
		s.normals = w.Arg("row")
		w.IMUL3Q(operand.U32(normalsRow), s.normals, s.normals)
		w.ADDQ(g.floats, s.normals)
	}
	return s
}

func (s *stepper) stepAll(state []neurons, steps vec.GP) {
	s.w.Repeat(steps, 1, func() {
		for i, n := range state {
			s.update(n, i)
		}
		s.next()
	})
}

// stepAndResetLate resets only every hold + 1 steps, which is soon enough for a
// neuron that is held meanwhile, and saves one operation in five.
func (s *stepper) stepAndResetLate(state []neurons) {
	w, left, loop := s.w, s.w.Arg("n"), s.w.NewLabel("resets")
	w.Here(loop)
	steps := w.Word(s.at("hold", 0))
	w.INCQ(steps)
	w.CMPQ(steps, left)
	w.CMOVQGT(left, steps)
	w.SUBQ(steps, left)
	s.stepAll(state, steps)
	for i, n := range state {
		s.resetSpiked(n, i, signs(w, n.gap))
	}
	w.TESTQ(left, left)
	w.JNZ(loop)
}

func (s *stepper) next() {
	q := s.w.I64
	if s.w.AVX512() {
		q.Add(s.bit, s.bit, s.bit)
	} else {
		q.Sub(s.bit, s.bit, q.Const(1))
	}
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

// update takes one step of vector i.
func (s *stepper) update(n neurons, i int) {
	const aOrBAndC = 0xf8
	w, f, q := s.w, s.w.F64, s.w.I64
	spiked := s.integrate(n, s.shared(s.decay, "decay", i), s.input(n, i))
	pause := s.shift
	if s.traits&mixed != 0 {
		pause = q.Op("VPSLLVQ", nil, s.at("pause", i), s.shift)
	}
	if w.AVX512() {
		q.OpInto("VPTERNLOGQ", n.busy, spiked, pause, operand.U8(aOrBAndC))
	} else {
		f.Select(n.busy, spiked, q.Or(nil, n.busy, pause), n.busy)
	}
	if s.traits&holding == 0 {
		s.resetSpiked(n, i, spiked)
	}
}

// integrate moves the gaps that are not held, and marks those that spike as [signs] does.
func (s *stepper) integrate(n neurons, decay, input vec.Op) (spiked vec.Vec) {
	w, f, q := s.w, s.w.F64, s.w.I64
	switch {
	case s.traits&(mixed|holding) == 0:
		return signs(w, f.MulAdd(n.gap, n.gap, decay, input))
	case !w.AVX512(): // with few registers, the length of the chain through busy sets the pace
		held, next := q.Op("VPSLLVQ", nil, n.busy, s.bit), f.MulAdd(nil, n.gap, decay, input)
		f.Select(n.gap, held, n.gap, next)
		return q.AndNot(next, next, held)
	}
	free := w.K()
	w.Instruction(&ir.Instruction{Opcode: "VPTESTNMQ", Operands: []vec.Op{n.busy, s.bit, free}, Inputs: []vec.Op{n.busy, s.bit}, Outputs: []vec.Op{free}})
	f.If(free).MulAdd(n.gap, n.gap, decay, input)
	if s.traits&holding == 0 { // held lanes are already reset, so they do not look like spikes
		return signs(w, n.gap)
	}
	return q.IfElseZero(free).Op("VPSRAQ", nil, n.gap, operand.U8(63))
}

func (s *stepper) resetSpiked(n neurons, i int, spiked vec.Vec) {
	const bPicksCOverA = 0xb8
	if reset := s.shared(s.reset, "reset", i); s.w.AVX512() {
		s.w.I64.OpInto("VPTERNLOGQ", n.gap, spiked, reset, operand.U8(bPicksCOverA))
	} else {
		s.w.F64.Select(n.gap, spiked, reset, n.gap)
	}
}

// signs marks the negative lanes: with all bits on AVX-512, and with the top
// bit, which AVX2 blends by. That is quicker than a comparison into a mask register.
func signs(w *vec.Writer, x vec.Vec) vec.Vec {
	if w.AVX512() {
		return w.I64.Op("VPSRAQ", nil, x, operand.U8(63))
	}
	return x
}
