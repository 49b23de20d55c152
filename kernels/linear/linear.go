// Package linear has the dense linear algebra that kernels share.
package linear

import "unsafe"

//go:generate go run -C ../gen ./linear

// Float is an element type of the kernels.
type Float interface{ float32 | float64 }

// Number is an element type of the buffers.
type Number interface {
	Float | int16 | int64 | uint64
}

const lineBytes = 64

// Padded rounds a count of elements up to whole cache lines.
func Padded[T Number](n int) int {
	line := lineBytes / int(unsafe.Sizeof(T(0)))
	return (n + line - 1) &^ (line - 1)
}

// Resize returns n elements that start on a cache line, in the memory of its
// earlier result if that is large enough. Their values are unspecified.
func Resize[T Number](earlier []T, n int) []T {
	if n <= cap(earlier) {
		return earlier[:n]
	}
	memory := make([]T, n+Padded[T](1))
	skip := -uintptr(unsafe.Pointer(&memory[0])) % lineBytes / unsafe.Sizeof(T(0))
	return memory[skip:][:n]
}

// Zeroed is [Resize] with every element 0.
func Zeroed[T Number](earlier []T, n int) []T {
	values := Resize(earlier, n)
	clear(values)
	return values
}

// Single reports whether T is float32.
func Single[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// As tells the compiler that From is To, after [Single] has said which it is.
func As[To, From Float](values []From) []To { return *(*[]To)(unsafe.Pointer(&values)) }

// Margins sets dst[i] to bias + w·(row i of x), with the same bits on every CPU.
func Margins(dst, x, w []float64, bias float64) {
	if x = x[:len(dst)*len(w)]; len(w) != 2 {
		margins(dst, x, w, bias)
		return
	}
	whole := len(dst) &^ 7
	pairMargins(dst[:whole], x, w[0], w[1], bias)
	pairMarginsGo(dst[whole:], x[2*whole:], w[0], w[1], bias)
}

// pairMarginsGo is [Margins] in the plane, where a vector holds several rows.
func pairMarginsGo(dst, x []float64, w0, w1, bias float64) {
	for i := range dst {
		dst[i] = float64(x[2*i]*w0) + float64(x[2*i+1]*w1) + bias
	}
}

// Dot is a·b, with the same bits on every CPU.
func Dot(a, b []float64) float64 {
	var sum [1]float64
	Margins(sum[:], a, b, 0)
	return sum[0]
}

// marginsGo keeps eight partial sums, as a vector does.
func marginsGo(dst, x, w []float64, bias float64) {
	for i := range dst {
		row, weights := x[i*len(w):][:len(w)], w
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for ; len(row) >= 8 && len(weights) >= 8; row, weights = row[8:], weights[8:] {
			s0, s1 = s0+float64(row[0]*weights[0]), s1+float64(row[1]*weights[1])
			s2, s3 = s2+float64(row[2]*weights[2]), s3+float64(row[3]*weights[3])
			s4, s5 = s4+float64(row[4]*weights[4]), s5+float64(row[5]*weights[5])
			s6, s7 = s6+float64(row[6]*weights[6]), s7+float64(row[7]*weights[7])
		}
		s := [8]float64{s0, s1, s2, s3, s4, s5, s6, s7}
		for k, value := range row {
			s[k] += float64(value * weights[k])
		}
		dst[i] = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7])) + bias
	}
}

// SubtractProduct subtracts from row j of c each row k of u times v[k·step+j].
// The rows of c and u have the same [Padded] width.
//
// Its rounding differs between CPUs. It is for searches and error bounds, and
// its bits must not reach a result.
func SubtractProduct[T Float](c, u, v []T, width, step int) {
	switch {
	case len(u) == 0:
	case Single[T]():
		subtractProduct32(As[float32](c), As[float32](u), As[float32](v), width, step)
	default:
		subtractProduct64(As[float64](c), As[float64](u), As[float64](v), width, step)
	}
}

func subtractProduct32Go(c, u, v []float32, width, step int) { subtractProductGo(c, u, v, width, step) }
func subtractProduct64Go(c, u, v []float64, width, step int) { subtractProductGo(c, u, v, width, step) }

func subtractProductGo[T Float](c, u, v []T, width, step int) {
	for j := 0; len(c) > 0; j, c = j+1, c[width:] {
		row, rest, at := c[:width], u, j
		for ; len(rest) >= 4*width; rest, at = rest[4*width:], at+4*step {
			subtractFour(row, rest, v[at], v[at+step], v[at+2*step], v[at+3*step])
		}
		for ; len(rest) > 0; rest, at = rest[width:], at+step {
			factor := v[at]
			for i, value := range rest[:len(row)] {
				row[i] -= value * factor
			}
		}
	}
}

func subtractFour[T Float](row, u []T, a, b, c, d T) {
	n := len(row)
	u0, u1, u2, u3 := u[:n], u[n:][:n], u[2*n:][:n], u[3*n:][:n]
	for i := range row {
		row[i] = row[i] - u0[i]*a - u1[i]*b - u2[i]*c - u3[i]*d
	}
}
