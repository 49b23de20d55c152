// Command channel generates the kernels of kernels/channel.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

func main() {
	vec.Generate("channel", vec.Kernel{Name: "tally", Signature: "(bank *rng.Bank, counts []int32, word []uint32, chances *[2]int32, trials int)", Emit: tally})
}

func tally(w *vec.Writer) {
	d, bank := w.I32, w.Arg("bank")
	for offset := 0; offset < emit.BankStride; offset += w.Bytes {
		stream := emit.LoadStream(w, vec.At(bank, offset), emit.BankStride)
		counts, word, chances := w.SliceBase("counts"), w.SliceBase("word"), vec.At(w.Arg("chances"), 0)
		w.Repeat(w.SliceLen("counts"), emit.BankStride/4, func() {
			sent := d.HasBit(nil, d.Reg(d.Broadcast(vec.At(word, 0))), w.Powers().Offset(offset))
			count, chance := d.Zero(nil), d.Select(nil, sent, d.Element(chances, 1), d.Element(chances, 0))
			w.Repeat(w.Arg("trials"), 1, func() {
				margin := d.Sub(nil, d.Shr(nil, stream.Next(), 1), chance)
				d.Add(count, count, d.Shr(margin, margin, 31))
			})
			d.Store(vec.At(counts, offset), count)
			w.ADDQ(vec.Imm(emit.BankStride), counts)
			w.ADDQ(vec.Imm(4), word)
		})
		stream.Store(vec.At(bank, offset), emit.BankStride)
	}
}
