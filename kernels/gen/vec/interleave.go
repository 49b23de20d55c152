package vec

import (
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// Interleave writes n bodies that do not depend on each other, and takes one
// instruction from each in turn. A CPU overlaps long chains of dependent
// instructions only if they lie close together. The bodies must not branch.
//
// A constant that all bodies read at the same point is loaded once for them,
// as there are two loads a cycle for four operations.
func (w *Writer) Interleave(n int, body func(i int)) {
	file, err := w.Result()
	check(err)
	functions := file.Functions()
	fn := functions[len(functions)-1]
	before, bodies, longest := fn.Nodes, make([][]ir.Node, n), 0
	for i := range bodies {
		fn.Nodes = nil
		body(i)
		bodies[i], longest = fn.Nodes, max(longest, len(fn.Nodes))
	}
	fn.Nodes = before
	for at := range longest {
		var turn []ir.Node
		for _, nodes := range bodies {
			if at < len(nodes) {
				turn = append(turn, nodes[at])
			}
		}
		w.shareConstant(turn)
		if at+1 < longest && shareLoad(bodies, at) {
			turn = turn[:1]
		}
		fn.Nodes = append(fn.Nodes, turn...)
	}
}

// shareLoad has all bodies use the first one's register, if each loads the same
// constant at this point for its next instruction alone to read. It reports whether they do.
func shareLoad(bodies [][]ir.Node, at int) bool {
	instruction := func(body, at int) *ir.Instruction { return bodies[body][at].(*ir.Instruction) }
	for body, nodes := range bodies {
		if at+1 >= len(nodes) {
			return false
		}
		load := instruction(body, at)
		from, static := load.Operands[0].(Mem)
		if !strings.HasPrefix(load.Opcode, "VPBROADCAST") || !static || from.Base != reg.StaticBase || from != instruction(0, at).Operands[0] {
			return false
		}
		loaded := load.Operands[1]
		usesIt := func(n ir.Node) bool { return slices.Contains(n.(*ir.Instruction).Operands, loaded) }
		if !usesIt(nodes[at+1]) || slices.Contains(instruction(body, at+1).Outputs, loaded) || slices.ContainsFunc(nodes[at+2:], usesIt) {
			return false
		}
	}
	for body := range bodies {
		replace(instruction(body, at+1), instruction(body, at).Operands[1], instruction(0, at).Operands[1])
	}
	return true
}

func replace(i *ir.Instruction, source, with Op) {
	i.Operands[slices.Index(i.Operands, source)], i.Inputs[slices.Index(i.Inputs, source)] = with, with
}

// shareConstant loads a constant that all the instructions broadcast, and has them use the register.
func (w *Writer) shareConstant(nodes []ir.Node) {
	constant := broadcastConstant(nodes[0])
	if len(nodes) < 2 || constant == nil || slices.ContainsFunc(nodes, func(n ir.Node) bool { return broadcastConstant(n) != constant }) {
		return
	}
	lanes, opcode := w.I32, nodes[0].(*ir.Instruction).Opcode
	if strings.HasSuffix(opcode, "PD") || strings.HasSuffix(opcode, "Q") {
		lanes = w.I64
	}
	loaded := lanes.Reg(lanes.Broadcast(constant.(Mem)))
	for _, node := range nodes {
		i := node.(*ir.Instruction)
		i.Suffixes = nil
		replace(i, constant, loaded)
	}
}

// broadcastConstant is the static address that an instruction broadcasts, or nil.
func broadcastConstant(node ir.Node) Op {
	if i, ok := node.(*ir.Instruction); ok && slices.Equal(i.Suffixes, []string{"BCST"}) && !strings.HasPrefix(i.Opcode, "VCVT") {
		for _, op := range i.Inputs {
			if at, ok := op.(Mem); ok && at.Base == reg.StaticBase {
				return at
			}
		}
	}
	return nil
}
