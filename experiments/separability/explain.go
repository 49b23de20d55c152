package separability

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// Tables list at most so many weights or points, and so many inputs of a point.
const (
	listed       = 60
	listedInputs = 6
)

// Explain shows the proof for one run: a separating plane, or the few points
// that no plane separates. In one or two dimensions it also draws them.
// Learned, if not nil, is another plane to draw, with its bias first.
func Explain(cell *experiments.Cell, seed int64, learned []float64) (experiments.Detail, error) {
	var drawer dataset.Drawer
	if err := drawer.Use(cell); err != nil {
		return experiments.Detail{}, err
	}
	e := explanation{set: drawer.Set(seed), names: dataset.InputNames(cell), file: cell.File("data"), patterns: cell.Has("gate")}
	if err := e.prove(); err != nil {
		return experiments.Detail{}, err
	}
	finding := e.obstacle
	if e.weights != nil {
		finding = e.separator
	}
	return experiments.Detail{Findings: []experiments.Finding{finding()}, Figures: e.figures(e.biasLast(learned))}, nil
}

// ExplainTable draws a truth table with weights that separate it, bias
// first. If those are nil, it shows the patterns that no plane separates.
func ExplainTable(table *dataset.Set, weights []float64) (detail experiments.Detail, err error) {
	e := explanation{set: table, patterns: true}
	for k := range table.Dims {
		e.names = append(e.names, dataset.InputName(k))
	}
	if e.weights = e.biasLast(weights); weights == nil {
		if err := e.prove(); err != nil {
			return detail, err
		}
		detail.Findings = append(detail.Findings, e.obstacle())
	}
	detail.Figures = e.figures(nil)
	return detail, nil
}

// explanation holds weights, with the bias last, or else a support.
type explanation struct {
	set   *dataset.Set
	names []string
	// The points are rows of a file, patterns of a gate, or just numbered.
	file     *experiments.DataFile
	patterns bool

	weights []float64
	support []int
}

func (e *explanation) prove() error {
	var judge Judge
	v, err := judge.prove(context.Background(), e.set)
	if v == separable {
		e.weights = judge.plane.high
	} else {
		e.support = slices.Sorted(slices.Values(judge.support))
	}
	return err
}

func (e *explanation) biasLast(weights []float64) []float64 {
	if weights == nil || !e.set.Bias {
		return weights
	}
	return slices.Concat(weights[1:], weights[:1])
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func (e *explanation) separator() experiments.Finding {
	f := experiments.Finding{Title: "Separable: with these weights, y·(w·x) > 0 for every point", Header: []string{"input", "weight"}}
	var rounded plane
	if rounded.set(e.weights); !rounded.separates(context.Background(), e.set, false) {
		f.Title = "Separable, but so narrowly that these weights, which are rounded, may miss a point"
	}
	if e.set.Bias {
		f.Rows = append(f.Rows, []string{"bias", number(e.weights[e.set.Dims])})
	}
	for k, name := range e.names {
		if k == listed {
			f.Rows = append(f.Rows, []string{fmt.Sprintf("and %d more", len(e.names)-k), ""})
			break
		}
		f.Rows = append(f.Rows, []string{name, number(e.weights[k])})
	}
	return f
}

func (e *explanation) reason() string {
	if e.set.Bias {
		return "the convex hulls of their two classes meet"
	}
	return "a positive mix of their y·x is zero"
}

func (e *explanation) obstacle() experiments.Finding {
	f := experiments.Finding{Title: fmt.Sprintf("Not separable: no plane separates these %d points, as %s", len(e.support), e.reason())}
	if len(e.support) == 1 {
		f.Title = "Not separable: this point is the origin, which has no side without a bias"
	}
	dims := e.set.Dims
	f.Header = append([]string{"point", "label"}, e.names[:min(dims, listedInputs)]...)
	if dims > listedInputs {
		f.Header = append(f.Header, "…")
	}
	for n, point := range e.support {
		row := make([]string, len(f.Header))
		if f.Rows = append(f.Rows, row); n == listed {
			row[0] = fmt.Sprintf("and %d more", len(e.support)-n)
			break
		}
		row[0], row[1] = e.pointName(point), fmt.Sprintf("%+.0f", e.set.Y[point])
		for k, x := range e.set.X[point*dims:][:min(dims, listedInputs)] {
			row[2+k] = number(x)
		}
	}
	return f
}

func (e *explanation) pointName(point int) string {
	if e.set.Rows != nil {
		point = e.set.Rows[point]
	}
	switch {
	case e.file != nil:
		return fmt.Sprint("row ", dataset.RowNumber(e.file, point))
	case e.patterns:
		return fmt.Sprint("pattern ", point)
	}
	return strconv.Itoa(point + 1)
}
