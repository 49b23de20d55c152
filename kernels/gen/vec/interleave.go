package vec

import "github.com/mmcloughlin/avo/ir"

// Interleave writes n bodies that do not depend on each other, and takes one
// instruction from each in turn. A CPU overlaps long chains of dependent
// instructions only if they lie close together. The bodies must not branch.
func (w *Writer) Interleave(n int, body func(i int)) {
	file, err := w.Result()
	check(err)
	functions := file.Functions()
	fn := functions[len(functions)-1]
	merged, bodies, longest := fn.Nodes, make([][]ir.Node, n), 0
	for i := range bodies {
		fn.Nodes = nil
		body(i)
		bodies[i], longest = fn.Nodes, max(longest, len(fn.Nodes))
	}
	for at := range longest {
		for _, nodes := range bodies {
			if at < len(nodes) {
				merged = append(merged, nodes[at])
			}
		}
	}
	fn.Nodes = merged
}
