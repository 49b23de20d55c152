package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// The values of network.Form.
const (
	jump = iota
	linear
	explicit
	implicit
)

// stepper holds what the loops of all forms share.
type stepper struct {
	w                  *vec.Writer
	n, v, exc, inh     vec.GP
	first, stride, hit vec.GP
}

func step(w *vec.Writer) {
	n := w.Arg("n")
	slice := func(name string) vec.GP { return w.Word(vec.Field(n, "Neurons."+name)) }
	s := stepper{w, n, slice("V"), slice("Exc"), slice("Inh"), w.Arg("first"), w.Arg("stride"), slice("Hits")}
	chosen, done := w.Arg("form"), w.NewLabel("done")
	for _, base := range []vec.GP{s.v, s.exc, s.inh} {
		w.LEAQ(vec.Mem{Base: base, Index: s.first, Scale: 8}, base)
	}
	for form := jump; form <= implicit; form++ {
		other := w.NewLabel("other")
		w.CMPQ(chosen, vec.Imm(form))
		w.JNE(other)
		s.loop(form)
		w.JMP(done)
		w.Here(other)
	}
	w.Here(done)
	w.SUBQ(vec.Field(n, "Neurons.Hits"), s.hit)
	w.SHRQ(operand.U8(4), s.hit)
	w.Store(s.hit, w.ReturnIndex(0))
}

// coefficient is a field of the Membrane, with which Neurons starts.
func (s stepper) coefficient(name string) vec.Vec {
	return s.w.F64.Reg(s.w.F64.Broadcast(vec.Field(s.n, "Membrane."+name)))
}

// weighted returns the function for base + exc·Exc<name> + inh·Inh<name>.
func (s stepper) weighted(base vec.Vec, name string) func(exc, inh vec.Op) vec.Vec {
	f, onExc, onInh := s.w.F64, s.coefficient("Exc"+name), s.coefficient("Inh"+name)
	return func(exc, inh vec.Op) vec.Vec {
		sum := f.MulAdd(nil, onInh, inh, base)
		return f.MulAdd(sum, onExc, exc, sum)
	}
}

func (s stepper) loop(form int) {
	w, f := s.w, s.w.F64
	keep, drift, threshold := s.coefficient("Keep"), s.coefficient("Drift"), s.coefficient("Threshold")
	push, factor := s.weighted(drift, "Push"), s.weighted(keep, "Leak")
	zero, least := f.Zero(nil), f.Reg(f.Broadcast(vec.Field(s.n, "Neurons.Least")))
	w.Repeat(w.Word(vec.Field(s.n, "Neurons.V").Offset(8)), group, func() {
		peak := threshold
		var groupLeast vec.Vec
		for offset := 0; offset < 8*group; offset += w.Bytes {
			at, exc, inh := vec.At(s.v, offset), vec.At(s.exc, offset), vec.At(s.inh, offset)
			var v vec.Vec
			switch form {
			case jump:
				v = f.Reg(at)
				f.Add(v, f.MulAdd(v, v, keep, drift), exc)
				f.Store(exc, zero)
			case linear:
				v = push(exc, inh)
				f.MulAdd(v, keep, at, v)
			case explicit:
				exc, inh := f.Reg(exc), f.Reg(inh)
				kept := factor(exc, inh)
				v = push(exc, inh)
				f.MulAdd(v, kept, at, v)
				if offset > 0 {
					f.Min(kept, kept, groupLeast)
				}
				groupLeast = kept
			case implicit:
				exc, inh := f.Reg(exc), f.Reg(inh)
				v = push(exc, inh)
				f.Div(v, f.Add(v, v, at), factor(exc, inh))
			}
			f.Store(at, v)
			peak = f.Max(v, v, peak) // passes over NaN
		}
		if form == explicit {
			f.Min(least, groupLeast, least)
		}
		s.listHit(peak, threshold)
		w.ADDQ(s.stride, s.first)
		for _, base := range []vec.GP{s.v, s.exc, s.inh} {
			w.LEAQ(vec.Mem{Base: base, Index: s.stride, Scale: 8}, base)
		}
	})
	if form == explicit {
		w.VMOVSD(f.Reduce(least, f.Min).AsX(), vec.Field(s.n, "Neurons.Least"))
	}
}

// listHit appends the group to the hits if its peak is above the threshold.
func (s stepper) listHit(peak, threshold vec.Vec) {
	w, f, quiet := s.w, s.w.F64, s.w.NewLabel("quiet")
	f.TestMask(f.Cmp(nil, peak, vec.GT, threshold))
	w.JE(quiet)
	above := func(lane int) vec.GP { return f.Bits(nil, f.Cmp(nil, threshold, vec.LT, vec.At(s.v, 8*lane))) }
	lanes := above(0)
	for lane := f.N(); lane < group; lane += f.N() {
		more := above(lane)
		w.SHLQ(operand.U8(lane), more)
		w.ORQ(more, lanes)
	}
	w.MOVQ(s.first, vec.At(s.hit, 0))
	w.MOVQ(lanes, vec.At(s.hit, 8))
	w.ADDQ(vec.Imm(16), s.hit)
	w.Here(quiet)
}
