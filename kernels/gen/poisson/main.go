// Command poisson generates the kernels of kernels/poisson.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const row = emit.BankStride / 4

func main() {
	vec.Generate("poisson", vec.Kernel{
		Name:      "pickRows",
		Signature: "(bank *rng.Bank, columns []int32, first int, dst []int32) (largest int32)",
		Emit:      pickRows,
	})
}

// pickRows looks small tables up by permutation, and others by gathering.
func pickRows(w *vec.Writer) {
	d, columns, size := w.I32, w.SliceBase("columns"), w.SliceLen("columns")
	last := w.Word(size)
	w.DECQ(last)
	low, largest, done := d.Splat(nil, last), d.Zero(nil), w.NewLabel("done")
	for n := 16; n <= 4*d.N(); n *= 2 {
		larger := w.NewLabel("larger")
		w.CMPQ(size, vec.Imm(n))
		w.JNE(larger)
		fill(w, low, largest, func(words vec.Vec) vec.Vec { return permute(w, vec.At(columns, 0), n, words) })
		w.JMP(done)
		w.Here(larger)
	}
	fill(w, low, largest, func(words vec.Vec) vec.Vec { return d.Gather(columns, d.And(nil, words, low)) })
	w.Here(done)
	result := w.GP32()
	w.VMOVD(d.Reduce(largest, d.Max).AsX(), result)
	w.Store(result, w.ReturnIndex(0))
}

// permute is table[index mod n], for a power of two n.
func permute(w *vec.Writer, table vec.Mem, n int, index vec.Vec) vec.Vec {
	d := w.I32
	if n == d.N() {
		return d.Op("VPERMD", nil, index, table)
	}
	lower, upper := permute(w, table, n/2, index), permute(w, table.Offset(2*n), n/2, index)
	return d.Select(lower, d.HasBit(nil, index, d.Const(float64(n/2))), upper, lower)
}

func fill(w *vec.Writer, low, largest vec.Vec, lookUp func(words vec.Vec) vec.Vec) {
	d, bank := w.I32, w.Arg("bank")
	first := d.Splat(nil, w.Arg("first"))
	streams := make([]emit.Stream, 2)
	for offset := 0; offset < emit.BankStride; offset += len(streams) * w.Bytes {
		for i := range streams {
			streams[i] = emit.LoadStream(w, vec.At(bank, offset+i*w.Bytes), emit.BankStride)
		}
		dst := w.SliceBase("dst")
		w.Repeat(w.SliceLen("dst"), row, func() {
			for i, s := range streams {
				words := s.Next()
				entries := lookUp(words)
				counts := d.Select(nil, d.Cmp(nil, entries, vec.GT, d.Or(nil, words, low)), words, entries)
				d.Add(counts, d.And(counts, counts, low), first)
				d.Max(largest, largest, counts)
				d.Store(vec.At(dst, offset+i*w.Bytes), counts)
			}
			w.ADDQ(vec.Imm(emit.BankStride), dst)
		})
		for i, s := range streams {
			s.Store(vec.At(bank, offset+i*w.Bytes), emit.BankStride)
		}
	}
}
