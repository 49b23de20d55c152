// Command planar generates the kernels of kernels/planar.
package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	lanes     = 16
	rowBytes  = 8 * lanes
	signature = "(s *Search, x, y []float64, round, settled int) int"
)

func main() {
	vec.Generate("planar",
		vec.Kernel{Name: "widenAffine", Signature: signature, Emit: func(w *vec.Writer) { widen(w, true) }},
		vec.Kernel{Name: "widenLinear", Signature: signature, Emit: func(w *vec.Writer) { widen(w, false) }},
	)
}

type vector [2]vec.Op

// part writes one round for the lanes of one vector.
type part struct {
	w      *vec.Writer
	f      vec.Lanes
	search vec.GP
	offset int
}

func widen(w *vec.Writer, bias bool) {
	search, proved := w.Arg("s"), w.GP64()
	w.XORQ(proved, proved)
	for offset := 0; offset < rowBytes; offset += w.Bytes {
		p := part{w, w.F64, search, offset}
		report := func(m vec.Mask, shift int) {
			bits := p.f.Bits(nil, m)
			w.SHLQ(operand.U8(shift+offset/8), bits)
			w.ORQ(bits, proved)
		}
		gap, d := p.worstDifference(bias)
		report(p.clears(gap), 0)
		report(p.widenCone(d), lanes)
	}
	// A lane that was settled, or has just been separated, holds no real cone.
	settled, stale := w.Arg("settled"), w.GP64()
	w.MOVQ(proved, stale)
	w.ORQ(settled, stale)
	w.SHLQ(operand.U8(lanes), stale)
	w.ORQ(settled, stale)
	w.ANDNQ(proved, stale, proved)
	w.Store(proved, w.ReturnIndex(0))
}

func (p part) field(name string) vector {
	at := vec.Field(p.search, "Search."+name).Offset(p.offset)
	return vector{at, at.Offset(rowBytes)}
}

func (p part) limit(name string) vec.Op { return p.f.Broadcast(vec.Field(p.search, "Search."+name)) }

func (p part) dot(a, b vector) vec.Vec {
	return p.f.Add(nil, p.f.Mul(nil, a[0], b[0]), p.f.Mul(nil, a[1], b[1]))
}

func (p part) cross(a, b vector) vec.Vec {
	return p.f.Sub(nil, p.f.Mul(nil, a[0], b[1]), p.f.Mul(nil, a[1], b[0]))
}

func (p part) worstDifference(bias bool) (gap vec.Vec, d vector) {
	w, f := p.w, p.f
	x, y, normal := w.SliceBase("x"), w.SliceBase("y"), p.field("normal")
	normal = vector{f.Reg(normal[0]), f.Reg(normal[1])}
	type extreme struct{ h, x, y vec.Vec }
	start := func(h float64) extreme { return extreme{f.Move(nil, f.Const(h)), f.Zero(nil), f.Zero(nil)} }
	low, high := start(math.Inf(1)), start(map[bool]float64{true: math.Inf(-1)}[bias])
	w.Repeat(w.SliceLen("y"), lanes, func() {
		point := vector{f.Reg(vec.At(x, p.offset)), f.Reg(vec.At(x, p.offset+rowBytes))}
		label := f.Reg(vec.At(y, p.offset))
		// The height is folded apart from the comparison, which keeps it off the critical path.
		keep := func(e extreme, h vec.Vec, is vec.Predicate, fold func(dst vec.Vec, a, b vec.Op) vec.Vec) {
			better := f.If(f.Cmp(nil, h, is, e.h))
			fold(e.h, h, e.h)
			better.Move(e.x, point[0])
			better.Move(e.y, point[1])
		}
		if bias {
			h, positive := p.dot(normal, point), f.Cmp(nil, label, vec.GT, f.Const(0))
			keep(low, f.Select(nil, positive, h, f.Const(math.Inf(1))), vec.LT, f.Min)
			keep(high, f.Select(nil, positive, f.Const(math.Inf(-1)), h), vec.GT, f.Max)
		} else {
			point = vector{f.Mul(nil, point[0], label), f.Mul(nil, point[1], label)}
			keep(low, p.dot(normal, point), vec.LT, f.Min)
		}
		w.ADDQ(vec.Imm(2*rowBytes), x)
		w.ADDQ(vec.Imm(rowBytes), y)
	})
	return f.Sub(nil, low.h, high.h), vector{f.Sub(nil, low.x, high.x), f.Sub(nil, low.y, high.y)}
}

func (p part) clears(gap vec.Vec) vec.Mask {
	f, normal := p.f, p.field("normal")
	size := f.Add(nil, f.Abs(nil, normal[0]), f.Abs(nil, normal[1]))
	return f.Cmp(nil, gap, vec.GT, f.Mul(size, f.Add(size, size, f.Const(1)), p.limit("gapError")))
}

// widenCone marks the lanes in which d and the cone surround the origin.
func (p part) widenCone(d vector) vec.Mask {
	w, f := p.w, p.f
	scale := f.Div(nil, f.Const(1), f.Sqrt(nil, p.dot(d, d)))
	unit := vector{f.Mul(nil, d[0], scale), f.Mul(nil, d[1], scale)}
	started, round := w.NewLabel("started"), w.Arg("round")
	w.TESTQ(round, round)
	w.JNZ(started)
	for _, edge := range []string{"left", "right"} {
		p.store(edge, d)
		p.store(edge+"Unit", unit)
	}
	w.Here(started)

	left, right := p.field("left"), p.field("right")
	a, b, c := p.cross(right, left), p.cross(left, d), p.cross(d, right)
	surrounded := f.MaskOr(nil, f.Cmp(nil, f.Add(nil, f.Add(nil, a, b), c), vec.GT, f.Const(0)),
		f.Cmp(nil, p.dot(d, right), vec.LE, f.Const(0)))
	for _, share := range []vec.Vec{a, b, c} {
		surrounded = f.If(surrounded).Cmp(nil, share, vec.GE, p.limit("crossError"))
	}

	replace := func(name string, is vec.Predicate, value vector) vector {
		chosen, old := f.Cmp(nil, c, is, f.Const(0)), p.field(name)
		return p.store(name, vector{f.Select(nil, chosen, value[0], old[0]), f.Select(nil, chosen, value[1], old[1])})
	}
	replace("left", vec.LT, d)
	replace("right", vec.GE, d)
	l, r := replace("leftUnit", vec.LT, unit), replace("rightUnit", vec.GE, unit)
	p.store("normal", vector{
		f.Add(nil, f.Add(nil, l[0], r[0]), f.Sub(nil, l[1], r[1])),
		f.Add(nil, f.Add(nil, l[1], r[1]), f.Sub(nil, r[0], l[0])),
	})
	return surrounded
}

func (p part) store(name string, value vector) vector {
	for k, at := range p.field(name) {
		p.f.Store(at.(vec.Mem), value[k].(vec.Vec))
	}
	return value
}
