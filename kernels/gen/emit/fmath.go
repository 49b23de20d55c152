package emit

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func ln2(w *vec.Writer, part int) vec.Op { return w.F64.Element(vec.Var("fmath.ln2"), part) }

// reduceExp is its namesake in fmath: e^x = scale·(1 + q).
func reduceExp(w *vec.Writer, x vec.Op, limit float64) (scale, q vec.Vec) {
	f := w.F64
	rounder := f.Const(0x1.8p52 + 1023)
	r := f.Min(nil, f.Const(limit), f.Max(nil, f.Const(-709), x))
	scale = f.MulAdd(nil, r, f.Const(math.Log2E), rounder)
	k := f.Sub(nil, scale, rounder)
	f.NegMulAdd(r, k, ln2(w, 0), r)
	f.NegMulAdd(r, k, ln2(w, 1), r)
	q = f.Horner(r, vec.Var("fmath.expPoly"), 12)
	return f.Shl(scale, scale, 52), f.MulAdd(q, q, f.Mul(nil, r, r), r)
}

// Exp is fmath.Exp.
func Exp(w *vec.Writer, x vec.Op) vec.Vec {
	f := w.F64
	scale, q := reduceExp(w, x, 710)
	return f.Mul(q, f.Add(q, q, f.Const(1)), scale)
}

// Expm1 is fmath.Expm1.
func Expm1(w *vec.Writer, x vec.Op) vec.Vec {
	f := w.F64
	scale, q := reduceExp(w, x, 709)
	return f.MulAdd(q, q, scale, f.Sub(nil, scale, f.Const(1)))
}

// Log is fmath.Log, for finite x of at least 2^-1022.
func Log(w *vec.Writer, x vec.Op) vec.Vec {
	f, q := w.F64, w.I64
	const rootHalf = 0x3fe6a09e667f3bcd
	shifted := q.Add(nil, x, q.ConstBits(0x3ff<<52-rootHalf))
	k := q.Or(nil, q.Shr(nil, shifted, 52), f.Const(0x1p52))
	f.Sub(k, k, f.Const(0x1p52+1023))
	m := q.Add(nil, q.And(nil, shifted, q.ConstBits(1<<52-1)), q.ConstBits(rootHalf))
	s := f.Div(nil, f.Sub(nil, m, f.Const(1)), f.Add(nil, m, f.Const(1)))
	sum := f.Mul(nil, f.Horner(f.Mul(nil, s, s), vec.Var("fmath.logPoly"), 11), s)
	f.MulAdd(sum, k, ln2(w, 1), sum)
	return f.MulAdd(sum, k, ln2(w, 0), sum)
}
