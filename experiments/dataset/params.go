// Package dataset declares and draws the labelled points that the perceptron
// kinds share. For the same parameters and seed, each of them meets the same set.
package dataset

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

const (
	maxPoints      = 1e8
	maxDims        = 1e6
	maxValues      = 250_000_000
	maxTeacherDims = 1000 // the plane through fresh inputs costs dims³
)

// Params declares the parameters of a data set.
func Params() []experiments.Param {
	const (
		integer = experiments.Int
		text    = experiments.Text
	)
	return []experiments.Param{
		{Name: "points", Type: integer, Range: experiments.Between(1, maxPoints), DefaultDoc: "5, or every row of data or gate",
			Doc: "The number of points. With data or gate, each seed draws so many of the rows. points × dims is at most 2.5e8."},
		{Name: "alpha", Label: "points per weight", Type: experiments.Float, Range: experiments.Positive(maxPoints), DefaultDoc: "points per weight",
			Doc: "Points per weight, instead of points. It is rounded half up to a count, and both columns hold what was used."},
		{Name: "dims", Label: "dimensions", Type: integer, Default: 2, Range: experiments.Between(1, maxDims),
			Doc: "The inputs of a point. It comes from data or arity where those are given."},
		{Name: "bias", Type: experiments.Bool, Default: true,
			Doc: "Adds a constant input of 1, so that a unit has dims + 1 weights."},
		{Name: "inputs", Type: text, Default: "uniform", Choices: []string{"uniform", "centered", "gaussian", "binary"},
			Doc: "How inputs are drawn: uniform on [0, 1), centered on [-1, 1), standard gaussian, or binary ±1."},
		{Name: "labels", Type: text, Default: "random", Choices: []string{"random", "teacher", "teacher-points"},
			Doc: "random is ±1 by a fair coin. teacher is the side of a random plane through the centre of the inputs, and " +
				"teacher-points that of the plane through dims fresh inputs. Without a bias, a teacher passes through the origin."},
		{Name: "label_noise", Label: "label noise", Type: experiments.Float, Default: 0, Range: experiments.Between(0, 1),
			Doc: "The chance that a label is flipped, in training and test points alike."},
		{Name: "rng", Type: text, Default: "native", Choices: []string{"native", "numpy"},
			Doc: "numpy draws what np.random.seed(seed) gives: rand(points) for each coordinate in turn, choice([-1, 1], points), " +
				"then rand(weights) * 0.01 with the bias weight first."},
		{Name: "data", Type: experiments.File, DefaultDoc: "none",
			Doc: "A CSV, TSV or Parquet file with a point in each row."},
		{Name: "label_column", Type: text, DefaultDoc: "the last",
			Doc: "The column of data that holds the labels, by name or by number from 1. All others are inputs."},
		{Name: "positive", Type: text, DefaultDoc: "1, true or yes",
			Doc: "The class of data to set against the rest. It is not needed for ±1, 0/1, true/false or yes/no."},
		GateParam("A truth table on 0/1 inputs as the data set"),
		{Name: "arity", Type: integer, Range: experiments.Between(1, maxArity), DefaultDoc: "2, or 1 for not and identity",
			Doc: "The inputs of gate."},
	}
}

// TestPoints is the parameter of kinds that measure a test error.
var TestPoints = experiments.Param{
	Name: "test_points", Type: experiments.Int, Default: 0, Range: experiments.Between(0, maxPoints),
	Doc: "Fresh points from the teacher, or rows of data or gate that are held out, on which the test error is measured.",
}

// Shape is the size of a data set.
type Shape struct {
	Points, Dims int
	Bias         bool
}

// ShapeOf reads the shape of a cell.
func ShapeOf(c *experiments.Cell) Shape { return Shape{c.Int("points"), c.Int("dims"), c.Bool("bias")} }

// Weights counts the inputs and the bias.
func (s Shape) Weights() int {
	if s.Bias {
		return s.Dims + 1
	}
	return s.Dims
}

func testPoints(c *experiments.Cell) int {
	if c.Kind.ParamIndex(TestPoints.Name) < 0 {
		return 0
	}
	return c.Int(TestPoints.Name)
}

// Resolve is the part of a kind's Resolve that concerns [Params] and [TestPoints].
func Resolve(d *experiments.Draft) error {
	if err := checkSource(d); err != nil {
		return err
	}
	resolve := resolveDrawn
	switch {
	case d.Has("data"):
		resolve = resolveData
	case d.Has("gate"):
		resolve = resolveGate
	}
	if err := resolve(d); err != nil {
		return err
	}
	shape := ShapeOf(&d.Cell)
	if shape.Points*shape.Dims > maxValues {
		return experiments.ParamErrorf(sizeParam(d), "%d points in %d dimensions are over the limit of %d values; lower points or dims",
			shape.Points, shape.Dims, maxValues)
	}
	d.Set("alpha", float64(shape.Points)/float64(shape.Weights()))
	return nil
}

// checkSource refuses parameters that the source of the points would ignore.
func checkSource(d *experiments.Draft) error {
	for _, pair := range [][2]string{{"label_column", "data"}, {"positive", "data"}, {"arity", "gate"}} {
		if d.Has(pair[0]) && !d.Has(pair[1]) {
			return experiments.ParamErrorf(pair[0], "%s needs %s; add that or remove %[1]s", pair[0], pair[1])
		}
	}
	if d.Has("data") && d.Has("gate") {
		return experiments.ParamErrorf("gate", "data and gate each give the points; keep one of them")
	}
	for _, source := range []string{"data", "gate"} {
		if !d.Has(source) {
			continue
		}
		for _, name := range []string{"inputs", "labels"} {
			if d.Given(name) {
				return experiments.ParamErrorf(name, "%s does not apply, because %s gives the points and their labels; remove it", name, source)
			}
			d.Set(name, nil)
		}
		if d.Text("rng") == "numpy" {
			return experiments.ParamErrorf("rng", "rng: numpy draws its own points; remove it or %s", source)
		}
	}
	return nil
}

func resolveDrawn(d *experiments.Draft) error {
	labels := d.Text("labels")
	switch {
	case d.Text("rng") == "numpy" && (d.Text("inputs") != "uniform" || labels != "random"):
		return experiments.ParamErrorf("rng", "rng: numpy draws uniform inputs with random labels; use rng: native for others")
	case labels == "random" && testPoints(&d.Cell) > 0:
		return experiments.ParamErrorf(TestPoints.Name, "random labels leave nothing to test; set labels: teacher, or give data")
	case labels == "teacher-points" && d.Int("dims") > maxTeacherDims:
		return experiments.ParamErrorf("dims", "teacher-points takes at most %d dims; use labels: teacher for more", maxTeacherDims)
	}
	return resolvePoints(d, 5)
}

func resolvePoints(d *experiments.Draft, fallback int) error {
	if !d.Given("alpha") {
		d.Fill("points", fallback)
		return nil
	}
	if d.Given("points") {
		return experiments.ParamErrorf("alpha", "alpha and points each give the number of points; keep one of them")
	}
	weights := ShapeOf(&d.Cell).Weights()
	points := experiments.CountOf(d.Float("alpha"), weights)
	if points < 1 || points > maxPoints {
		return experiments.ParamErrorf("alpha", "alpha of %s with %d weights gives %d points; it must give from 1 to %.0f",
			d.Format("alpha"), weights, points, maxPoints)
	}
	d.Set("points", points)
	return nil
}

// resolveTable sizes a set that is taken from a table of rows.
func resolveTable(d *experiments.Draft, source string, rows, dims int) error {
	if d.Given("dims") && d.Int("dims") != dims {
		return experiments.ParamErrorf("dims", "dims is %d, but %s has %d inputs; remove dims", d.Int("dims"), source, dims)
	}
	d.Set("dims", dims)
	held := testPoints(&d.Cell)
	if held >= rows {
		return experiments.ParamErrorf(TestPoints.Name, "test_points must be below the %d rows of %s, not %d", rows, source, held)
	}
	if err := resolvePoints(d, rows-held); err != nil {
		return err
	}
	switch points := d.Int("points"); {
	case points > rows:
		return experiments.ParamErrorf(sizeParam(d), "%d points are more than the %d rows of %s", points, rows, source)
	case points+held > rows:
		return experiments.ParamErrorf(sizeParam(d), "%d points and %d test_points are more than the %d rows of %s", points, held, rows, source)
	}
	return nil
}

// sizeParam is the parameter to blame for the number of points.
func sizeParam(d *experiments.Draft) string {
	names := []string{"alpha", "points", "data", "gate", "dims"}
	return names[max(slices.IndexFunc(names, d.Given), 0)]
}

// SeedLimit is a kind's SeedLimit: NumPy's seeds have 32 bits.
func SeedLimit(c *experiments.Cell) int64 {
	if c.Text("rng") == "numpy" {
		return 1 << 32
	}
	return 0
}

// Cost estimates the drawing of one run's points, test points included.
func Cost(c *experiments.Cell) experiments.Cost {
	shape := ShapeOf(c)
	values := float64(shape.Points) * float64(shape.Dims+1)
	cost := experiments.Cost{
		Nanos: 2 + 0.25*(values+float64(testPoints(c))*float64(shape.Dims+4)),
		Bytes: 1<<18 + int64(16*values), Lanes: 1,
	}
	switch {
	case c.Text("rng") == "numpy":
		cost.Nanos = 2500 + 6*values
	case Shared(c):
		cost.Nanos = 2
	case !c.Has("inputs"):
		cost.Nanos += 40 + 5*float64(shape.Points)
	case shape.fitsLanes():
		cost.Lanes = Lanes
	}
	if c.Text("labels") == "teacher-points" {
		cost.Nanos += 50 + math.Pow(float64(shape.Dims), 3)/6
		cost.Bytes += int64(16 * shape.Dims * shape.Dims)
	}
	return cost
}

// Shared reports whether every seed of the cell has the same set: all rows of
// a file or gate, without noise.
func Shared(c *experiments.Cell) bool {
	rows := 0
	if c.Has("gate") {
		rows = 1 << c.Int("arity")
	} else if file := c.File("data"); file != nil && len(file.Columns) > 0 {
		rows = len(file.Columns[0].Numbers)
	}
	return c.Int("points") == rows && c.Float("label_noise") == 0
}
