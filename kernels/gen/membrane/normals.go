package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const normalsRow = 4 * lanes

// drawNormals works on two vectors of streams, which fill one of float32.
func drawNormals(w *vec.Writer) {
	draws := vec.ByWidth(w, 1, 2)
	eachGroup(w, 2, func(g group) {
		rows := w.Word(g.floats)
		w.Repeat(w.Word(operand.U32(word)), 4*draws, func() {
			low, high := emit.LoadStream(w, g.at("streams", 0), 8*lanes), emit.LoadStream(w, g.at("streams", 1), 8*lanes)
			var bits []vec.Vec
			for range draws {
				bits = append(bits, halves(w, low.Next(), high.Next())...)
			}
			low.Store(g.at("streams", 0), 8*lanes)
			high.Store(g.at("streams", 1), 8*lanes)
			w.Interleave(len(bits), func(i int) {
				angle := w.I32.Mul(nil, bits[i], w.I32.Broadcast(vec.Var("membrane.lattice")))
				a, b := emit.NormalPair(w, bits[i], angle)
				row := vec.Field(rows, "Block.normals").Offset(2 * i * normalsRow)
				w.F32.Store(row, a)
				w.F32.Store(row.Offset(normalsRow), b)
			})
			w.ADDQ(vec.Imm(4*draws*normalsRow), rows)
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
