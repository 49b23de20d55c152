package network

import "math"

// Tiny is the size below which [Fade] makes a value zero. A value may shrink
// by this factor again before the next Fade, and still be far from denormal.
const Tiny = 0x1p-100

// Fade multiplies each value by the factor, and flushes what is tiny to zero.
func Fade(values []float64, factor float64) { fade(values, factor, Tiny) }

func fadeGo(values []float64, factor, tiny float64) {
	for i := range values {
		if values[i] *= factor; math.Abs(values[i]) < tiny {
			values[i] = 0
		}
	}
}

// AddCounts adds weight·counts[i] to each dst[i].
func AddCounts(dst []float64, counts []int32, weight float64) {
	addCounts(dst, counts[:len(dst)], weight)
}

func addCountsGo(dst []float64, counts []int32, weight float64) {
	for i, count := range counts {
		dst[i] = math.FMA(float64(count), weight, dst[i])
	}
}

// sumLanes is the number of partial sums, whatever the vector width.
const sumLanes = 16

// Sample adds each neuron's height above the reset, which is 0 while it is
// refractory, to its sum. It returns the total of the heights and of their squares.
func Sample(sums, v []float64, reset float64) (total, squares float64) {
	var partial [2 * sumLanes]float64
	sample(sums[:len(v)], v, reset, &partial)
	for lane := range sumLanes {
		total, squares = total+partial[lane], squares+partial[sumLanes+lane]
	}
	return total, squares
}

func sampleGo(sums, v []float64, reset float64, partial *[2 * sumLanes]float64) {
	for i := range v {
		if height := v[i] - reset; !math.IsNaN(height) {
			lane := uint(i) % sumLanes
			sums[i] += height
			partial[lane] += height
			partial[sumLanes+lane] += float64(height * height)
		}
	}
}
