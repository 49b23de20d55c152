package separability

import (
	"context"
	"slices"

	"github.com/neurosweep/neurosweep/experiments/dataset"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// prove solves as little of the set as it can. Some of the inputs may separate
// it, and some of the points may be inseparable.
func (j *Judge) prove(ctx context.Context, set *dataset.Set) (verdict, error) {
	j.focus = j.focus[:0]
	if set.Points > 4*set.Weights()+32 {
		return j.proveTall(ctx, set)
	}
	if dims := set.Points + 4; set.Dims > dims+dims/2 {
		v, _, err := j.attempt(ctx, firstInputs(&j.narrow, set, dims))
		if err != nil {
			return unknown, err
		}
		if v == separable {
			j.plane.set(slices.Insert(j.plane.high, dims, make([]float64, set.Dims-dims)...))
			return separable, nil
		}
	}
	return j.solve(ctx, set)
}

// proveTall solves a working set, and adds the points that its plane gets wrong.
func (j *Judge) proveTall(ctx context.Context, set *dataset.Set) (verdict, error) {
	first := 3*set.Weights() + 16
	j.rows = j.rows[:0]
	for i := range first {
		j.rows = append(j.rows, int(int64(i)*int64(set.Points)/int64(first)))
	}
	for len(j.rows) < set.Points/2 {
		v, err := j.solve(ctx, subset(&j.working, set, j.rows))
		if v != separable {
			j.renumberSupport(v, j.rows)
			return v, err
		}
		before := len(j.rows)
		if err := j.addDoubtful(ctx, set); err != nil || len(j.rows) == before {
			return separable, err
		}
	}
	for i, point := range j.focus {
		j.focus[i] = j.rows[point]
	}
	return j.solve(ctx, set)
}

type doubt struct {
	row    int
	margin float64
}

// addDoubtful extends the working set by points that the plane is not proved
// to get right: the worst of each class of remainders, so that the order of a
// file does not matter.
func (j *Judge) addDoubtful(ctx context.Context, set *dataset.Set) error {
	classes := max(2*set.Weights(), len(j.rows)/2) | 1
	j.worst = slices.Grow(j.worst[:0], classes)[:classes]
	for i := range j.worst {
		j.worst[i].row = -1
	}
	j.isWorking = append(j.isWorking[:0], make([]bool, set.Points)...)
	for _, row := range j.rows {
		j.isWorking[row] = true
	}
	for row, margin := range j.plane.doubtful(ctx, set, false) {
		if worst := &j.worst[row%classes]; !j.isWorking[row] && (worst.row < 0 || margin < worst.margin) {
			*worst = doubt{row, margin}
		}
	}
	for _, worst := range j.worst {
		if worst.row >= 0 {
			j.rows = append(j.rows, worst.row)
		}
	}
	return ctx.Err()
}

// renumberSupport takes the support from a subset's numbers to the set's.
func (j *Judge) renumberSupport(v verdict, rows []int) {
	if v == inseparable {
		for i, row := range j.support {
			j.support[i] = rows[row]
		}
	}
}

func subset(dst, set *dataset.Set, rows []int) *dataset.Set {
	dst.Shape, dst.Bounds = dataset.Shape{Points: len(rows), Dims: set.Dims, Bias: set.Bias}, set.Bounds
	dst.X, dst.Y = dst.X[:0], dst.Y[:0]
	for _, row := range rows {
		dst.X, dst.Y = append(dst.X, set.X[row*set.Dims:][:set.Dims]...), append(dst.Y, set.Y[row])
	}
	return dst
}

func firstInputs(dst, set *dataset.Set, dims int) *dataset.Set {
	dst.Shape, dst.Bounds = dataset.Shape{Points: set.Points, Dims: dims, Bias: set.Bias}, set.Bounds
	dst.X, dst.Y = linear.Resize(dst.X, set.Points*dims), set.Y
	for i := range set.Points {
		copy(dst.X[i*dims:][:dims], set.X[i*set.Dims:])
	}
	return dst
}
