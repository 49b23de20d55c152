package separability

import "math"

// expansion sums products without error, as a list of floats.
type expansion struct {
	terms []float64
	// lost says that a product came too near to underflow or overflow.
	lost bool
}

func (e *expansion) addProduct(a, b float64) {
	if a == 0 || b == 0 {
		return
	}
	product := float64(a * b)
	if size := math.Abs(product); !(size > 0x1p-900 && size < 0x1p900) {
		e.lost = true
	}
	e.terms = append(e.terms, product)
	if rest := math.FMA(a, b, -product); rest != 0 {
		e.terms = append(e.terms, rest)
	}
}

// take empties the expansion and returns its sum to within a factor of
// 1 ± 2^-51, so 0 only if it is 0, and what is left over. It returns NaN if it cannot.
func (e *expansion) take() (sum, rest float64) {
	terms, lost := e.terms, e.lost
	e.terms, e.lost = terms[:0], false
	if lost {
		return math.NaN(), 0
	}
	for { // Each rounding error is a term of the next pass.
		var sum, rest, errors float64
		kept := 0
		for _, term := range terms {
			var lost float64
			if sum, lost = twoSum(sum, term); lost != 0 {
				terms[kept], kept, rest, errors = lost, kept+1, rest+lost, errors+math.Abs(lost)
			}
		}
		if errors*0x1p52 <= math.Abs(sum) {
			return sum, rest
		}
		terms = append(terms[:kept], sum)
	}
}

// twoSum is a + b rounded, and exactly what the rounding lost (Knuth).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// roundToWhole multiplies values, which are at most 1 in size, by the least
// whole number that brings all within their noise of whole numbers, and rounds
// them. It is a guess, and gives up where the noise hides the answer.
func roundToWhole(values []float64, noise float64) bool {
	common := 1.0
	for _, value := range values {
		// The denominators of the continued fraction.
		x, before, denominator := value*common, 0.0, 1.0
		for rest := x; !(math.Abs(x*denominator-math.Round(x*denominator)) <= noise*common*denominator); {
			rest = 1 / (rest - math.Floor(rest))
			before, denominator = denominator, math.Floor(rest)*denominator+before
			if !(noise*common*denominator < 0.05) {
				return false
			}
		}
		common *= denominator
	}
	for i, value := range values {
		values[i] = math.Round(value * common)
	}
	return true
}
