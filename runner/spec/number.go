package spec

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// numberSyntax is decimal only, so 010 is ten. The JSON Schema shares it.
const numberSyntax = `[-+−]?(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]{1,3})?`

var (
	leadingNumber = regexp.MustCompile(`^` + numberSyntax)
	plainDigits   = strings.NewReplacer("_", "", "−", "-")
)

// units gives each spelling of a unit its size in the declared one.
var units = map[experiments.Unit]map[string]*big.Rat{
	experiments.Millisecond: {
		"ns": big.NewRat(1, 1e6), "us": big.NewRat(1, 1e3), "ms": big.NewRat(1, 1), "s": big.NewRat(1e3, 1),
		"usec": big.NewRat(1, 1e3), "msec": big.NewRat(1, 1), "sec": big.NewRat(1e3, 1),
		"min": big.NewRat(60e3, 1), "h": big.NewRat(3600e3, 1),
	},
	experiments.Millivolt: {"nV": big.NewRat(1, 1e6), "uV": big.NewRat(1, 1e3), "mV": big.NewRat(1, 1), "V": big.NewRat(1e3, 1)},
	experiments.Hertz:     {"mHz": big.NewRat(1, 1e3), "Hz": big.NewRat(1, 1), "kHz": big.NewRat(1e3, 1), "MHz": big.NewRat(1e6, 1)},
}

var micro = strings.NewReplacer("µ", "u", "μ", "u") // the micro sign and the Greek letter

// unitSize is nil for an unknown spelling. Letter case is free, except that
// milli is m and mega is M.
func unitSize(declared experiments.Unit, typed string) *big.Rat {
	if typed == string(declared) {
		return big.NewRat(1, 1)
	}
	typed = micro.Replace(typed)
	for name, size := range units[declared] {
		prefixMatters := name[0] == 'm' || name[0] == 'M'
		if strings.EqualFold(name, typed) && (!prefixMatters || name[0] == typed[0]) {
			return size
		}
	}
	return nil
}

func unitExamples(declared experiments.Unit) string {
	usual := map[experiments.Unit]string{
		experiments.Millisecond: "s, ms or us", experiments.Millivolt: "V, mV or uV", experiments.Hertz: "Hz or kHz",
	}
	return cmp.Or(usual[declared], string(declared))
}

// number reads a scalar exactly, in the declared unit.
func (n *node) number(name string, unit experiments.Unit) (*big.Rat, error) {
	const longest = 400
	digits := ""
	if n.shape == scalar && len(n.text) <= longest {
		digits = leadingNumber.FindString(n.text)
	}
	x, ok := new(big.Rat).SetString(plainDigits.Replace(digits))
	suffix := strings.TrimSpace(n.text[len(digits):])
	switch {
	case !ok || strings.ContainsAny(suffix, "0123456789") && suffix != string(unit):
		return nil, n.errorf("%s must be a number, not %s%s", name, n.describe(), numberFix(n.text))
	case unit == "" && suffix != "":
		return nil, n.errorf("%s is a plain number with no unit, not %s", name, n.describe())
	case unit != "" && suffix == "" && x.Sign() != 0:
		return nil, n.errorf("%s needs a unit: write %s (it takes %s)", name, quote(digits+" "+string(unit)), unitExamples(unit))
	case suffix != "":
		size := unitSize(unit, strings.TrimSpace(strings.TrimPrefix(suffix, "*")))
		if size == nil {
			return nil, n.errorf("%s takes %s, not %s", name, unitExamples(unit), quote(suffix))
		}
		x.Mul(x, size)
	}
	if f, _ := x.Float64(); math.IsInf(f, 0) || f == 0 && x.Sign() != 0 {
		return nil, n.errorf("%s of %s is beyond what a double can hold", name, n.describe())
	}
	return x, nil
}

func numberFix(text string) string {
	switch {
	case !leadingNumber.MatchString(text) && !strings.Contains(text, "("):
		return ""
	case strings.ContainsAny(text, "^*"):
		return "; write a power of ten as 1e6"
	case strings.ContainsAny(text[1:], ":-(") || strings.Contains(text, "..") || strings.Contains(text, " to "):
		return "; write a range as {from: 2, to: 20}"
	}
	return "; write numbers as 0.5, 1000 or 1e3, and a list as [1, 2]"
}

// whole reads a whole number from least to most.
func (n *node) whole(name string, least, most int64) (int64, error) {
	x, err := n.number(name, "")
	if err != nil {
		return 0, err
	}
	if err := checkWhole(name, n.text, x, least, most); err != nil {
		return 0, n.errorf("%w", err)
	}
	return x.Num().Int64(), nil
}

func checkWhole(name, typed string, x *big.Rat, least, most int64) error {
	switch {
	case !x.IsInt():
		return fmt.Errorf("%s must be a whole number, not %s", name, typed)
	case x.Num().Cmp(big.NewInt(least)) < 0:
		return fmt.Errorf("%s must be at least %s, not %s", name, amount(float64(least)), typed)
	case x.Num().Cmp(big.NewInt(most)) > 0:
		return fmt.Errorf("%s of %s is over the limit of %s", name, typed, amount(float64(most)))
	}
	return nil
}

var truthWords = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (n *node) truth() (value, ok bool) {
	value, ok = truthWords[strings.ToLower(n.text)]
	return value, ok
}

// choice reads one of a few words.
func (n *node) choice(name string, choices ...string) (string, error) {
	if i := find(choices, n.text); i >= 0 {
		return choices[i], nil
	}
	return "", n.errorf("%s must be %s, not %s", name, strings.Join(choices, " or "), n.describe())
}
