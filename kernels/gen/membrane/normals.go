package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const normalsRow = 4 * lanes

// drawNormals works on two vectors of streams, which fill one of float32. A
// pair's angle and radius wait in the two rows that its normals will take.
func drawNormals(w *vec.Writer) {
	f := w.F32
	eachGroup(w, 2, func(g group) {
		rows := w.GP64()
		angle := func(pair int) vec.Mem { return vec.Field(rows, "Block.normals").Offset(2 * pair * normalsRow) }
		radius := func(pair int) vec.Mem { return angle(pair).Offset(normalsRow) }
		pass := func(pairs int, body func()) {
			w.MOVQ(g.floats, rows)
			w.Repeat(w.Word(operand.U32(word)), 2*pairs, func() {
				body()
				w.ADDQ(vec.Imm(2*pairs*normalsRow), rows)
			})
		}
		low, high := emit.LoadStream(w, g.at("streams", 0), 8*lanes), emit.LoadStream(w, g.at("streams", 1), 8*lanes)
		lattice := w.I32.Reg(w.I32.Broadcast(vec.Var("membrane.lattice")))
		pass(2, func() {
			for i, bits := range halves(w, low.Next(), high.Next()) {
				f.Store(angle(i), w.I32.Mul(nil, bits, lattice))
				f.Store(radius(i), bits)
			}
		})
		low.Store(g.at("streams", 0), 8*lanes)
		high.Store(g.at("streams", 1), 8*lanes)
		pass(emit.RadiiInFlight, func() {
			w.Interleave(emit.RadiiInFlight, func(i int) { f.Store(radius(i), emit.SquaredRadius(w, radius(i))) })
		})
		pass(emit.TurnsInFlight, func() {
			w.Interleave(emit.TurnsInFlight, func(i int) {
				a, b := emit.Turn(w, radius(i), f.Reg(angle(i)))
				f.Store(angle(i), a)
				f.Store(radius(i), b)
			})
		})
	})
}

// halves gathers the low 32 bits of two vectors' words, and their high 32 bits.
func halves(w *vec.Writer, a, b vec.Vec) []vec.Vec {
	gathered := make([]vec.Vec, 2)
	for half := range gathered {
		if !w.AVX512() {
			paired := w.F32.Op("VSHUFPS", nil, a, b, operand.U8([]int{0x88, 0xdd}[half]))
			gathered[half] = w.F64.Op("VPERMPD", paired, paired, operand.U8(0xd8))
			continue
		}
		order := make([]uint64, 8)
		for i := range 16 {
			order[i/2] |= uint64(2*i+half) << (i % 2 * 32)
		}
		indices := w.I32.Move(nil, w.Table([]string{"lowHalves", "highHalves"}[half], order...))
		gathered[half] = w.I32.OpInto("VPERMI2D", indices, a, b)
	}
	return gathered
}
