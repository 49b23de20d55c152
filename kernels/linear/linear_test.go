package linear

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/neurosweep/neurosweep/kernels/isa"
)

func random[T Float](n int, draw func() float64) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(draw())
	}
	return values
}

func TestMarginsHaveTheSameBitsEverywhere(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for dims := 1; dims < 27; dims++ {
		for _, rows := range []int{0, 1, 7, 8, 21} {
			x, w := random[float64](rows*dims+1, r.NormFloat64)[1:], random[float64](dims, r.NormFloat64)
			want := slices.Repeat([]float64{7}, rows+9)
			marginsGo(want[:rows], x, w, 0.3)
			for level := range isa.Each() {
				got := slices.Repeat([]float64{7}, rows+9)
				if Margins(got[:rows], x, w, 0.3); !slices.Equal(got, want) {
					t.Fatalf("%d rows of %d on %s: got %v, want %v", rows, dims, level, got, want)
				}
			}
		}
	}
}

// Small whole numbers make every order of summation exact.
func testSubtractProduct[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	whole := func() float64 { return float64(r.IntN(19) - 9) }
	for lines := 1; lines <= 9; lines++ {
		for _, size := range [][2]int{{1, 0}, {1, 5}, {3, 1}, {4, 4}, {9, 7}} {
			width, rows, depth, step := lines*Padded[T](1), size[0], size[1], size[0]+2
			c, u, v := random[T]((rows+1)*width, whole), random[T](depth*width, whole), random[T](depth*step, whole)
			want := slices.Clone(c)
			for at := range rows * width {
				for k := range depth {
					want[at] -= u[k*width+at%width] * v[k*step+at/width]
				}
			}
			for level := range isa.Each() {
				got := slices.Clone(c)
				if SubtractProduct(got[:rows*width], u, v, width, step); !slices.Equal(got, want) {
					t.Fatalf("%d rows of %d, depth %d, on %s: wrong", rows, width, depth, level)
				}
			}
		}
	}
}

func TestSubtractProduct(t *testing.T) {
	t.Run("float32", testSubtractProduct[float32])
	t.Run("float64", testSubtractProduct[float64])
}

func TestResizeStartsOnALine(t *testing.T) {
	for n := 1; n < 100; n++ {
		if values := Resize[float32](nil, n); len(values) != n || uintptr(unsafe.Pointer(&values[0]))%lineBytes != 0 {
			t.Fatalf("%d values at %p", len(values), &values[0])
		}
	}
}
