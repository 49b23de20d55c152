package experiments

// Chart asks for a picture of a sweep's summary. The report picks the axes
// from what the sweep varies, draws a curve for each value of the other varied
// parameters, and adds intervals and theory.
type Chart struct {
	// Name is part of the figure's file name.
	Name, Title string
	// Results go on the y axis together.
	Results []string
	// Along lists parameters for the x axis, best first. If the sweep varies
	// none of them, the report takes one that it does vary.
	Along []string
	// Against puts this result on the x axis instead, as in work against
	// precision. Each curve then follows the Along parameter.
	Against string
	// Across makes a heat map, with this parameter on the y axis. The chart is
	// left out unless the sweep varies both it and an Along parameter.
	Across     string
	LogX, LogY bool
	// Guides are reference lines, drawn when their parameter is the x axis.
	Guides []Guide
}

// Guide marks a value of a parameter, such as a capacity known from theory.
type Guide struct {
	Param, Label string
	At           float64
}

// Figure describes a picture, without drawing it.
type Figure struct {
	// Name is part of the figure's file name.
	Name, Title, Caption string
	X, Y                 Axis
	Series               []Series
}

// Axis describes an axis. If Min equals Max, the data set its range.
type Axis struct {
	Label    string
	Unit     Unit
	Log      bool
	Min, Max float64
}

// Mark is how a series is drawn.
type Mark uint8

// The marks of a series.
const (
	Line   Mark = iota
	Dashed      // theory, thresholds
	Points
	Rings // open circles around points to note
	Dots  // very many small points, as in a raster
	Bars  // a histogram: X holds the centres of equal bins
)

// Series is one set of marks. A NaN breaks a line.
type Series struct {
	// Label is the legend's entry, if not empty.
	Label string
	Mark  Mark
	// Colour numbers a colour of the report's palette.
	Colour int
	X, Y   []float64
}

// Recorded is one run with its recorded tables. A long table is a subset that
// is fit to draw: its first rows.
type Recorded struct {
	Cell *Cell
	Seed int64
	// Tables maps a table's name to its columns, in declared order.
	Tables map[string][]Column
}

// Detail is what `replay` shows of a run beyond its row and tables.
type Detail struct {
	Findings []Finding
	Figures  []Figure
}
