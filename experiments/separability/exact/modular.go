package exact

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

// prime is a modulus below 2^20. Its residues are held as float64, in which a
// sum of 2^14 of their products is exact, so that vector kernels can work on them.
type prime int64

const firstPrime prime = 1048573

func (p prime) next() prime {
	for p -= 2; !big.NewInt(int64(p)).ProbablyPrime(0); p -= 2 {
	}
	return p
}

// reduce gives the residue of x that is nearest to 0.
func (p prime) reduce(x float64) float64 {
	return math.FMA(-math.RoundToEven(x/float64(p)), float64(p), x)
}

func (p prime) invert(x float64) float64 {
	r0, r1, t0, t1 := int64(p), (int64(x)+int64(p))%int64(p), int64(0), int64(1)
	for r1 != 0 {
		q := r0 / r1
		r0, r1, t0, t1 = r1, r0-q*r1, t1, t0-q*t1
	}
	return p.reduce(float64(t0))
}

// digits calls use with each digit of x in base p, lowest first. They have x's sign.
func (p prime) digits(x *big.Int, use func(place int, digit int64)) {
	place := 0
	if !x.IsInt64() {
		var three big.Int
		cube := big.NewInt(int64(p * p * p))
		for x = new(big.Int).Set(x); !x.IsInt64(); place += 3 {
			x.QuoRem(x, cube, &three)
			for i, rest := 0, three.Int64(); i < 3; i, rest = i+1, rest/int64(p) {
				use(place+i, rest%int64(p))
			}
		}
	}
	for rest := x.Int64(); rest != 0; place, rest = place+1, rest/int64(p) {
		use(place, rest%int64(p))
	}
}

// expanded is a matrix as its digits in base p.
type expanded struct {
	p                    prime
	rows, columns, width int
	// places holds a whole matrix for each place in turn, in rows of the padded width.
	places []float64
	// bits is the length of the longest entry.
	bits int
}

func expand(p prime, rows, columns int, entry func(i, k int) *big.Int) *expanded {
	m := &expanded{p: p, rows: rows, columns: columns, width: linear.Padded[float64](columns)}
	size := rows * m.width
	m.places = make([]float64, size)
	for i := range rows {
		for k := range columns {
			x := entry(i, k)
			m.bits = max(m.bits, x.BitLen())
			p.digits(x, func(place int, digit int64) {
				if place*size == len(m.places) {
					m.places = append(m.places, make([]float64, size)...)
				}
				m.places[place*size+i*m.width+k] = float64(digit)
			})
		}
	}
	return m
}

// eliminate runs Gauss–Jordan elimination modulo p. It returns each row's pivot
// column, or -1 if the row depends on those before it. For a regular matrix,
// entry (pivots[i], j) of the inverse is entry (i, pivots[j]) of the result.
func (m *expanded) eliminate(ctx context.Context) (result []float64, pivots []int, err error) {
	p, width := m.p, m.width
	result = slices.Clone(m.places[:m.rows*width])
	taken, pivotRow, factors := make([]bool, m.columns), make([]float64, width), make([]float64, m.rows)
	for i := range m.rows {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		row, pivot := result[i*width:][:m.columns], -1
		for k := range row {
			if row[k] = p.reduce(row[k]); pivot < 0 && row[k] != 0 && !taken[k] {
				pivot = k
			}
		}
		if pivots = append(pivots, pivot); pivot < 0 {
			continue
		}
		inverse := p.invert(row[pivot])
		taken[pivot], row[pivot] = true, 1
		for k := range row {
			pivotRow[k] = p.reduce(row[k] * inverse)
		}
		for j := range factors {
			factors[j], result[j*width+pivot] = p.reduce(result[j*width+pivot]), 0
		}
		linear.SubtractProduct(result, pivotRow, factors, width, 0)
		copy(row, pivotRow)
	}
	for i, value := range result {
		result[i] = p.reduce(value)
	}
	return result, pivots, nil
}
