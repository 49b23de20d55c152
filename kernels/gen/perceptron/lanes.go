package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// As in kernels/perceptron.
const (
	mostLanes = 48
	fewLanes  = 16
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
	width, scaled, usual := w.Word(l.field("width")), w.NewLabel("scaled"), w.NewLabel("usual")

	special, lanes := l, w.ByWidth(fewLanes, mostLanes)
	special.size = 8 * lanes
	w.CMPQ(l.field("count"), vec.Imm(lanes))
	w.JNE(usual)
	special.unrolled(3, true)
	w.Return()
	w.Here(usual)

	one := w.GP64()
	w.MOVQ(operand.U64(0x3ff<<52), one)
	w.CMPQ(l.field("rule"), one)
	w.JNE(scaled)
	specialise(w, width, 4, func(n int) { l.unrolled(n, true) })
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
	at, stored := to.(vec.Mem)
	if stored && !w.AVX512() {
		ops.Add(sum, sum, ops.And(nil, m, step))
	} else {
		ops.If(m).Add(sum, sum, step) // AVX2 blends, which is slower but waits less for the mask
	}
	if stored {
		ops.Store(at, sum)
	}
}

// countIf adds one in the chosen lanes. On AVX2 their mask is -1.
func (l lanes) countIf(m vec.Mask, count, one vec.Op) {
	if l.AVX512() {
		addIf(l.I64, l.Writer, m, count, one)
		return
	}
	l.I64.Store(count.(vec.Mem), l.I64.Sub(nil, count, m))
}

// hold keeps vectors of memory in registers during the body.
func (l lanes) hold(body func(), state ...[]vec.Op) {
	var homes []vec.Mem
	for _, values := range state {
		for i, home := range values {
			homes, values[i] = append(homes, home.(vec.Mem)), l.F64.Reg(home)
		}
	}
	body()
	for i, register := range slices.Concat(state...) {
		l.F64.Store(homes[i], register.(vec.Vec))
	}
}

// spill moves a register to the stack.
func (l lanes) spill(register vec.Op) vec.Op {
	at := l.AllocLocal(l.Bytes)
	l.F64.Store(at, register.(vec.Vec))
	return at
}

// unrolled is the kernel for n weights.
func (l lanes) unrolled(n int, unitRate bool) {
	f, tight := l.F64, !l.AVX512() && l.size == 8*fewLanes // the weights take 12 of 16 registers
	weights, updates := make([][]vec.Op, l.vectors()), make([]vec.Op, l.vectors())
	for v := range weights {
		updates[v] = l.count("updates", v)
		for k := range n {
			weights[v] = append(weights[v], l.at(l.weights, k, v))
		}
	}
	if tight {
		l.rule.negative = l.spill(l.rule.negative)
	}
	one := l.I64.Const(1)
	if l.AVX512() {
		one = l.I64.Reg(one)
	}
	visit := func(point vec.GP, v int) {
		var inputs []vec.Op
		for k := range n {
			if inputs = append(inputs, l.at(point, k, v)); k == 0 || !tight {
				inputs[k] = f.Reg(inputs[k])
			}
		}
		wrong := l.rule.mistakes(margin(l.Writer, weights[v], inputs), inputs[0])
		for k, step := range inputs {
			if !unitRate {
				step = f.Mul(nil, l.rule.rate, step)
			}
			addIf(f, l.Writer, wrong, weights[v][k], step)
		}
		l.countIf(wrong, updates[v], one)
	}
	train := func() {
		l.epochs(updates, vec.Imm(n*l.size), func(point vec.GP) {
			for v := range weights {
				visit(point, v)
			}
		})
	}
	switch {
	case tight:
		l.hold(train, weights...)
	case l.AVX512() && n <= 4:
		l.hold(train, append(weights, updates)...)
	default:
		train()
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
	l.epochs(updates, size, func(point vec.GP) {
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
			l.countIf(wrong[v], updates[v], l.I64.Const(1))
		}
		eachWeight(0, func(v int, weight, input vec.Mem) {
			addIf(f, l.Writer, wrong[v], weight, f.Mul(nil, l.rule.rate, input))
		})
	})
}

// epochs visits the points, which lie size bytes apart, until a live lane ends. It sets the result.
func (l lanes) epochs(updates []vec.Op, size vec.Op, visit func(point vec.GP)) {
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
	visit(point)
	l.ADDQ(size, point)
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
