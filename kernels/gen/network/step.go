package main

import (
	"math"
	"math/bits"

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

const hitBytes = 16

// stepper holds what the loops of all forms share.
type stepper struct {
	w                  *vec.Writer
	n, v, exc, inh     vec.GP
	first, stride, hit vec.GP
	threshold          vec.Vec
}

func step(w *vec.Writer) {
	n := w.Arg("n")
	slice := func(name string) vec.GP { return w.Word(vec.Field(n, "Neurons."+name)) }
	s := stepper{w, n, slice("V"), slice("Exc"), slice("Inh"), w.Arg("first"), w.Arg("stride"), slice("Hits"), nil}
	s.threshold = s.coefficient("Threshold")
	chosen, done := w.Arg("form"), w.NewLabel("done")
	for _, base := range []vec.GP{s.v, s.exc, s.inh} {
		w.LEAQ(vec.Mem{Base: base, Index: s.first, Scale: 8}, base)
	}
	for form := jump; form <= implicit; form++ {
		other := w.NewLabel("other")
		w.CMPQ(chosen, vec.Imm(form))
		w.JNE(other)
		backward := w.NewLabel("backward")
		w.TESTQ(s.stride, s.stride)
		w.JS(backward)
		s.loop(form, false)
		w.JMP(done)
		w.Here(backward)
		s.loop(form, true)
		w.JMP(done)
		w.Here(other)
	}
	w.Here(done)
	w.Store(s.findLanes(), w.ReturnIndex(0))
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

// formula returns the function that steps one vector of neurons, and also gives
// the factor on v of an explicit step.
func (s stepper) formula(form int) func(v, exc, inh vec.Mem) (next, kept vec.Vec) {
	f, keep, drift := s.w.F64, s.coefficient("Keep"), s.coefficient("Drift")
	if form == jump {
		zero := f.Zero(nil)
		return func(v, exc, _ vec.Mem) (next, _ vec.Vec) {
			next = f.Reg(v)
			f.Add(next, f.MulAdd(next, next, keep, drift), exc)
			f.Store(exc, zero)
			return next, nil
		}
	}
	push := s.weighted(drift, "Push")
	if form == linear {
		return func(v, exc, inh vec.Mem) (next, _ vec.Vec) {
			next = push(exc, inh)
			return f.MulAdd(next, keep, v, next), nil
		}
	}
	factor := s.weighted(keep, "Leak")
	return func(v, excAt, inhAt vec.Mem) (next, kept vec.Vec) {
		exc, inh := f.Reg(excAt), f.Reg(inhAt)
		kept, next = factor(exc, inh), push(exc, inh)
		if form == implicit {
			return f.Div(next, f.Add(next, next, v), kept), nil
		}
		return f.MulAdd(next, kept, v, next), kept
	}
}

// loop lists the groups with spikes without a branch. Its tests use additions
// and integer operations, which do not compete with the multiplications. Addresses
// run one way throughout, for the sake of the prefetcher.
func (s stepper) loop(form int, backward bool) {
	w, f, advance := s.w, s.w.F64, s.formula(form)
	// As unsigned integers, the high halves of negative numbers grow with their size.
	raise := func(dst, other vec.Vec) { w.I32.Op("VPMAXUD", dst, dst, other) }
	worst := f.Zero(nil)
	w.Repeat(w.Word(vec.Field(s.n, "Neurons.V").Offset(8)), group, func() {
		var gaps []vec.Vec // threshold - v, whose sign tells a spike; a NaN keeps its clear sign
		var factors vec.Vec
		for i := range group / f.N() {
			offset := i * w.Bytes
			if backward {
				offset = 8*group - w.Bytes - offset
			}
			v, kept := advance(vec.At(s.v, offset), vec.At(s.exc, offset), vec.At(s.inh, offset))
			f.Store(vec.At(s.v, offset), v)
			if gaps = append(gaps, f.Sub(v, s.threshold, v)); len(gaps) == w.ByWidth(2, 3) {
				gaps = []vec.Vec{s.anySign(gaps)}
			}
			if kept != nil && factors != nil {
				raise(kept, factors)
			}
			factors = kept
		}
		if factors != nil {
			raise(worst, factors)
		}
		signs := vec.Mask(s.anySign(gaps))
		if w.AVX512() {
			signs = w.I64.Cmp(nil, signs, vec.LT, w.I64.Const(0))
		}
		w.MOVQ(s.first, vec.At(s.hit, 0))
		found := f.Bits(nil, signs)
		w.NEGQ(found)
		w.SBBQ(found, found)
		w.ANDQ(vec.Imm(hitBytes), found)
		w.ADDQ(found, s.hit)

		w.ADDQ(s.stride, s.first)
		for _, base := range []vec.GP{s.v, s.exc, s.inh} {
			w.LEAQ(vec.Mem{Base: base, Index: s.stride, Scale: 8}, base)
		}
	})
	if form == explicit {
		high := w.I64.Shr(worst, worst, 32)
		unstable := w.I64.Cmp(nil, high, vec.GT, w.I64.ConstBits(math.Float64bits(-1)>>32-1))
		w.I64.TestMask(unstable)
		stable := w.NewLabel("stable")
		w.JE(stable)
		w.MOVB(operand.U8(1), vec.Field(s.n, "Neurons.Unstable"))
		w.Here(stable)
	}
}

// anySign is the bitwise or of two or three vectors.
func (s stepper) anySign(x []vec.Vec) vec.Vec {
	switch len(x) {
	case 2:
		return s.w.I64.Or(x[0], x[0], x[1])
	case 3:
		return s.w.I64.OpInto("VPTERNLOGQ", x[0], x[1], x[2], operand.U8(0xfe))
	}
	return x[0]
}

// findLanes fills in the listed hits, and returns their number.
func (s stepper) findLanes() vec.GP {
	w, f := s.w, s.w.F64
	v, hit := w.Word(vec.Field(s.n, "Neurons.V")), w.Word(vec.Field(s.n, "Neurons.Hits"))
	w.SUBQ(hit, s.hit)
	w.Repeat(w.Word(s.hit), hitBytes, func() {
		first := vec.Mem{Base: v, Index: w.Word(vec.At(hit, 0)), Scale: 8}
		above := func(lane int) vec.GP { return f.Bits(nil, f.Cmp(nil, s.threshold, vec.LT, first.Offset(8*lane))) }
		lanes := above(0)
		for lane := f.N(); lane < group; lane += f.N() {
			more := above(lane)
			w.SHLQ(operand.U8(lane), more)
			w.ORQ(more, lanes)
		}
		w.MOVQ(lanes, vec.At(hit, 8))
		w.ADDQ(vec.Imm(hitBytes), hit)
	})
	w.SHRQ(operand.U8(bits.TrailingZeros(hitBytes)), s.hit)
	return s.hit
}
