// Command rng generates the kernels of kernels/rng.
package main

import (
	"github.com/neurosweep/neurosweep/kernels/gen/emit"
	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const bankLanes = emit.BankStride / 8

func main() {
	vec.Generate("rng",
		vec.Kernel{Name: "seedBank", Signature: "(bank *Bank, key uint64, first int64)", Emit: seed},
		fill("fillWords", "uint64", 1, func(_ *vec.Writer, s emit.Stream) []vec.Vec { return []vec.Vec{s.Next()} }),
		fill("fillUniform", "float64", 1, func(w *vec.Writer, s emit.Stream) []vec.Vec { return []vec.Vec{emit.Unit(w, s.Next())} }),
		fill("fillNormal", "float64", 4, func(_ *vec.Writer, s emit.Stream) []vec.Vec { z := s.Normals(); return z[:] }),
		vec.Kernel{Name: "normalPairs", Signature: "(radius, angle []uint32)", Emit: normalPairs},
	)
}

func seed(w *vec.Writer) {
	q, bank := w.I64, w.Arg("bank")
	index := q.Add(nil, q.Broadcast(w.ArgAt("first")), q.Iota())
	for offset := 0; offset < emit.BankStride; offset += w.Bytes {
		key := emit.KeyWith(w, q.Broadcast(w.ArgAt("key")), index)
		emit.NewStream(w, key).Store(vec.At(bank, offset), emit.BankStride)
		q.Add(index, index, q.Const(float64(q.N())))
	}
}

// fill draws so many rows at a time, for two vectors of streams at once.
func fill(name, element string, rows int, draw func(*vec.Writer, emit.Stream) []vec.Vec) vec.Kernel {
	return vec.Kernel{Name: name, Signature: "(bank *Bank, dst []" + element + ")", Emit: func(w *vec.Writer) {
		bank := w.Arg("bank")
		for offset := 0; offset < emit.BankStride; offset += 2 * w.Bytes {
			var streams [2]emit.Stream
			for i := range streams {
				streams[i] = emit.LoadStream(w, vec.At(bank, offset+i*w.Bytes), emit.BankStride)
			}
			dst := w.SliceBase("dst")
			w.Repeat(w.SliceLen("dst"), rows*bankLanes, func() {
				for i, s := range streams {
					for row, values := range draw(w, s) {
						w.F64.Store(vec.At(dst, row*emit.BankStride+offset+i*w.Bytes), values)
					}
				}
				w.ADDQ(vec.Imm(rows*emit.BankStride), dst)
			})
			for i, s := range streams {
				s.Store(vec.At(bank, offset+i*w.Bytes), emit.BankStride)
			}
		}
	}}
}

func normalPairs(w *vec.Writer) {
	f, radius, angle := w.F32, vec.At(w.SliceBase("radius"), 0), vec.At(w.SliceBase("angle"), 0)
	w.Repeat(w.SliceLen("radius"), f.N(), func() {
		a, b := emit.NormalPair(w, f.Reg(radius), f.Reg(angle))
		f.Store(radius, a)
		f.Store(angle, b)
		w.ADDQ(vec.Imm(w.Bytes), radius.Base)
		w.ADDQ(vec.Imm(w.Bytes), angle.Base)
	})
}
