package overview

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/neurosweep/neurosweep/experiments"
)

// Missing stands for a null value in a table.
const Missing = "-"

// plainDigits is the precision of a number that has no interval. Log ranges
// are rounded to as many digits.
const plainDigits = 6

// maxDecimals is where exponent form takes over.
const maxDecimals = 7

// Count writes "1 run" or "1,200 runs".
func Count[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Number is the value of a numeric parameter, and NaN for any other.
func Number(value any) float64 {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case float64:
		return v
	}
	return math.NaN()
}

// Value writes a parameter or a result for reading, without its unit.
func Value(value any) string {
	switch v := value.(type) {
	case nil:
		return Missing
	case float64:
		return Significant(v, plainDigits)
	case *experiments.DataFile:
		return v.Path
	}
	return fmt.Sprint(value)
}

// Quantity is [Value] with the parameter's unit.
func Quantity(param *experiments.Param, value any) string {
	if value == nil || param.Unit == "" {
		return Value(value)
	}
	if ms := Number(value); param.Unit == experiments.Millisecond && ms != 0 && math.Mod(ms, 1000) == 0 {
		return Value(ms/1000) + " s"
	}
	return Value(value) + " " + string(param.Unit)
}

// Significant rounds to so many digits, but keeps the whole part of a number
// of ordinary size. It drops trailing zeros.
func Significant(x float64, digits int) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x):
		return Missing
	case size >= math.Pow10(digits)-0.5 && size < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// decimalsFor is how many decimals show so many significant digits of x.
func decimalsFor(x float64, digits int) int { return digits - 1 - int(math.Floor(math.Log10(x))) }

// rounded writes x to so many decimals, in exponent form if they are many.
func rounded(x float64, decimals int) string {
	if decimals > maxDecimals && x != 0 || math.Abs(x) >= 1e15 {
		digits := decimals - decimalsFor(min(math.Abs(x), math.MaxFloat64), 0)
		return Significant(x, min(max(digits, 1), plainDigits+3))
	}
	return strconv.FormatFloat(x, 'f', min(max(decimals, 0), maxDecimals), 64)
}

// Printable spells out the characters that would act on a terminal, reorder
// text or break an XML file.
func Printable(text string) string {
	harmful := func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
	}
	var clean strings.Builder
	for _, r := range text {
		if r >= ' ' && r <= '~' || !harmful(r) {
			clean.WriteRune(r)
		} else {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return clean.String()
}

// ShellWord quotes one word for a shell. Characters that are not [Printable]
// are spelled as bytes between $' and ', which bash, zsh and POSIX 2024 read.
func ShellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:"
	switch {
	case word != "" && word[0] != '=' && strings.Trim(word, plain) == "":
		return word
	case Printable(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var spelled strings.Builder
	for _, b := range []byte(word) {
		if strings.IndexByte(plain, b) >= 0 {
			spelled.WriteByte(b)
		} else {
			fmt.Fprintf(&spelled, `\%03o`, b)
		}
	}
	return "$'" + spelled.String() + "'"
}
