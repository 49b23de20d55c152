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
			group := t.columns[first*t.width:]
			for i := range min(Group, t.points-first) {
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
