// Command network generates the kernels of kernels/network.
package main

import "github.com/neurosweep/neurosweep/kernels/gen/vec"

// group is network.Group.
const group = 64

func main() {
	vec.Generate("network",
		vec.Kernel{Name: "step", Signature: "(n *Neurons, form, first, stride int) (hits int)", Emit: step},
		vec.Kernel{Name: "fade", Signature: "(values []float64, factor, tiny float64)", Emit: fade},
		vec.Kernel{Name: "addCounts", Signature: "(dst []float64, counts []int32, weight float64)", Emit: addCounts},
		vec.Kernel{Name: "drainCounts", Signature: "(dst []float64, counts []uint8, weight float64)", Emit: drainCounts},
		vec.Kernel{Name: "sample", Signature: "(sums, v []float64, reset float64, partial *[32]float64)", Emit: sample},
		vec.Kernel{Name: "selectRows", Signature: "(bank *rng.Bank, rows []uint64, wanted []float32, left int)", Emit: selectRows},
		vec.Kernel{Name: "countRows", Signature: "(counts []uint8, matrix []uint64, rows, later *[15]int)", Emit: countRows},
		vec.Kernel{Name: "lineUp", Signature: "(l *lists, sources []uint32, from, to int) (next, n int)", Emit: lineUp},
		vec.Kernel{Name: "addEach", Signature: "(dst []float64, targets []uint16, weight float64)", Emit: addEach},
		vec.Kernel{Name: "countEach", Signature: "(counts []uint8, targets []uint16)", Emit: countEach},
	)
}

// scalar is a float64 parameter in every lane.
func scalar(w *vec.Writer, name string) vec.Vec { return w.F64.Reg(w.F64.Broadcast(w.ArgAt(name))) }

func fade(w *vec.Writer) {
	f, values, factor, tiny := w.F64, w.SliceBase("values"), scalar(w, "factor"), scalar(w, "tiny")
	zero := f.Zero(nil)
	w.Repeat(w.SliceLen("values"), f.N(), func() {
		x := f.Mul(nil, factor, vec.At(values, 0))
		f.Store(vec.At(values, 0), f.Select(x, f.Cmp(nil, f.Abs(nil, x), vec.LT, tiny), zero, x))
		w.ADDQ(vec.Imm(w.Bytes), values)
	})
}

// addWeighted adds weight·counts to dst, and calls after at the end of each group.
func addWeighted(w *vec.Writer, countBytes int, load func(vec.Mem) vec.Vec, after func(counts vec.GP)) {
	f, dst, counts, weight := w.F64, w.SliceBase("dst"), w.SliceBase("counts"), scalar(w, "weight")
	w.Repeat(w.SliceLen("dst"), group, func() {
		for i := 0; i < group; i += f.N() {
			x := load(vec.At(counts, i*countBytes))
			f.Store(vec.At(dst, 8*i), f.MulAdd(x, x, weight, vec.At(dst, 8*i)))
		}
		after(counts)
		w.ADDQ(vec.Imm(8*group), dst)
		w.ADDQ(vec.Imm(countBytes*group), counts)
	})
}

func addCounts(w *vec.Writer) {
	addWeighted(w, 4, func(at vec.Mem) vec.Vec { return w.F64.Op("VCVTDQ2PD", nil, at) }, func(vec.GP) {})
}

func drainCounts(w *vec.Writer) {
	f, zero := w.F64, w.F64.Zero(nil)
	big := f.Reg(f.Const(0x1p52))
	addWeighted(w, 1, func(at vec.Mem) vec.Vec {
		x := f.Op("VPMOVZXBQ", nil, at)
		if w.AVX512() {
			return f.Op("VCVTQQ2PD", x, x)
		}
		return f.Sub(x, f.Or(x, x, big), big)
	}, func(counts vec.GP) {
		for offset := 0; offset < group; offset += w.Bytes {
			f.Store(vec.At(counts, offset), zero)
		}
	})
}

func sample(w *vec.Writer) {
	const lanes = 16
	f, sums, v, reset := w.F64, w.SliceBase("sums"), w.SliceBase("v"), scalar(w, "reset")
	var totals, squares []vec.Vec
	for range lanes / f.N() {
		totals, squares = append(totals, f.Zero(nil)), append(squares, f.Zero(nil))
	}
	w.Repeat(w.SliceLen("v"), lanes, func() {
		for i := range totals {
			x := f.Reg(vec.At(v, i*w.Bytes))
			height := f.IfElseZero(f.Cmp(nil, x, vec.EQ, x)).Sub(nil, x, reset)
			f.Store(vec.At(sums, i*w.Bytes), f.Add(nil, height, vec.At(sums, i*w.Bytes)))
			f.Add(totals[i], totals[i], height)
			f.Add(squares[i], squares[i], f.Mul(height, height, height))
		}
		w.ADDQ(vec.Imm(8*lanes), sums)
		w.ADDQ(vec.Imm(8*lanes), v)
	})
	partial := w.Arg("partial")
	for i, sum := range append(totals, squares...) {
		f.Store(vec.At(partial, i*w.Bytes), sum)
	}
}
