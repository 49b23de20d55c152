package separability

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/dataset"
)

// Tables list at most so many weights or points, and so many inputs of a point.
const (
	listed       = 60
	listedInputs = 6
	drawnPoints  = 20000
)

// Explain shows the proof for one run: a separating plane, or the few points
// that no plane separates. In one or two dimensions it also draws them.
// Learned, if not nil, is another plane to draw, with its bias first.
func Explain(cell *experiments.Cell, seed int64, learned []float64) (detail experiments.Detail, err error) {
	var w worker
	if err := w.drawer.Use(cell); err != nil {
		return detail, err
	}
	set := w.drawer.Set(seed)
	v, err := w.judge.prove(context.Background(), set)
	if err != nil {
		return detail, err
	}
	e := explanation{cell: cell, set: set, names: dataset.InputNames(cell)}
	if v == separable {
		e.weights = w.judge.weights
		detail.Findings = append(detail.Findings, e.plane())
	} else {
		e.support = slices.Sorted(slices.Values(w.judge.support))
		detail.Findings = append(detail.Findings, e.obstacle())
	}
	if set.Dims <= 2 {
		if learned != nil && set.Bias {
			learned = append(slices.Clone(learned[1:]), learned[0])
		}
		detail.Figures = append(detail.Figures, e.figure(learned))
	}
	return detail, nil
}

// explanation holds weights, with the bias last, or else a support.
type explanation struct {
	cell    *experiments.Cell
	set     *dataset.Set
	names   []string
	weights []float64
	support []int
}

func number(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func (e *explanation) plane() experiments.Finding {
	f := experiments.Finding{Title: "Separable: with these weights, y·(w·x) > 0 for every point", Header: []string{"input", "weight"}}
	for range new(checker).doubtful(context.Background(), e.set, e.weights) {
		f.Title = "Separable, but so narrowly that these weights, which are rounded, may miss a point"
		break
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
	case e.cell.Has("data"):
		return fmt.Sprint("row ", dataset.RowNumber(e.cell.File("data"), point))
	case e.cell.Has("gate"):
		return fmt.Sprint("pattern ", point)
	}
	return strconv.Itoa(point + 1)
}

// place puts a point of one dimension at the height of its label.
func (e *explanation) place(point int) (x, y float64) {
	if e.set.Dims == 1 {
		return e.set.X[point], e.set.Y[point]
	}
	return e.set.X[2*point], e.set.X[2*point+1]
}

func (e *explanation) figure(learned []float64) experiments.Figure {
	f := experiments.Figure{Name: "points", Title: "The points and a line that separates them",
		X: experiments.Axis{Label: e.names[0]}, Y: experiments.Axis{Label: "label"}}
	if e.set.Dims == 2 {
		f.Y.Label = e.names[1]
	}
	classes := []experiments.Series{{Label: "label +1", Mark: experiments.Points}, {Label: "label −1", Mark: experiments.Points, Colour: 1}}
	xs, ys := []float64{}, []float64{}
	if !e.set.Bias {
		xs, ys = append(xs, 0), append(ys, 0)
	}
	var notes []string
	if e.set.Points > drawnPoints {
		notes = append(notes, fmt.Sprintf("About %d of the %d points are drawn.", drawnPoints, e.set.Points))
	}
	for point := range e.set.Points {
		if point%(e.set.Points/drawnPoints+1) != 0 && !slices.Contains(e.support, point) {
			continue
		}
		class := &classes[int(1-e.set.Y[point])/2]
		x, y := e.place(point)
		class.X, class.Y, xs, ys = append(class.X, x), append(class.Y, y), append(xs, x), append(ys, y)
		if e.set.Points > 1000 {
			class.Mark = experiments.Dots
		}
	}
	f.Series = slices.DeleteFunc(classes, func(s experiments.Series) bool { return s.X == nil })
	frame(&f.X, xs)
	frame(&f.Y, ys)

	addLine := func(label string, mark experiments.Mark, colour int, weights []float64) {
		if line := e.line(&f, weights); len(line.X) > 1 {
			line.Label, line.Mark, line.Colour = label, mark, colour
			f.Series = append(f.Series, line)
		} else {
			notes = append(notes, fmt.Sprintf("The %s lies outside the picture.", label))
		}
	}
	if e.weights == nil {
		f.Title = "The points, and the few that no line separates"
		notes = append(notes, fmt.Sprintf("No line separates the ringed points, as %s.", e.reason()))
		f.Series = append(f.Series, e.hulls()...)
	} else {
		addLine("separating line", map[bool]experiments.Mark{false: experiments.Dashed}[learned == nil], 2, e.weights)
	}
	if learned != nil {
		addLine("learned line", experiments.Line, 3, learned)
	}
	f.Caption = strings.Join(notes, " ")
	return f
}

// frame sets an axis a little wider than the values.
func frame(axis *experiments.Axis, values []float64) {
	low, high := slices.Min(values), slices.Max(values)
	room := high/8 - low/8
	if room == 0 {
		room = max(math.Abs(high)/8, 1)
	}
	axis.Min, axis.Max = max(low-room, -math.MaxFloat64), min(high+room, math.MaxFloat64)
}

// line is where w·x = 0 crosses the figure's frame.
func (e *explanation) line(f *experiments.Figure, weights []float64) (line experiments.Series) {
	var w [3]float64
	copy(w[:], weights[:e.set.Dims])
	if e.set.Bias {
		w[2] = weights[e.set.Dims]
	}
	corners := [][2]float64{{f.X.Min, f.Y.Min}, {f.X.Max, f.Y.Min}, {f.X.Max, f.Y.Max}, {f.X.Min, f.Y.Max}}
	for i, p := range corners {
		q := corners[(i+1)%len(corners)]
		from, to := w[0]*p[0]+w[1]*p[1]+w[2], w[0]*q[0]+w[1]*q[1]+w[2]
		if share := from / (from - to); (from < 0) != (to < 0) && !math.IsNaN(share) {
			line.X, line.Y = append(line.X, p[0]+share*(q[0]-p[0])), append(line.Y, p[1]+share*(q[1]-p[1]))
		}
	}
	return line
}

// hulls rings the support, and joins its points of each class: to each other,
// or to the origin if there is no bias.
func (e *explanation) hulls() []experiments.Series {
	series := []experiments.Series{{Mark: experiments.Dashed}, {Mark: experiments.Dashed, Colour: 1},
		{Label: "the proof", Mark: experiments.Rings, Colour: 2}}
	for n, point := range e.support {
		x, y := e.place(point)
		series[2].X, series[2].Y = append(series[2].X, x), append(series[2].Y, y)
		edges := &series[int(1-e.set.Y[point])/2]
		join := func(toX, toY float64) {
			edges.X, edges.Y = append(edges.X, x, toX, math.NaN()), append(edges.Y, y, toY, math.NaN())
		}
		if !e.set.Bias {
			join(0, y*float64(2-e.set.Dims))
			continue
		}
		for _, other := range e.support[:n] {
			if e.set.Y[other] == e.set.Y[point] {
				join(e.place(other))
			}
		}
	}
	return slices.DeleteFunc(series, func(s experiments.Series) bool { return s.X == nil })
}
