package perceptron

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/linear"
)

const (
	// maxNarrow is the most weights that a scan keeps in registers.
	maxNarrow = 8
	// With a mistake in every so many points, a plain loop beats a vector scan,
	// which must wait for each update.
	crowdedGap = 6
)

// configureColumns lays out [group][weight][point of the group]. The last
// group is filled up with NaN, which is never a mistake.
func (t *Trainer) configureColumns() {
	size := roundUp(t.points, Group) * t.width
	t.columns = linear.Zeroed(t.columns, size+slack)[:size]
	for i := t.points; i%Group != 0; i++ {
		signed, _ := t.point(i)
		signed[0] = math.NaN()
	}
}

func (t *Trainer) loadColumns(x, y []float64) {
	dims, bias := t.dims, count(t.config.Bias)
	for first := 0; first < len(y); first += Group {
		labels, group := y[first:min(first+Group, len(y))], t.columns[first*t.width:]
		copy(group, labels[:bias*len(labels)])
		for k := range dims {
			column, inputs := group[(bias+k)*Group:][:len(labels)], x[first*dims+k:]
			for i, label := range labels {
				column[i] = label * inputs[i*dims]
			}
		}
	}
}

// scanColumnsGo makes so many passes. If one is clean it stops there, and
// returns how many were left before it.
func scanColumnsGo(t *Trainer, epochs int64) (left int64) {
	for left = epochs; left > 0; left-- {
		before := t.updates
		if t.width == 3 {
			t.scanPlane()
		} else {
			t.scanGroups()
		}
		if t.updates == before {
			break
		}
	}
	return left
}

func (t *Trainer) scanGroups() {
	weights := t.weights[:t.width]
	for first := 0; first < t.points; first += Group {
		group, points := t.columns[first*t.width:], min(Group, t.points-first)
		for i := skipRight(weights, group, 0); i < points; i = skipRight(weights, group, i+1) {
			if t.rule.mistake(margin(weights, group[i:], Group), group[i]) {
				t.rule.correct(weights, group[i:], Group)
				t.updates++
			}
		}
	}
}

// skipRight is the first point of a group, from i on, whose margin is not above
// 0, or else at least [Group]. It takes four at a time, so that their sums overlap.
func skipRight(weights, group []float64, i int) int {
	for ; i < Group; i += 4 {
		var a, b, c, d float64
		for k, w := range weights {
			z := group[k*Group+i : k*Group+i+4] // into the slack
			a, b, c, d = a+float64(w*z[0]), b+float64(w*z[1]), c+float64(w*z[2]), d+float64(w*z[3])
		}
		if !(a > 0 && b > 0 && c > 0 && d > 0) {
			return i + bits.TrailingZeros(^uint(count(a > 0)|count(b > 0)<<1|count(c > 0)<<2))
		}
	}
	return i
}

// scanPlane makes one pass with its three weights in registers.
func (t *Trainer) scanPlane() {
	w, rule, updates := (*[3]float64)(t.weights), &t.rule, t.updates
	w0, w1, w2 := w[0], w[1], w[2]
	for first := 0; first < t.points; first += Group {
		z := (*[3 * Group]float64)(t.columns[3*first:])
		for i := range min(Group, t.points-first) {
			z0, z1, z2 := z[i], z[Group+i], z[2*Group+i]
			if rule.mistake(float64(w0*z0)+float64(w1*z1)+float64(w2*z2), z0) {
				w0, w1, w2 = w0+float64(rule.rate*z0), w1+float64(rule.rate*z1), w2+float64(rule.rate*z2)
				updates++
			}
		}
	}
	w[0], w[1], w[2], t.updates = w0, w1, w2, updates
}
