package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	// heldWeights is the most weights that AVX-512 keeps in registers for all lanes.
	heldWeights = 4
	mostLanes   = 48 // perceptron.MostLanes
)

// lanes writes trainLanes.
type lanes struct {
	*vec.Writer
	args, weights, counts vec.GP
	rule                  rule
	// size is the bytes of one weight in all lanes.
	size int
}

func trainLanes(w *vec.Writer) {
	l := lanes{Writer: w, args: w.Arg("l"), size: groupBytes}
	l.weights, l.counts = w.Word(l.field("weights")), w.Word(l.field("counts"))
	l.rule = loadRule(w, l.field("rule"))
	width, scaled := w.Word(l.field("width")), w.NewLabel("scaled")

	if w.AVX512() {
		usual, most := w.NewLabel("usual"), l
		w.CMPQ(l.field("count"), vec.Imm(mostLanes))
		w.JNE(usual)
		most.size = 8 * mostLanes
		most.unrolled(3, true)
		w.Return()
		w.Here(usual)
	}
	one := w.GP64()
	w.MOVQ(operand.U64(0x3ff<<52), one)
	w.CMPQ(l.field("rule"), one)
	w.JNE(scaled)
	specialise(w, width, heldWeights, func(n int) { l.unrolled(n, true) })
	w.Here(scaled)
	specialise(w, width, maxNarrow, func(n int) { l.unrolled(n, false) })
	l.looped(width)
}

func (l lanes) field(name string) vec.Mem { return vec.Field(l.args, "Lanes."+name) }

func (l lanes) count(name string, v int) vec.Mem {
	return vec.Field(l.counts, "laneCounts."+name).Offset(v * l.Bytes)
}

func (l lanes) vectors() int { return l.size / l.Bytes }

func (l lanes) at(base vec.GP, k, v int) vec.Mem { return vec.At(base, k*l.size+v*l.Bytes) }

// addIf adds to a register, or to a vector in memory, in the chosen lanes.
func addIf(ops vec.Lanes, w *vec.Writer, m vec.Mask, to, step vec.Op) {
	sum := ops.Reg(to)
	if w.AVX512() {
		ops.If(m).Add(sum, sum, step)
	} else {
		ops.Add(sum, sum, ops.And(nil, m, step))
	}
	if at, stored := to.(vec.Mem); stored {
		ops.Store(at, sum)
	}
}

// unrolled is the kernel for n weights.
func (l lanes) unrolled(n int, unitRate bool) {
	f, held := l.F64, l.AVX512() && n <= heldWeights
	homes := map[vec.Op]vec.Mem{}
	var state []vec.Op
	place := func(at vec.Mem) vec.Op {
		if !held {
			return at
		}
		register := f.Reg(at)
		homes[register], state = at, append(state, register)
		return register
	}
	weights, updates := make([][]vec.Op, l.vectors()), make([]vec.Op, l.vectors())
	for v := range weights {
		updates[v] = place(l.count("updates", v))
		for k := range n {
			weights[v] = append(weights[v], place(l.at(l.weights, k, v)))
		}
	}
	one := l.I64.Reg(l.I64.Const(1))
	l.epochs(updates, func(point vec.GP) {
		for v := range weights {
			var inputs []vec.Op
			for k := range n {
				inputs = append(inputs, f.Reg(l.at(point, k, v)))
			}
			wrong := l.rule.mistakes(margin(l.Writer, weights[v], inputs), inputs[0])
			for k, step := range inputs {
				if !unitRate {
					step = f.Mul(nil, l.rule.rate, step)
				}
				addIf(f, l.Writer, wrong, weights[v][k], step)
			}
			addIf(l.I64, l.Writer, wrong, updates[v], one)
		}
		l.ADDQ(vec.Imm(n*l.size), point)
	})
	for _, register := range state {
		f.Store(homes[register], register.(vec.Vec))
	}
}

// looped is the kernel for any number of weights above one.
func (l lanes) looped(width vec.GP) {
	f, size := l.F64, l.Word(width)
	l.IMUL3Q(operand.U32(l.size), size, size)
	updates := make([]vec.Op, l.vectors())
	for v := range updates {
		updates[v] = l.count("updates", v)
	}
	l.epochs(updates, func(point vec.GP) {
		eachWeight := func(from int, body func(v int, weight, input vec.Mem)) {
			offset, loop := l.GP64(), l.NewLabel("weight")
			l.MOVQ(operand.U32(from*l.size), offset)
			l.Here(loop)
			for v := range updates {
				body(v, l.at(l.weights, 0, v).Idx(offset, 1), l.at(point, 0, v).Idx(offset, 1))
			}
			l.ADDQ(vec.Imm(l.size), offset)
			l.CMPQ(offset, size)
			l.JNE(loop)
		}
		sums, wrong := make([]vec.Vec, len(updates)), make([]vec.Mask, len(updates))
		for v := range sums {
			sums[v] = f.Mul(nil, l.at(l.weights, 0, v), l.at(point, 0, v))
		}
		eachWeight(1, func(v int, weight, input vec.Mem) { f.Add(sums[v], sums[v], f.Mul(nil, weight, input)) })
		for v := range sums {
			wrong[v] = l.rule.mistakes(sums[v], l.at(point, 0, v))
			addIf(l.I64, l.Writer, wrong[v], updates[v], l.I64.Const(1))
		}
		eachWeight(0, func(v int, weight, input vec.Mem) {
			addIf(f, l.Writer, wrong[v], weight, f.Mul(nil, l.rule.rate, input))
		})
		l.ADDQ(size, point)
	})
}

// epochs passes over the points until a live lane ends, and sets the result.
// The step moves its pointer to the next point.
func (l lanes) epochs(updates []vec.Op, step func(point vec.GP)) {
	q, budget, end := l.I64, l.Arg("epochs"), l.Word(l.field("signed").Offset(8))
	epoch, next, done := l.NewLabel("epoch"), l.NewLabel("point"), l.NewLabel("done")
	l.SHLQ(operand.U8(3), end)
	l.ADDQ(l.field("signed"), end)

	l.Here(epoch)
	for v, count := range updates {
		q.Store(l.count("before", v), q.Reg(count))
	}
	point := l.Word(l.field("signed"))
	l.Here(next)
	step(point)
	l.CMPQ(point, end)
	l.JNE(next)

	var ended vec.GP
	for v, count := range updates {
		left := q.Sub(nil, l.count("left", v), q.Const(1))
		q.Store(l.count("left", v), left)
		bits := q.Bits(nil, q.MaskOr(nil, q.Cmp(nil, count, vec.EQ, l.count("before", v)), q.Cmp(nil, left, vec.EQ, q.Const(0))))
		ended = joinBits(l.Writer, ended, bits, v*q.N())
	}
	l.ANDQ(l.field("live"), ended)
	l.JNE(done)
	l.DECQ(budget)
	l.JNE(epoch)
	l.Here(done)
	l.Store(ended, l.ReturnIndex(0))
}

// joinBits is all | bits<<shift, where all is nil at first.
func joinBits(w *vec.Writer, all, bits vec.GP, shift int) vec.GP {
	if all == nil {
		return bits
	}
	w.SHLQ(operand.U8(shift), bits)
	w.ORQ(bits, all)
	return all
}
