package vec

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const readOnly = attr.RODATA | attr.NOPTR

// Lanes is the operations on one element type. They take the destination
// first, as in dst = a - b, and return it; a nil destination is a new register.
// The last source can be read straight from memory; others are loaded first.
type Lanes struct {
	w *Writer
	// Size is an element's size in bytes.
	Size    int
	float   bool
	mask    Mask
	zeroing bool
}

// N is the number of lanes.
func (l Lanes) N() int { return l.w.Bytes / l.Size }

// If limits an operation to the lanes of the mask. The others keep dst.
func (l Lanes) If(m Mask) Lanes {
	l.mask = m
	return l
}

// IfElseZero limits an operation to the lanes of the mask. The others become zero.
func (l Lanes) IfElseZero(m Mask) Lanes {
	l.mask, l.zeroing = m, true
	return l
}

func (l Lanes) unmasked() Lanes { return Lanes{w: l.w, Size: l.Size, float: l.float} }

// suffix ends an opcode for the element type.
func (l Lanes) suffix() string {
	if l.float {
		return map[int]string{4: "PS", 8: "PD"}[l.Size]
	}
	return l.intSuffix()
}

func (l Lanes) intSuffix() string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[l.Size] }

// Broadcast is one value in memory that stands for all lanes.
type Broadcast struct {
	Mem
	size     int
	repeated bool // the memory holds 32 bytes of it
}

// Broadcast makes a source from the element at an address.
func (l Lanes) Broadcast(at Mem) Op { return Broadcast{Mem: at, size: l.Size} }

// Element is [Lanes.Broadcast] of element i of an array.
func (l Lanes) Element(array Mem, i int) Op { return l.Broadcast(array.Offset(i * l.Size)) }

// Const is a source with the number in every lane.
func (l Lanes) Const(x float64) Op {
	switch {
	case !l.float:
		return l.ConstBits(uint64(int64(x)))
	case l.Size == 4:
		return l.ConstBits(uint64(math.Float32bits(float32(x))))
	}
	return l.ConstBits(math.Float64bits(x))
}

// ConstBits is a source with the bits in every lane.
func (l Lanes) ConstBits(bits uint64) Op {
	word := bits & (math.MaxUint64 >> (64 - 8*l.Size))
	for filled := 8 * l.Size; filled < 64; filled *= 2 {
		word |= word << filled
	}
	at := l.w.Table(fmt.Sprintf("all%016x", word), word, word, word, word)
	return Broadcast{Mem: at, size: max(l.Size, 4), repeated: true}
}

// Splat copies the low element of a general-purpose register to every lane.
func (l Lanes) Splat(dst Vec, from GP) Vec {
	low := l.w.XMM()
	l.w.VMOVQ(from, low)
	return l.Op("VPBROADCAST"+l.intSuffix(), dst, low)
}

// Zero clears a register.
func (l Lanes) Zero(dst Vec) Vec {
	dst = l.orNew(dst)
	l.w.Instruction(&ir.Instruction{Opcode: "VXORPS", Operands: []Op{dst, dst, dst}, Outputs: []Op{dst}})
	return dst
}

// Move loads or copies a source.
func (l Lanes) Move(dst Vec, src Op) Vec {
	b, broadcast := src.(Broadcast)
	switch {
	case l.mask != nil && l.zeroing && !l.w.AVX512():
		return l.unmasked().And(dst, l.mask, src)
	case l.mask != nil && !l.w.AVX512():
		return l.unmasked().Select(dst, l.mask, src, dst)
	case l.mask != nil && broadcast && b.size != l.Size:
		return l.Move(dst, l.Reg(src))
	case broadcast:
		return l.Op("VPBROADCAST"+Lanes{Size: b.size}.intSuffix(), dst, b.Mem)
	case l.mask != nil:
		return l.Op(fmt.Sprintf("VMOVDQU%d", 8*l.Size), dst, src)
	}
	return l.Op("VMOVUPS", dst, src)
}

// Store writes a register to memory. Under a mask, on lanes of 4 or 8 bytes,
// it touches only the chosen lanes.
func (l Lanes) Store(to Mem, src Vec) {
	switch {
	case l.mask == nil:
		l.w.instruction("VMOVUPS", nil, to, false, src)
	case l.w.AVX512():
		l.w.instruction(fmt.Sprintf("VMOVDQU%d", 8*l.Size), nil, to, false, l.mask, src)
	default:
		l.w.instruction("VPMASKMOV"+l.intSuffix(), nil, to, false, l.mask, src)
	}
}

// Reg is the source as a register, loaded if it is not one.
func (l Lanes) Reg(src Op) Vec {
	if v, ok := src.(Vec); ok {
		return v
	}
	return l.unmasked().Move(nil, src)
}

func (l Lanes) orNew(dst Vec) Vec {
	if dst == nil {
		return l.w.Vec()
	}
	return dst
}

// Op writes any instruction that sets dst, with its sources in Intel's order
// and an immediate last. The caller sees to it that the width has the opcode.
func (l Lanes) Op(opcode string, dst Vec, sources ...Op) Vec {
	return l.op(opcode, l.orNew(dst), false, sources)
}

// OpInto is [Lanes.Op] for an instruction that also reads dst.
func (l Lanes) OpInto(opcode string, dst Vec, sources ...Op) Vec {
	return l.op(opcode, dst, true, sources)
}

func (l Lanes) op(opcode string, dst Vec, readsDst bool, sources []Op) Vec {
	if l.mask != nil && !l.w.AVX512() {
		result := l.w.Vec()
		if readsDst {
			l.unmasked().Move(result, dst)
		}
		return l.Move(dst, l.unmasked().op(opcode, result, readsDst, sources))
	}
	sources, suffixes := l.place(sources)
	if l.mask != nil {
		sources = slices.Insert(sources, 0, Op(l.mask))
		if l.zeroing {
			suffixes = append(suffixes, "Z")
		}
	}
	l.w.instruction(opcode, suffixes, dst, readsDst || l.mask != nil && !l.zeroing, sources...)
	return dst
}

// place loads the sources that the instruction cannot read from memory.
func (l Lanes) place(sources []Op) (placed []Op, suffixes []string) {
	placed = slices.Clone(sources)
	last := len(placed) - 1
	if _, immediate := placed[last].(operand.Constant); immediate {
		last--
	}
	for i, src := range placed[:last+1] {
		b, broadcast := src.(Broadcast)
		switch {
		case isRegister(src), i == last && !broadcast:
		case i == last && l.w.AVX512() && b.size == l.Size && l.Size >= 4:
			placed[i], suffixes = b.Mem, []string{"BCST"}
		case i == last && !l.w.AVX512() && b.repeated:
			placed[i] = b.Mem
		default:
			placed[i] = l.Reg(src)
		}
	}
	return placed, suffixes
}

func isRegister(op Op) bool {
	_, ok := op.(reg.Register)
	return ok
}

// instruction takes its operands in Intel's order.
func (w *Writer) instruction(opcode string, suffixes []string, dst Op, readsDst bool, sources ...Op) {
	operands := append([]Op{dst}, sources...)
	inputs := slices.Clone(sources)
	if readsDst {
		inputs = append(inputs, dst)
	}
	slices.Reverse(operands)
	w.Instruction(&ir.Instruction{Opcode: opcode, Suffixes: suffixes, Operands: operands, Inputs: inputs, Outputs: []Op{dst}})
}
