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
		fill("fillWordPairs", "float64", 4, func(_ *vec.Writer, s emit.Stream) []vec.Vec { return []vec.Vec{s.Next(), s.Next()} }),
		vec.Kernel{Name: "boxMuller", Signature: "(rows []float64)", Emit: boxMuller},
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

func boxMuller(w *vec.Writer) {
	pass := func(inFlight int, body func(row func(n int) vec.Mem)) {
		rows, vectors := w.SliceBase("rows"), emit.BankStride/w.Bytes
		inFlight = min(inFlight, vectors)
		w.Repeat(w.SliceLen("rows"), 4*bankLanes, func() {
			for first := 0; first < vectors; first += inFlight {
				w.Interleave(inFlight, func(i int) {
					body(func(n int) vec.Mem { return vec.At(rows, n*emit.BankStride+(first+i)*w.Bytes) })
				})
			}
			w.ADDQ(vec.Imm(4*emit.BankStride), rows)
		})
	}
	pass(emit.RadiiInFlight, func(row func(int) vec.Mem) { w.F32.Store(row(0), emit.SquaredRadius(w, row(0))) })
	pass(emit.TurnsInFlight, func(row func(int) vec.Mem) {
		a, b := emit.Turn(w, row(0), w.F32.Reg(row(1)))
		for i, normals := range []vec.Vec{a, b} {
			even, odd := w.Unzip(normals)
			w.F64.Store(row(2*i), even)
			w.F64.Store(row(2*i+1), odd)
		}
	})
}
