package dataset

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
)

// file makes a table from a header and rows, with cells parted by commas.
func file(header string, rows ...string) *experiments.DataFile {
	f := &experiments.DataFile{Path: "my.csv", Digest: header + strings.Join(rows, "/")}
	for name := range strings.SplitSeq(header, ",") {
		f.Columns = append(f.Columns, experiments.DataColumn{Name: name})
	}
	for i, row := range rows {
		f.Lines = append(f.Lines, i+2)
		for k, text := range strings.Split(row, ",") {
			number, err := strconv.ParseFloat(text, 64)
			if err != nil {
				number = math.NaN()
			}
			f.Columns[k].Numbers, f.Columns[k].Texts = append(f.Columns[k].Numbers, number), append(f.Columns[k].Texts, text)
		}
	}
	return f
}

var flowers = file("size,Species,age", "1,iris,4", "2,Rose,5", "3,tulip,6", "4,rose,7")

func TestCellsThatMeanTheSameAreOne(t *testing.T) {
	for _, pair := range [][2]params{
		{{}, {"points": 5}},
		{{"alpha": 1.5}, {"points": 5}},
		{{"alpha": 1.15, "dims": 10, "bias": false}, {"points": 12, "dims": 10, "bias": false}},
		{{"gate": "not"}, {"gate": "NOT", "arity": 1, "points": 2, "dims": 1}},
		{{"data": flowers, "label_column": "species", "positive": "rose"}, {"data": flowers, "label_column": "2", "positive": "rose", "points": 4}},
		{{"data": flowers, "label_column": "2", "positive": "rose", "test_points": 1}, {"data": flowers, "label_column": "2", "positive": "rose", "test_points": 1, "alpha": 1}},
	} {
		a, b := kindtest.Cell(t, kind, pair[0]), kindtest.Cell(t, kind, pair[1])
		if a.ID != b.ID || a.Float("alpha") != float64(a.Int("points"))/float64(ShapeOf(a).Weights()) {
			t.Errorf("%v resolves to %v, and %v to %v", pair[0], a.Values, pair[1], b.Values)
		}
		for name, value := range pair[1] {
			if accepted, _ := kind.Params[kind.ParamIndex(name)].Accept(value); !a.Matches(name, accepted) {
				t.Errorf("%v does not match %s=%v", pair[0], name, value)
			}
		}
	}
}

func TestLabelsAsPeopleWriteThem(t *testing.T) {
	for _, given := range []params{
		{"data": file("x,y", "1,+1", "2,-1.0", "3,1")}, {"data": file("x,y", "1,1", "2,0", "3,1.0")},
		{"data": file("x,y", "1,TRUE", "2,False", "3,true")}, {"data": file("y,x", "Yes,1", "NO,2", "yes,3"), "label_column": " Y "},
		{"data": file("x,y", "1,2.0", "2,1", "3,2"), "positive": "2"}, {"data": file("x,y", "1,0", "2,1", "3,0"), "positive": "0"},
		{"data": file("x,y", "1,Cat", "2,dog", "3,cat"), "positive": "CAT"},
	} {
		set := use(t, new(Drawer), given).Set(9)
		if !slices.Equal(set.X, []float64{1, 2, 3}) || !slices.Equal(set.Y, []float64{1, -1, 1}) || !set.Shared || set.Reach != 3 || !set.Whole {
			t.Errorf("%v: got %+v", given["data"], set)
		}
	}
}

func TestMistakesNameTheParameterAndTheCause(t *testing.T) {
	for _, test := range []struct {
		given       params
		param, text string
	}{
		{params{"alpha": 2, "points": 6}, "alpha", "keep one"},
		{params{"alpha": 0.1}, "alpha", "gives 0 points"},
		{params{"points": 1e6, "dims": 1000}, "points", "over the limit"},
		{params{"rng": "numpy", "inputs": "gaussian"}, "rng", "rng: native"},
		{params{"test_points": 10}, "test_points", "labels: teacher"},
		{params{"arity": 3}, "arity", "needs gate"},
		{params{"positive": "a"}, "positive", "needs data"},
		{params{"gate": "16"}, "gate", "0 to 15"},
		{params{"gate": "or", "inputs": "binary"}, "inputs", "does not apply"},
		{params{"gate": "or", "dims": 3}, "dims", "has 2 inputs"},
		{params{"gate": "or", "points": 5}, "points", "the 4 rows"},
		{params{"gate": "or", "points": 3, "test_points": 2}, "points", "2 test_points"},
		{params{"gate": "or", "data": flowers}, "gate", "keep one"},
		{params{"data": file("y", "1")}, "data", "a column of inputs"},
		{params{"data": file("a,b,y", "1,2,1", "3,,0")}, "data", `my.csv, row 3, column 2 ("b"): the cell is empty`},
		{params{"data": file("a,b,y", "1,2,1", "3,4,0", "n.d.,4,0")}, "data", `row 4, column 1 ("a"): "n.d." is not a finite number`},
		{params{"data": file(",", "1,1", "NaN,0")}, "data", `row 3, column 1: "NaN"`},
		{params{"data": file("a,y", "1,1", "2,0", "3,-1")}, "data", `row 4, column 2 ("y"): "-1" is a third class`},
		{params{"data": file("a,y", "1,yes", "2,no", "3,maybe")}, "data", `"maybe" is a third class`},
		{params{"data": file("a,y", "1,0", "2,-1")}, "data", "not a pair"},
		{params{"data": file("a,y", "1,1", "2,2")}, "data", "set positive"},
		{params{"data": file("a,y", "1,cat", "2,"), "positive": "cat"}, "data", `row 3, column 2 ("y"): the label is empty`},
		{params{"data": file("a,y", "1,cat", "2,NaN"), "positive": "cat"}, "data", "missing"},
		{params{"data": flowers}, "data", "set label_column"},
		{params{"data": flowers, "label_column": "kind"}, "label_column", `"size", "Species", "age"`},
		{params{"data": file("y,Y,y", "1,1,1"), "label_column": "y"}, "label_column", "both named"},
		{params{"data": flowers, "label_column": "2", "positive": "daisy"}, "positive", `"iris", "rose", "tulip"`},
	} {
		_, err := kind.CellOf(test.given)
		if blamed, ok := errors.AsType[*experiments.ParamError](err); !ok || blamed.Param != test.param || !strings.Contains(err.Error(), test.text) {
			t.Errorf("got %v, want %q about %s", err, test.text, test.param)
		}
	}
}
