package vec

import (
	"log"

	"github.com/mmcloughlin/avo/operand"
)

func (l Lanes) opcode(float, integer string) string {
	if l.float {
		return "V" + float + l.suffix()
	}
	return "VP" + integer + l.suffix()
}

// Add is a + b.
func (l Lanes) Add(dst Vec, a, b Op) Vec { return l.Op(l.opcode("ADD", "ADD"), dst, a, b) }

// Sub is a - b.
func (l Lanes) Sub(dst Vec, a, b Op) Vec { return l.Op(l.opcode("SUB", "SUB"), dst, a, b) }

// Mul is a · b; for integers, its low half.
func (l Lanes) Mul(dst Vec, a, b Op) Vec {
	if l.float || l.Size < 8 || l.w.AVX512() {
		return l.Op(l.opcode("MUL", "MULL"), dst, a, b)
	}
	u, x := l.unmasked(), l.Reg(a)
	cross := u.Op("VPMULUDQ", nil, u.Shr(nil, b, 32), x)
	u.Add(cross, cross, u.Op("VPMULUDQ", nil, u.Shr(nil, x, 32), b))
	return l.Add(dst, u.Shl(cross, cross, 32), u.Op("VPMULUDQ", nil, x, b))
}

// Div is a / b.
func (l Lanes) Div(dst Vec, a, b Op) Vec { return l.Op("VDIV"+l.suffix(), dst, a, b) }

// Sqrt is √a.
func (l Lanes) Sqrt(dst Vec, a Op) Vec { return l.Op("VSQRT"+l.suffix(), dst, a) }

// Min is a if a < b, else b, also for NaN and zeros. Integers are signed.
func (l Lanes) Min(dst Vec, a, b Op) Vec { return l.extreme("MIN", LT, dst, a, b) }

// Max is a if a > b, else b, also for NaN and zeros. Integers are signed.
func (l Lanes) Max(dst Vec, a, b Op) Vec { return l.extreme("MAX", GT, dst, a, b) }

func (l Lanes) extreme(name string, wins Predicate, dst Vec, a, b Op) Vec {
	if l.float || l.Size < 8 || l.w.AVX512() {
		return l.Op(l.opcode(name, name+"S"), dst, a, b)
	}
	u := l.unmasked()
	return l.Move(dst, u.Select(nil, u.Cmp(nil, a, wins, b), a, b))
}

// MulAdd is a·b + c, rounded once: math.FMA(a, b, c).
func (l Lanes) MulAdd(dst Vec, a, b, c Op) Vec { return l.fused("VFMADD", dst, a, b, c) }

// MulSub is a·b - c, rounded once.
func (l Lanes) MulSub(dst Vec, a, b, c Op) Vec { return l.fused("VFMSUB", dst, a, b, c) }

// NegMulAdd is c - a·b, rounded once.
func (l Lanes) NegMulAdd(dst Vec, a, b, c Op) Vec { return l.fused("VFNMADD", dst, a, b, c) }

func (l Lanes) fused(name string, dst Vec, a, b, c Op) Vec {
	dst = l.orNew(dst)
	is := func(src Op) bool { return isRegister(src) && src.Asm() == dst.Asm() }
	if is(b) || !isRegister(a) {
		a, b = b, a
	}
	switch {
	case is(c):
		return l.OpInto(name+"231"+l.suffix(), dst, a, b)
	case is(a) && isRegister(b):
		return l.OpInto(name+"213"+l.suffix(), dst, b, c)
	case is(a):
		return l.OpInto(name+"132"+l.suffix(), dst, c, b)
	}
	return l.OpInto(name+"231"+l.suffix(), l.Move(dst, c), a, b)
}

// Horner evaluates at x, with fused steps, the polynomial whose n coefficients
// lie at the address, highest power first.
func (l Lanes) Horner(x Vec, coefficients Mem, n int) Vec {
	sum := l.Move(nil, l.Element(coefficients, 0))
	for i := 1; i < n; i++ {
		l.MulAdd(sum, sum, x, l.Element(coefficients, i))
	}
	return sum
}

// SignBit is a source with only each lane's top bit set.
func (l Lanes) SignBit() Op { return l.ConstBits(1 << (8*l.Size - 1)) }

// Abs is |a|, of floats.
func (l Lanes) Abs(dst Vec, a Op) Vec { return l.And(dst, a, l.ConstBits(1<<(8*l.Size-1)-1)) }

// Neg is -a, of floats.
func (l Lanes) Neg(dst Vec, a Op) Vec { return l.Xor(dst, a, l.SignBit()) }

// Floor rounds down.
func (l Lanes) Floor(dst Vec, a Op) Vec {
	return l.Op(l.w.ByWidth("VROUND", "VRNDSCALE")+l.suffix(), dst, a, operand.U8(9))
}

// wide is the suffix of a bitwise opcode, which only AVX-512 has.
func (l Lanes) wide() string { return l.w.ByWidth("", Lanes{Size: max(l.Size, 4)}.intSuffix()) }

// And is a & b.
func (l Lanes) And(dst Vec, a, b Op) Vec { return l.Op("VPAND"+l.wide(), dst, a, b) }

// Or is a | b.
func (l Lanes) Or(dst Vec, a, b Op) Vec { return l.Op("VPOR"+l.wide(), dst, a, b) }

// Xor is a ^ b.
func (l Lanes) Xor(dst Vec, a, b Op) Vec { return l.Op("VPXOR"+l.wide(), dst, a, b) }

// AndNot is a &^ b.
func (l Lanes) AndNot(dst Vec, a, b Op) Vec { return l.Op("VPANDN"+l.wide(), dst, b, a) }

// XorAnd is dst ^= a & b.
func (l Lanes) XorAnd(dst Vec, a, b Op) Vec {
	if l.w.AVX512() {
		return l.OpInto("VPTERNLOG"+l.wide(), dst, a, b, operand.U8(0x78))
	}
	return l.Xor(dst, dst, l.unmasked().And(nil, a, b))
}

// Xor3 is dst ^= a ^ b.
func (l Lanes) Xor3(dst Vec, a, b Op) Vec {
	if l.w.AVX512() {
		return l.OpInto("VPTERNLOG"+l.wide(), dst, a, b, operand.U8(0x96))
	}
	return l.Xor(dst, dst, l.unmasked().Xor(nil, a, b))
}

// Shl is a << n.
func (l Lanes) Shl(dst Vec, a Op, n int) Vec { return l.shift("VPSLL", dst, a, n) }

// Shr is a >> n, unsigned.
func (l Lanes) Shr(dst Vec, a Op, n int) Vec { return l.shift("VPSRL", dst, a, n) }

// Sar is a >> n, signed, on lanes of 2 or 4 bytes.
func (l Lanes) Sar(dst Vec, a Op, n int) Vec {
	if l.Size == 8 {
		log.Panic("AVX2 has no signed shift of 64 bits")
	}
	return l.shift("VPSRA", dst, a, n)
}

func (l Lanes) shift(name string, dst Vec, a Op, n int) Vec {
	return l.Op(name+l.intSuffix(), dst, l.Reg(a), operand.U8(n))
}

// Rotl rotates left by n bits.
func (l Lanes) Rotl(dst Vec, a Op, n int) Vec {
	if l.w.AVX512() {
		return l.shift("VPROL", dst, a, n)
	}
	u, x := l.unmasked(), l.Reg(a)
	return l.Or(dst, u.Shl(nil, x, n), u.Shr(nil, x, 8*l.Size-n))
}
