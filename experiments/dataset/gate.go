package dataset

import (
	"math/bits"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
)

const maxArity = 20

// GateParam declares `gate`, given what the kind does with it.
func GateParam(use string) experiments.Param {
	return experiments.Param{
		Name: "gate", Type: experiments.Text, OrNumber: true, DefaultDoc: "none",
		Choices: []string{"and", "or", "nand", "nor", "xor", "xnor", "not", "identity"},
		Doc: use + ". xor is parity; not and identity look at the first input. Bit i of a table's number is the output " +
			"for input pattern i, and bit k of i is input k + 1.",
	}
}

// ResolveArity fills in the arity and checks that it fits the gate, if there is one.
func ResolveArity(d *experiments.Draft) error {
	gate := d.Text("gate")
	if gate == "not" || gate == "identity" {
		d.Fill("arity", 1)
	}
	d.Fill("arity", 2)
	arity := d.Int("arity")
	if number, err := strconv.ParseUint(gate, 10, 64); err == nil && bits.Len64(number) > 1<<arity {
		return experiments.ParamErrorf("gate", "the tables of arity %d are numbered 0 to %d, not %d; raise arity",
			arity, uint64(1)<<(1<<arity)-1, number)
	}
	return nil
}

// Truth gives the gate's output for each input pattern.
func Truth(gate string, arity int) func(pattern int) bool {
	all := 1<<arity - 1
	switch gate {
	case "and", "nand":
		return func(pattern int) bool { return (pattern == all) == (gate == "and") }
	case "or", "nor":
		return func(pattern int) bool { return (pattern != 0) == (gate == "or") }
	case "xor", "xnor":
		return func(pattern int) bool { return (bits.OnesCount(uint(pattern))&1 == 1) == (gate == "xor") }
	case "identity", "not":
		return func(pattern int) bool { return (pattern&1 == 1) == (gate == "identity") }
	}
	number, _ := strconv.ParseUint(gate, 10, 64)
	return func(pattern int) bool { return number>>pattern&1 == 1 }
}

func resolveGate(d *experiments.Draft) error {
	if err := ResolveArity(d); err != nil {
		return err
	}
	return resolveTable(d, "the gate", 1<<d.Int("arity"), d.Int("arity"))
}

// TruthTable lists every input pattern with its output as the label.
func TruthTable(arity int, output func(pattern int) bool) *Set {
	rows := 1 << arity
	table := &Set{Shape: Shape{rows, arity, true}, Reach: 1, Whole: true,
		X: make([]float64, 0, rows*arity), Y: make([]float64, rows)}
	for pattern := range rows {
		for k := range arity {
			table.X = append(table.X, float64(pattern>>k&1))
		}
		table.Y[pattern] = sign(output(pattern))
	}
	return table
}

func sign(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}
