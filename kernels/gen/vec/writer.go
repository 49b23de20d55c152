package vec

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	// Vec is a vector register of the width being written.
	Vec = reg.VecVirtual
	// GP is a general-purpose register.
	GP = reg.GPVirtual
	// Op is a source: a [Vec], a vector in memory, or a [Broadcast].
	Op = operand.Op
	// Mem is an address.
	Mem = operand.Mem
)

// Writer writes one kernel at one width. It has all of avo's instructions, in
// Go's operand order, and lane-wise operations that suit both widths.
type Writer struct {
	*build.Context
	// Bytes is the vector's width: 32 or 64.
	Bytes                       int
	F64, F32, I64, I32, I16, I8 Lanes

	constants map[string]Mem
	labels    int
}

func newWriter(ctx *build.Context, width int, constants map[string]Mem) *Writer {
	w := &Writer{Context: ctx, Bytes: width, constants: constants}
	w.F64, w.F32 = Lanes{w: w, Size: 8, float: true}, Lanes{w: w, Size: 4, float: true}
	w.I64, w.I32, w.I16, w.I8 = Lanes{w: w, Size: 8}, Lanes{w: w, Size: 4}, Lanes{w: w, Size: 2}, Lanes{w: w, Size: 1}
	return w
}

// AVX512 reports whether there are 32 registers of 64 bytes, and mask
// registers. AVX2 has 16 of 32 bytes, and keeps masks in those.
func (w *Writer) AVX512() bool { return w.Bytes == 64 }

// ByWidth picks what suits the width being written, such as a count of vectors in flight.
func (w *Writer) ByWidth[T any](avx2, avx512 T) T {
	if w.AVX512() {
		return avx512
	}
	return avx2
}

// Vec is a new vector register.
func (w *Writer) Vec() Vec {
	if w.AVX512() {
		return w.ZMM()
	}
	return w.YMM()
}

// Return leaves the kernel.
func (w *Writer) Return() {
	w.VZEROUPPER()
	w.RET()
}

// Arg loads a pointer or a 64-bit integer parameter.
func (w *Writer) Arg(name string) GP {
	r := w.GP64()
	w.Load(w.Param(name), r)
	return r
}

// ArgAt is the address of a scalar parameter, for [Lanes.Broadcast]. Make the
// parameter 8 bytes wide: go vet reads an opcode's final D as that size.
func (w *Writer) ArgAt(name string) Mem {
	basic, err := w.Param(name).Resolve()
	check(err)
	return basic.Addr
}

// SliceBase loads the address of a slice parameter's elements.
func (w *Writer) SliceBase(name string) GP {
	r := w.GP64()
	w.Load(w.Param(name).Base(), r)
	return r
}

// SliceLen loads the length of a slice parameter.
func (w *Writer) SliceLen(name string) GP {
	r := w.GP64()
	w.Load(w.Param(name).Len(), r)
	return r
}

// Word loads 64 bits from memory, or copies a register.
func (w *Writer) Word(from Op) GP {
	r := w.GP64()
	w.MOVQ(from, r)
	return r
}

// At is the address base + offset.
func At(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// Field is the address of a field, "stepArgs.decay", of the struct at base.
// The struct is declared in the kernel's package, and the compiler supplies
// the offset. A slice's address is at the field, and its length 8 bytes on.
func Field(base reg.Register, name string) Mem {
	return Mem{Symbol: operand.Symbol{Name: strings.Replace(name, ".", "_", 1)}, Base: base}
}

// Var is the address of a variable, "rng.sinePoly", of a package in kernels/.
// A twin and its assembly share their tables this way.
func Var(name string) Mem {
	symbol := strings.NewReplacer(".", "·", "/", "∕").Replace(kernelsPath + name)
	return Mem{Symbol: operand.Symbol{Name: symbol}, Base: reg.StaticBase}
}

// Imm is an immediate for scalar arithmetic and comparisons.
func Imm(n int) Op {
	if n >= -128 && n < 128 {
		return operand.I8(n)
	}
	return operand.I32(n)
}

// NewLabel makes a label that is unique in the kernel. [Writer.Here] places it.
func (w *Writer) NewLabel(hint string) operand.LabelRef {
	w.labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", hint, w.labels))
}

// Here places a label.
func (w *Writer) Here(label operand.LabelRef) { w.Label(string(label)) }

// Repeat runs the body for each whole step in count, and leaves the remainder in count.
func (w *Writer) Repeat(count GP, step int, body func()) {
	loop, done := w.NewLabel("loop"), w.NewLabel("done")
	w.SUBQ(Imm(step), count)
	w.JL(done)
	w.Here(loop)
	body()
	w.SUBQ(Imm(step), count)
	w.JGE(loop)
	w.Here(done)
	w.ADDQ(Imm(step), count)
}

// Table is the address of read-only words, stored once under their name.
func (w *Writer) Table(name string, words ...uint64) Mem {
	if _, stored := w.constants[name]; !stored {
		w.constants[name] = w.StaticGlobal(name)
		w.DataAttributes(readOnly)
		for _, word := range words {
			w.AppendDatum(operand.U64(word))
		}
	}
	return w.constants[name]
}
