package datafile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var respell = strings.NewReplacer(",", ".", "−", "-")

// parseNumber is NaN unless the cell is a finite number, with either decimal mark.
func parseNumber(cell string) float64 {
	if cell == "" || cell[0] > '9' && cell[0] != "−"[0] {
		return math.NaN()
	}
	if comma := strings.IndexByte(cell, ','); cell[0] > '9' || comma >= 0 && len(cell) > 32 {
		cell = respell.Replace(cell)
	} else if comma >= 0 {
		var text [32]byte
		copy(text[:], cell)
		text[comma] = '.'
		return finite(strconv.ParseFloat(string(text[:len(cell)]), 64))
	}
	return finite(strconv.ParseFloat(cell, 64))
}

func finite(x float64, err error) float64 {
	if err != nil || math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

func isNumber(cell string) bool { return !math.IsNaN(parseNumber(cell)) }

// couldBeThousands matches 1,234 and 12.500, but not 0,123 or 1.25.
var couldBeThousands = regexp.MustCompile(`^[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}$`)

// markUse is how a file's numbers use the point, or the comma.
type markUse struct {
	// example is the first number with the mark, on this line.
	example string
	line    int
	// decimal is set once a number shows that the mark is not for thousands.
	decimal bool
}

func (m *markUse) note(mark byte, cell string, line int) {
	if m.decimal || strings.IndexByte(cell, mark) < 0 {
		return
	}
	if m.line == 0 {
		m.example, m.line = strings.Clone(cell), line
	}
	m.decimal = !couldBeThousands.MatchString(cell)
}

// checkMarks refuses a file whose numbers can be read in two ways. Semicolons
// go with decimal commas and other separators with points; the other pairings
// need a number that settles it.
func checkMarks(point, comma markUse, separator rune) error {
	if point.line > 0 && comma.line > 0 {
		return fmt.Errorf("row %d has %q but row %d has %q, so the decimal mark is ambiguous; use one mark throughout, and no thousands separators",
			point.line, point.example, comma.line, comma.example)
	}
	unusual := comma
	if separator == ';' {
		unusual = point
	}
	if unusual.line > 0 && !unusual.decimal {
		return fmt.Errorf("row %d: %q is ambiguous, as its mark could be decimal or separate thousands; save the file with commas between cells, decimal points and no thousands separators",
			unusual.line, unusual.example)
	}
	return nil
}
