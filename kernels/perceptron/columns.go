package perceptron

import "math"

// maxNarrow is the most weights that a scan keeps in registers.
const maxNarrow = 8

// configureColumns lays out [group][weight][point of the group]. The last
// group is filled up with NaN, which is never a mistake.
func (t *Trainer) configureColumns() {
	t.columns = zeroed(t.columns, roundUp(t.points, Group)*t.width)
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
	weights := t.weights[:t.width]
	for left = epochs; left > 0; left-- {
		before := t.updates
		for first := 0; first < t.points; first += Group {
			group, points := t.columns[first*t.width:], min(Group, t.points-first)
			for i := skipRight(weights, group, 0, points); i < points; i = skipRight(weights, group, i+1, points) {
				if t.rule.mistake(margin(weights, group[i:], Group), group[i]) {
					t.rule.correct(weights, group[i:], Group)
					t.updates++
				}
			}
		}
		if t.updates == before {
			break
		}
	}
	return left
}

// skipRight is the first point from i on whose margin is not above 0.
func skipRight(weights, group []float64, i, points int) int {
	if len(weights) == 3 { // the plane, unrolled
		z, w0, w1, w2 := (*[3 * Group]float64)(group), weights[0], weights[1], weights[2]
		for uint(i) < Group && float64(w0*z[i])+float64(w1*z[Group+i])+float64(w2*z[2*Group+i]) > 0 {
			i++
		}
		return i
	}
	for i < points && margin(weights, group[i:], Group) > 0 {
		i++
	}
	return i
}
