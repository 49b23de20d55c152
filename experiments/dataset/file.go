package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

func resolveData(d *experiments.Draft) error {
	file := d.File("data")
	if file.Columns == nil { // a stored cell, whose file is not loaded
		return resolvePoints(d, d.Int("points"))
	}
	table, err := fileTable(&d.Cell)
	if err != nil {
		return err
	}
	// However a column is named, it is the same cell.
	column, _ := labelColumn(file, d.Text("label_column"))
	if name := file.Columns[column].Name; column == len(file.Columns)-1 {
		d.Set("label_column", nil)
	} else if again, err := labelColumn(file, name); err == nil && again == column {
		d.Set("label_column", name)
	}
	return resolveTable(d, file.Path, table.Points, table.Dims)
}

// fileTable is the whole of the cell's file, read once for all cells.
func fileTable(c *experiments.Cell) (*Set, error) {
	file := c.File("data")
	if len(file.Columns) < 2 || len(file.Columns[0].Numbers) == 0 {
		return nil, experiments.ParamErrorf("data", "%s needs at least one row, a column of inputs and a column of labels", file.Path)
	}
	column, err := labelColumn(file, c.Text("label_column"))
	if err != nil {
		return nil, err
	}
	type inputsKey struct{ column int }
	type labelsKey struct {
		column   int
		positive string
	}
	positive := strings.TrimSpace(c.Text("positive"))
	return file.Derived(labelsKey{column, positive}, func() (*Set, error) {
		inputs, err := file.Derived(inputsKey{column}, func() (Set, error) { return readInputs(file, column) })
		if err != nil {
			return nil, err
		}
		inputs.Y, err = readLabels(file, column, positive)
		return &inputs, err
	})
}

func labelColumn(file *experiments.DataFile, wanted string) (int, error) {
	if wanted = strings.TrimSpace(wanted); wanted == "" {
		return len(file.Columns) - 1, nil
	}
	var names []string
	var exact, alike []int
	for k, column := range file.Columns {
		if column.Name == wanted {
			exact = append(exact, k)
		}
		if strings.EqualFold(column.Name, wanted) {
			alike = append(alike, k)
		}
		if column.Name != "" {
			names = append(names, column.Name)
		}
	}
	number, err := strconv.Atoi(wanted)
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) > 1:
		return 0, experiments.ParamErrorf("label_column", "columns %d and %d of %s are both named %q; give the number of one",
			alike[0]+1, alike[1]+1, file.Path, wanted)
	case err == nil && number >= 1 && number <= len(file.Columns):
		return number - 1, nil
	case len(names) == 0:
		return 0, experiments.ParamErrorf("label_column", "%s has no header, so label_column must be a number from 1 to %d, not %q",
			file.Path, len(file.Columns), wanted)
	}
	return 0, experiments.ParamErrorf("label_column", "%s has no column %q; give a number from 1 to %d or one of %s",
		file.Path, wanted, len(file.Columns), firstFew(names))
}

func firstFew(names []string) string {
	const shown = 12
	if len(names) > shown {
		return firstFew(names[:shown]) + ", …"
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.40q", name)
	}
	return strings.Join(quoted, ", ")
}

// cellError blames one cell of the file.
func cellError(file *experiments.DataFile, row, column int, format string, args ...any) error {
	place := fmt.Sprintf("%s, row %d, column %d", file.Path, RowNumber(file, row), column+1)
	if name := file.Columns[column].Name; name != "" {
		place += fmt.Sprintf(" (%.40q)", name)
	}
	return experiments.ParamErrorf("data", "%s: %s", place, fmt.Sprintf(format, args...))
}

// RowNumber is the number by which the user knows a row of the file.
func RowNumber(file *experiments.DataFile, row int) int {
	if row < len(file.Lines) {
		return file.Lines[row]
	}
	return row + 1
}

func cellText(column *experiments.DataColumn, row int) string {
	if column.Texts != nil {
		return column.Texts[row]
	}
	return strconv.FormatFloat(column.Numbers[row], 'g', -1, 64)
}

func readInputs(file *experiments.DataFile, labels int) (Set, error) {
	rows, dims := len(file.Columns[0].Numbers), len(file.Columns)-1
	if dims > maxDims || rows*dims > maxValues {
		return Set{}, experiments.ParamErrorf("data", "%s has %d rows of %d inputs; the limits are %.0f inputs and %d values",
			file.Path, rows, dims, maxDims, maxValues)
	}
	table := Set{Points: rows, Dims: dims, Whole: true, X: make([]float64, 0, rows*dims)}
	for row := range rows {
		for k := range file.Columns {
			if k == labels {
				continue
			}
			x := file.Columns[k].Numbers[row]
			if math.IsNaN(x) || math.IsInf(x, 0) {
				return Set{}, notANumber(file, row, k)
			}
			table.X = append(table.X, x)
			table.Whole = table.Whole && x == math.Trunc(x)
			if math.Abs(x) > table.Reach {
				table.Reach = math.Abs(x)
			}
		}
	}
	return table, nil
}

func notANumber(file *experiments.DataFile, row, k int) error {
	column := &file.Columns[k]
	switch text := cellText(column, row); {
	case text == "":
		return cellError(file, row, k, "the cell is empty; fill it in or remove the row")
	case !slices.ContainsFunc(column.Numbers, func(x float64) bool { return !math.IsNaN(x) }):
		return cellError(file, row, k, "%.40q is not a number; remove the column, or set label_column if it holds the labels", text)
	default:
		return cellError(file, row, k, "%.40q is not a finite number; correct it or remove the row", text)
	}
}

// class is a label, in one spelling for each number and letter case.
func class(text string, number float64) string {
	if math.IsNaN(number) {
		return strings.ToLower(text)
	}
	return strconv.FormatFloat(number+0, 'g', -1, 64)
}

var knownClasses = map[string]bool{"1": true, "-1": false, "0": false, "true": true, "false": false, "yes": true, "no": false}

func readLabels(file *experiments.DataFile, k int, positive string) ([]float64, error) {
	column, wanted := &file.Columns[k], strings.ToLower(positive)
	if number, err := strconv.ParseFloat(positive, 64); err == nil {
		wanted = class(positive, number)
	}
	labels := make([]float64, len(column.Numbers))
	var classes []string // the first few
	for row, number := range column.Numbers {
		text := cellText(column, row)
		name := class(text, number)
		if slices.Contains([]string{"", "nan", "na", "n/a", "#n/a", "null"}, name) && (name != wanted || name == "") {
			return nil, cellError(file, row, k, "the label is empty or missing (%q); fill it in or remove the row", text)
		}
		if len(classes) < 20 && !slices.Contains(classes, name) {
			classes = append(classes, name)
		}
		isPositive, known := knownClasses[name]
		switch {
		case positive != "":
			isPositive = name == wanted || strings.EqualFold(text, positive)
		case len(classes) > 2:
			return nil, cellError(file, row, k, "%.40q is a third class, after %s; correct it, or set positive to one class against the rest",
				text, firstFew(classes[:2]))
		case !known:
			return nil, cellError(file, row, k, "the label %.40q is none of ±1, 0/1, true/false and yes/no; "+
				"set positive to one class against the rest, or label_column if the labels are elsewhere", text)
		case len(classes) == 2 && knownClasses[classes[0]] == knownClasses[classes[1]]:
			return nil, cellError(file, row, k, "the classes %s are not a pair such as ±1, 0/1, true/false or yes/no; "+
				"correct them, or set positive to one class against the rest", firstFew(classes))
		}
		labels[row] = sign(isPositive)
	}
	if positive != "" && !slices.Contains(labels, 1) {
		return nil, experiments.ParamErrorf("positive", "no label in %s is %q; its classes are %s", file.Path, positive, firstFew(classes))
	}
	return labels, nil
}

// InputName is x1, x2 and so on.
func InputName(k int) string { return fmt.Sprint("x", k+1) }

// InputNames names the cell's inputs: by the header of its file, if it has one.
func InputNames(c *experiments.Cell) []string {
	names := make([]string, c.Int("dims"))
	file, labels := c.File("data"), 0
	if file != nil {
		labels, _ = labelColumn(file, c.Text("label_column"))
	}
	for k := range names {
		names[k] = InputName(k)
		if column := k; file != nil {
			if k >= labels {
				column++
			}
			names[k] = cmp.Or(file.Columns[column].Name, names[k])
		}
	}
	return names
}
