package datafile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

func readParquet(path string) (*experiments.DataFile, error) {
	names, columns, err := columnar.ReadColumns(path, MaxValues)
	if err != nil {
		return nil, err
	}
	file := &experiments.DataFile{}
	for i, stored := range columns {
		column := fromTexts(stored.Texts)
		if stored.Type == experiments.Float {
			column = fromFloats(stored.Floats)
		}
		column.Name = strings.TrimSpace(names[i])
		file.Columns = append(file.Columns, column)
	}
	if len(columns) > 0 {
		file.Lines = rowNumbers(columns[0].Len())
	}
	return file, nil
}

func fromFloats(numbers []float64) experiments.DataColumn {
	column := experiments.DataColumn{Numbers: numbers}
	if !slices.ContainsFunc(numbers, func(x float64) bool { return math.IsNaN(finite(x, nil)) }) {
		return column
	}
	column.Texts = make([]string, len(numbers))
	for row, x := range numbers {
		if !math.IsNaN(x) {
			column.Texts[row], numbers[row] = strconv.FormatFloat(x, 'g', -1, 64), finite(x, nil)
		}
	}
	return column
}

func fromTexts(texts []string) experiments.DataColumn {
	column := experiments.DataColumn{Numbers: make([]float64, len(texts))}
	for row := range texts {
		texts[row] = strings.TrimSpace(texts[row])
		if column.Numbers[row] = finite(strconv.ParseFloat(texts[row], 64)); math.IsNaN(column.Numbers[row]) {
			column.Texts = texts
		}
	}
	return column
}
