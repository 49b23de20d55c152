package separability

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// Larger sets are thinned to about so many points.
const drawnPoints = 20000

// place puts a point of one dimension at the height of its label.
func (e *explanation) place(point int) (x, y float64) {
	if e.set.Dims == 1 {
		return e.set.X[point], e.set.Y[point]
	}
	return e.set.X[2*point], e.set.X[2*point+1]
}

// figures draws a set of one or two dimensions.
func (e *explanation) figures(learned []float64) []experiments.Figure {
	if e.set.Dims > 2 {
		return nil
	}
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
	return []experiments.Figure{f}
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
