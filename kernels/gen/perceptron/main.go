// Command perceptron generates the kernels of kernels/perceptron.
package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/neurosweep/neurosweep/kernels/gen/vec"
)

const (
	groupBytes = 32 * 8 // one weight's values for perceptron.Group runs or points
	maxNarrow  = 8      // perceptron.maxNarrow
)

func main() {
	vec.Generate("perceptron",
		vec.Kernel{Name: "trainLanes", Signature: "(l *Lanes, epochs int64) uint64", Emit: trainLanes},
		vec.Kernel{Name: "scanColumns", Signature: "(t *Trainer, epochs int64) int64", Emit: scanColumns},
		vec.Kernel{Name: "scoreSums", Signature: "(r *rule, sums, labels []float64) (mistakes int, overflow bool)", Emit: scoreSums},
		vec.Kernel{Name: "signRows", Signature: "(t *Trainer, x, y []float64, first int) float64", Emit: signRows},
		vec.Kernel{Name: "fillScreen", Signature: "(t *Trainer, first, count int, scale float64)", Emit: fillScreen},
		vec.Kernel{Name: "visitRows", Signature: "(t *Trainer, picks []uint64, limit int64) int", Emit: visitRows},
	)
}

// specialise writes body(n) for each n from 1 to most, and jumps to the one
// that equals the value. Larger values fall through. Each body returns.
func specialise(w *vec.Writer, value vec.Op, most int, body func(n int)) {
	for n := 1; n <= most; n++ {
		other := w.NewLabel("other")
		w.CMPQ(value, vec.Imm(n))
		w.JNE(other)
		body(n)
		w.Return()
		w.Here(other)
	}
}

// rule holds a perceptron.rule in every lane.
type rule struct {
	w                        *vec.Writer
	rate, positive, negative vec.Op
}

func loadRule(w *vec.Writer, at vec.Mem) rule {
	f := w.F64
	return rule{w, f.Reg(f.Element(at, 0)), f.Reg(f.Element(at, 1)), f.Reg(f.Element(at, 2))}
}

// mistakes is rule.mistake, given the margins and the signed first inputs.
func (r rule) mistakes(margin vec.Vec, first vec.Op) vec.Mask {
	f := r.w.F64
	if !r.w.AVX512() {
		return f.Cmp(nil, margin, vec.LT, f.Select(nil, f.Reg(first), r.negative, r.positive))
	}
	// Both limits are 0 but for their last bit, which the sign chooses.
	limit := f.OpInto("VPTERNLOGQ", f.Shr(nil, first, 63), r.negative, r.positive, operand.U8(0xca))
	return f.Cmp(nil, margin, vec.LT, limit)
}

func scoreSums(w *vec.Writer) {
	f, r, sums, labels := w.F64, loadRule(w, vec.At(w.Arg("r"), 0)), w.SliceBase("sums"), w.SliceBase("labels")
	mistakes, overflow, nans := w.GP64(), w.GP8(), f.Zero(nil)
	w.MOVQ(operand.U32(0), mistakes)
	w.Repeat(w.SliceLen("sums"), f.N(), func() {
		label := f.Reg(vec.At(labels, 0))
		margin := f.Mul(nil, label, vec.At(sums, 0))
		wrong := f.Bits(nil, r.mistakes(margin, label))
		w.POPCNTQ(wrong, wrong)
		w.ADDQ(wrong, mistakes)
		f.Or(nans, nans, f.Sub(margin, margin, margin))
		w.ADDQ(vec.Imm(w.Bytes), sums)
		w.ADDQ(vec.Imm(w.Bytes), labels)
	})
	f.TestMask(f.Cmp(nil, nans, vec.NE, nans))
	w.SETNE(overflow)
	w.Store(mistakes, w.ReturnIndex(0))
	w.Store(overflow, w.ReturnIndex(1))
}

// margin sums the products from left to right.
func margin(w *vec.Writer, weights, inputs []vec.Op) vec.Vec {
	f := w.F64
	product := func(k int) vec.Vec {
		if _, held := weights[k].(vec.Vec); held {
			return f.Mul(nil, weights[k], inputs[k])
		}
		return f.Mul(nil, inputs[k], weights[k])
	}
	sum := product(0)
	for k := 1; k < len(weights); k++ {
		f.Add(sum, sum, product(k))
	}
	return sum
}
