package vec

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Mask chooses lanes: a mask register on AVX-512, and on AVX2 a vector whose
// lanes are all ones or all zeros. A nil destination is a new one.
type Mask = reg.Register

// Predicate is a comparison. With NaN only NE holds. Integers are signed.
type Predicate struct {
	float, integer uint8
}

// The comparisons, with their codes for VCMP and VPCMP.
var (
	EQ = Predicate{0x00, 0}
	LT = Predicate{0x11, 1}
	LE = Predicate{0x12, 2}
	NE = Predicate{0x04, 4}
	GE = Predicate{0x1d, 5}
	GT = Predicate{0x1e, 6}
)

func (l Lanes) orNewMask(dst Mask) Mask {
	switch {
	case dst != nil:
		return dst
	case l.w.AVX512():
		return l.w.K()
	}
	return l.w.Vec()
}

// Cmp marks the lanes in which `a is b`. Under [Lanes.If], only among those lanes.
func (l Lanes) Cmp(dst Mask, a Op, is Predicate, b Op) Mask {
	dst = l.orNewMask(dst)
	code := operand.U8(map[bool]uint8{true: is.float, false: is.integer}[l.float])
	if l.w.AVX512() {
		sources, suffixes := l.place([]Op{a, b, code})
		if l.mask != nil {
			sources = append([]Op{l.mask}, sources...)
		}
		l.w.instruction(l.opcode("CMP", "CMP"), suffixes, dst, false, sources...)
		return dst
	}
	if l.mask != nil {
		return l.MaskAnd(dst, l.unmasked().Cmp(nil, a, is, b), l.mask)
	}
	switch {
	case l.float:
		return l.Op("VCMP"+l.suffix(), dst.(Vec), a, b, code)
	case is == EQ:
		return l.Op("VPCMPEQ"+l.suffix(), dst.(Vec), a, b)
	case is == GT:
		return l.Op("VPCMPGT"+l.suffix(), dst.(Vec), a, b)
	case is == LT:
		return l.Cmp(dst, b, GT, a)
	}
	return l.MaskNot(dst, l.Cmp(dst, a, map[Predicate]Predicate{NE: EQ, LE: GT, GE: LT}[is], b))
}

// Select is a in the lanes of the mask, and b in the others.
func (l Lanes) Select(dst Vec, m Mask, a, b Op) Vec {
	dst = l.orNew(dst)
	sources, suffixes := l.place([]Op{b, a})
	if l.w.AVX512() {
		l.w.instruction("VPBLENDM"+l.intSuffix(), suffixes, dst, false, m, sources[0], sources[1])
		return dst
	}
	opcode := map[int]string{1: "VPBLENDVB", 2: "VPBLENDVB", 4: "VBLENDVPS", 8: "VBLENDVPD"}[l.Size]
	l.w.instruction(opcode, nil, dst, false, sources[0], sources[1], m)
	return dst
}

// maskSuffix ends a mask opcode that covers exactly the lanes.
func (l Lanes) maskSuffix() string { return Lanes{Size: l.N() / 8}.intSuffix() }

func (l Lanes) maskOp(name string, dst, a, b Mask) Mask {
	dst = l.orNewMask(dst)
	l.w.instruction(l.w.ByWidth("VP"+name, "K"+name+l.maskSuffix()), nil, dst, false, a, b)
	return dst
}

// MaskAnd is a & b.
func (l Lanes) MaskAnd(dst, a, b Mask) Mask { return l.maskOp("AND", dst, a, b) }

// MaskOr is a | b.
func (l Lanes) MaskOr(dst, a, b Mask) Mask { return l.maskOp("OR", dst, a, b) }

// MaskXor is a ^ b.
func (l Lanes) MaskXor(dst, a, b Mask) Mask { return l.maskOp("XOR", dst, a, b) }

// MaskAndNot is a &^ b.
func (l Lanes) MaskAndNot(dst, a, b Mask) Mask { return l.maskOp("ANDN", dst, b, a) }

// MaskNot is ^a.
func (l Lanes) MaskNot(dst, a Mask) Mask {
	dst = l.orNewMask(dst)
	if !l.w.AVX512() {
		return l.unmasked().Xor(dst.(Vec), a, l.ConstBits(1<<64-1))
	}
	l.w.instruction("KNOT"+l.maskSuffix(), nil, dst, false, a)
	return dst
}

// Bits sets bit i of a register for each chosen lane i, and clears the rest.
// On AVX2, a lane of 2 bytes gives two bits.
func (l Lanes) Bits(dst GP, m Mask) GP {
	if dst == nil {
		dst = l.w.GP64()
	}
	opcode := map[int]string{1: "VPMOVMSKB", 2: "VPMOVMSKB", 4: "VMOVMSKPS", 8: "VMOVMSKPD"}[l.Size]
	l.w.instruction(l.w.ByWidth(opcode, "KMOV"+l.maskSuffix()), nil, dst, false, m)
	return dst
}

// FromBits is the inverse of [Lanes.Bits], on lanes of 4 or 8 bytes.
func (l Lanes) FromBits(dst Mask, bits GP) Mask {
	dst = l.orNewMask(dst)
	if l.w.AVX512() {
		l.w.instruction("KMOV"+l.maskSuffix(), nil, dst, false, bits)
		return dst
	}
	words := map[int][]uint64{8: {1, 2, 4, 8}, 4: {1 | 2<<32, 4 | 8<<32, 16 | 32<<32, 64 | 128<<32}}[l.Size]
	powers := l.w.Table(fmt.Sprintf("laneBits%d", l.Size), words...)
	ints := Lanes{w: l.w, Size: l.Size}
	return ints.Cmp(dst, ints.And(nil, ints.Splat(nil, bits), powers), EQ, powers)
}

// TestMask sets the zero flag if no lane is chosen.
func (l Lanes) TestMask(m Mask) {
	opcode := l.w.ByWidth("VPTEST", "KORTEST"+l.maskSuffix())
	l.w.Instruction(flagsOnly(opcode, m, m))
}

// HasBit marks the lanes of a in which the one bit of that lane of b is set.
func (l Lanes) HasBit(dst Mask, a Vec, b Op) Mask {
	if !l.w.AVX512() {
		return l.Cmp(dst, l.And(nil, a, b), EQ, b)
	}
	dst = l.orNewMask(dst)
	sources, suffixes := l.place([]Op{a, b})
	l.w.instruction("VPTESTM"+l.intSuffix(), suffixes, dst, false, sources...)
	return dst
}
