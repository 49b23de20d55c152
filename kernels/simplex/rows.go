package simplex

import "unsafe"

func rows(values []float32) []row {
	return unsafe.Slice((*row)(values), len(values)/Lanes)
}

// signGo writes each point times its label, and then the label itself if the width has room.
func signGo(dst []row, x, y []float64, dims, width int) {
	for i := range len(y) / Lanes {
		for k := range width {
			for lane, value := range y[i*Lanes:][:Lanes] {
				if k < dims {
					value *= x[(i*dims+k)*Lanes+lane]
				}
				dst[i*width+k][lane] = float32(value)
			}
		}
	}
}

// multiplyGo sets dst[i] to the sum of matrix[i·down + k·across]·v[k·step], for as many k as v has.
func multiplyGo(dst, matrix, v []row, down, across, step int) {
	for i := range dst {
		var sum row
		for k, at := 0, i*down; k < len(v); k, at = k+step, at+across {
			a, b := &matrix[at], &v[k]
			for lane := range sum {
				sum[lane] += a[lane] * b[lane]
			}
		}
		dst[i] = sum
	}
}

// subtractOuterGo subtracts u[i]·v[k] from matrix[i·len(v) + k].
func subtractOuterGo(matrix, u, v []row) {
	for i := range u {
		for k := range v {
			to, a, b := &matrix[i*len(v)+k], &u[i], &v[k]
			for lane := range to {
				to[lane] -= a[lane] * b[lane]
			}
		}
	}
}

// largestGo finds in each lane the k at which values[k] or mirror[k]·values[k]
// is largest. Values within a factor of 1 ± 2^-13 of each other may tie.
func largestGo(index *[Lanes]int32, values, mirror []row) {
	for lane := range index {
		var most float32
		for k := range values {
			if size := max(values[k][lane], values[k][lane]*mirror[k][lane]); k == 0 || size > most {
				index[lane], most = int32(k), size
			}
		}
	}
}
