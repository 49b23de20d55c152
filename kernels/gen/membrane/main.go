// Command membrane generates the kernels of kernels/membrane.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

// As in kernels/membrane.
const (
	lanes = 96
	word  = 64

	noisy, wavy, mixed, holding = 1, 2, 4, 8
)

func main() {
	vec.Generate("membrane",
		vec.Kernel{Name: "drawNormals", Signature: "(b *Block)", Emit: drawNormals},
		vec.Kernel{Name: "step", Signature: "(b *Block, row, n int64)", Emit: step},
		vec.Kernel{Name: "tally", Signature: "(b *Block, n int64)", Emit: tally},
	)
}

// group is some consecutive vectors of a block's lanes.
type group struct {
	w *vec.Writer
	// words points at the group's lane of 8-byte fields, and floats of 4-byte ones.
	words, floats vec.GP
}

func (g group) at(field string, vector int) vec.Mem {
	return vec.Field(g.words, "Block."+field).Offset(vector * g.w.Bytes)
}

// eachGroup runs the body over the used lanes, so many vectors at a time.
func eachGroup(w *vec.Writer, vectors int, body func(group)) {
	g := group{w, w.Arg("b"), w.Arg("b")}
	size := vectors * w.F64.N()
	left := w.Word(g.at("used", 0))
	w.ADDQ(vec.Imm(size-1), left)
	w.Repeat(left, size, func() {
		body(g)
		w.ADDQ(vec.Imm(8*size), g.words)
		w.ADDQ(vec.Imm(4*size), g.floats)
	})
}
