package separability

import (
	"math"
	"math/rand/v2"

	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// builder makes sets, and then spoils them in the ways that defeat tolerances.
type builder struct {
	dataset.Set
	*rand.Rand
}

func (b *builder) row(i int) []float64 { return b.X[i*b.Dims:][:b.Dims] }

func (b *builder) eachInColumn(k int, change func(row []float64) float64) {
	for i := range b.Points {
		b.row(i)[k] = change(b.row(i))
	}
}

var values = map[string]func(*rand.Rand) float64{
	"gaussian": (*rand.Rand).NormFloat64,
	"binary":   func(r *rand.Rand) float64 { return float64(2*r.IntN(2) - 1) },
	"grid":     func(r *rand.Rand) float64 { return float64(r.IntN(5) - 2) },
	"decimal":  func(r *rand.Rand) float64 { return float64(r.IntN(30)) / 10 },
	"sparse":   func(r *rand.Rand) float64 { return float64(r.IntN(4)/3) * r.NormFloat64() },
}

func build(seed uint64, shape dataset.Shape, kind string, taught bool) *builder {
	b := &builder{Shape: shape, Rand: rand.New(rand.NewPCG(seed, 1))}
	teacher := make([]float64, shape.Dims)
	for k := range teacher {
		teacher[k] = b.NormFloat64()
	}
	for range shape.Points {
		side := 0.0
		for _, weight := range teacher {
			b.X = append(b.X, values[kind](b.Rand))
			side += weight * b.X[len(b.X)-1]
		}
		if !taught {
			side = b.NormFloat64()
		}
		b.Y = append(b.Y, math.Copysign(1, side))
	}
	return b
}

func (b *builder) finish() *dataset.Set {
	b.Reach, b.Whole = 0, true
	for i, x := range b.X {
		if math.IsInf(x, 0) || math.IsNaN(x) {
			x = math.MaxFloat64
		}
		b.X[i], b.Reach, b.Whole = x, max(b.Reach, math.Abs(x)), b.Whole && x == math.Trunc(x)
	}
	return &b.Set
}

// opposite copies a point onto another with the other label, and returns the copy.
func (b *builder) opposite() []float64 {
	from, to := b.IntN(b.Points), b.IntN(b.Points)
	copy(b.row(to), b.row(from))
	b.Y[to] = -b.Y[from]
	return b.row(to)
}

var spoilers = map[string]func(b *builder){
	"nothing":  func(*builder) {},
	"conflict": func(b *builder) { b.opposite() },
	"duplicate": func(b *builder) {
		i, j := b.IntN(b.Points), b.IntN(b.Points)
		copy(b.row(i), b.row(j))
		b.Y[i] = b.Y[j]
	},
	"zero point":  func(b *builder) { clear(b.row(b.IntN(b.Points))) },
	"zero column": func(b *builder) { b.eachInColumn(b.IntN(b.Dims), func([]float64) float64 { return 0 }) },
	"constant":    func(b *builder) { b.eachInColumn(b.IntN(b.Dims), func([]float64) float64 { return 3.7 }) },
	"one ulp": func(b *builder) {
		row, k := b.opposite(), b.IntN(b.Dims)
		row[k] = math.Nextafter(row[k], b.NormFloat64()*1e300)
	},
	"many ulps": func(b *builder) { // pairs astride the plane on which the first input is 1.7
		for i := range b.Points {
			b.row(i)[0] = 1.7 + b.Y[i]*math.Abs(b.row(i)[0]) + b.Y[i]
			if i%7 == 1 {
				copy(b.row(i), b.row(i-1))
				b.row(i - 1)[0], b.row(i)[0], b.Y[i-1], b.Y[i] = 1.7, math.Nextafter(1.7, 2), -1, 1
			}
		}
	},
	"thin layer": func(b *builder) { // a third of the points within an ulp of that plane
		for i := range b.Points {
			b.row(i)[0] = math.Nextafter(1.7, 1.7+b.Y[i]) + b.Y[i]*float64(i%3)*b.Float64()
		}
	},
	"midpoint": func(b *builder) {
		p, q, row := b.row(b.IntN(b.Points)), b.row(b.IntN(b.Points)), b.row(b.IntN(b.Points))
		for k := range row {
			row[k] = p[k]/2 + q[k]/2
		}
	},
	"repeated column": func(b *builder) {
		from, factor := b.IntN(b.Dims), []float64{1, -2, 3, 0.1}[b.IntN(4)]
		b.eachInColumn(b.IntN(b.Dims), func(row []float64) float64 { return factor * row[from] })
	},
	"total": func(b *builder) {
		j, k := b.IntN(b.Dims), b.IntN(b.Dims)
		b.eachInColumn(b.Dims-1, func(row []float64) float64 { return row[j] + row[k] })
	},
	"offset": func(b *builder) {
		offset := math.Pow(10, float64(3+b.IntN(13)))
		for i := range b.X {
			b.X[i] += offset
		}
	},
	"column scales": func(b *builder) {
		for k := range b.Dims {
			factor := math.Pow(10, float64(b.IntN(41)-20))
			b.eachInColumn(k, func(row []float64) float64 { return factor * row[k] })
		}
	},
	"extreme column": func(b *builder) {
		k, factor := b.IntN(b.Dims), []float64{5e-324, 1e-310, 1e-160, 1e160, 1e307}[b.IntN(5)]
		b.eachInColumn(k, func(row []float64) float64 { return factor * row[k] })
	},
	"outlier": func(b *builder) { b.X[b.IntN(len(b.X))] = []float64{5e-324, -1e-300, 1e30, -1e308}[b.IntN(4)] },
}
