package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// tally takes each lane's earliest spike off its busy bits, in passes over a
// group, until none is left. Large groups make the loop's exit predictable.
func tally(w *vec.Writer) {
	q, vectors := w.I64, 4
	now := q.Reg(q.Broadcast(vec.Field(w.Arg("b"), "Block.now")))
	end, zero := q.Add(nil, now, q.Broadcast(w.ArgAt("n"))), q.Zero(nil)
	eachGroup(w, vectors, func(g group) {
		left := make([]vec.Vec, vectors)
		for i := range left {
			left[i] = q.AndNot(nil, g.at("busy", i), g.at("carried", i))
			q.Store(g.at("spikes", i), zero)
		}
		pass := w.NewLabel("pass")
		w.Here(pass)
		for i := range left {
			takeSpike(g, i, left[i], now, zero)
		}
		anyLeft := left[0]
		for _, bits := range left[1:] {
			anyLeft = q.Or(nil, anyLeft, bits)
		}
		q.TestMask(q.Cmp(nil, anyLeft, vec.NE, zero))
		w.JNZ(pass)
		for i := range left {
			held := q.Add(nil, g.at("last", i), g.at("hold", i))
			q.Max(held, q.Sub(held, held, end), zero)
			beyond := q.Op("VPSLLVQ", nil, q.Const(1), held)
			q.Store(g.at("carried", i), q.Sub(beyond, beyond, q.Const(1)))
		}
	})
}

func takeSpike(g group, i int, left, now, zero vec.Vec) {
	w, f, q := g.w, g.w.F64, g.w.I64
	lowest := q.Sub(nil, zero, left)
	q.And(lowest, lowest, left)
	q.Store(g.at("spikes", i), q.Or(nil, lowest, g.at("spikes", i)))
	spiked := q.Cmp(nil, lowest, vec.NE, zero)
	k := bitIndex(w, lowest)
	q.AndNot(left, left, q.Op("VPSLLVQ", nil, g.at("pause", i), k))
	time := q.Add(k, k, q.Add(nil, now, q.Const(1)))

	count, last := q.Reg(g.at("count", i)), q.Reg(g.at("last", i))
	later := q.Cmp(nil, count, vec.GT, zero)
	q.Store(g.at("first", i), q.Select(nil, later, g.at("first", i), time))
	q.Store(g.at("count", i), q.If(spiked).Add(count, count, q.Const(1)))
	q.Select(time, spiked, time, last)
	q.Store(g.at("last", i), time)
	interval := toFloat(w, q.IfElseZero(later).Sub(nil, time, last))
	f.Store(g.at("squares", i), f.MulAdd(nil, interval, interval, g.at("squares", i)))
}

// toFloat converts integers from 0 to 2^52.
func toFloat(w *vec.Writer, n vec.Vec) vec.Vec {
	f := w.F64
	if w.AVX512() {
		return f.Op("VCVTQQ2PD", n, n)
	}
	return f.Sub(n, f.Or(n, n, f.Const(0x1p52)), f.Const(0x1p52))
}

// bitIndex is the position of each lane's one bit, and anything where it has none.
func bitIndex(w *vec.Writer, bit vec.Vec) vec.Vec {
	f, q := w.F32, w.I64
	if w.AVX512() {
		zeros := q.Op("VPLZCNTQ", nil, bit)
		return q.Xor(zeros, zeros, q.Const(63))
	}
	// Each half becomes a float32, the upper one times 2^32, and their sum's exponent tells.
	const oneAndTwoTo32 = 0x4f800000_3f800000
	value := f.Op("VCVTDQ2PS", nil, bit)
	f.Mul(value, value, q.Reg(q.ConstBits(oneAndTwoTo32)))
	q.Or(value, value, q.Shr(nil, value, 32))
	q.And(value, q.Shr(value, value, 23), q.Const(0xff))
	return q.Sub(value, value, q.Const(127))
}
