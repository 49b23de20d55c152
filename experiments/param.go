package experiments

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Type is the type of a parameter or column.
type Type uint8

// A parameter's value is nil (null) or the Go type named here.
const (
	Bool    Type = iota + 1 // bool
	Int                     // int64
	Float                   // float64, in the declared unit
	Text                    // string
	File                    // *DataFile; parameters only
	IntList                 // []int64; results only
)

// Unit is the unit in which a quantity is held and stored.
type Unit string

// Experiment files may use any multiple of these.
const (
	Millisecond Unit = "ms"
	Millivolt   Unit = "mV"
	Hertz       Unit = "Hz"
)

// Range bounds a number. Both ends belong to it unless marked open.
type Range struct {
	Min, Max float64
	OpenMin  bool
}

// Between is the range min ≤ x ≤ max.
func Between(lo, hi float64) *Range { return &Range{Min: lo, Max: hi} }

// Positive is the range 0 < x ≤ max.
func Positive(hi float64) *Range { return &Range{Max: hi, OpenMin: true} }

// Param declares a parameter.
type Param struct {
	// Name is the key in the file, without the unit: tau.
	Name, Doc string
	// Label names the parameter on an axis, without the unit. It defaults to Name.
	Label string
	Type  Type
	Unit  Unit
	// Default is nil if the parameter is optional or [Kind.Resolve] derives
	// it; DefaultDoc then says how. A parameter added in a later release needs
	// the default that reproduces the earlier results.
	Default    any
	DefaultDoc string
	// Range bounds an Int or Float, and is the stated limit on its size.
	Range *Range
	// Choices are the lower-case values that a Text may take.
	Choices []string
	// OrNumber lets a whole number, held as text, stand in for a choice.
	OrNumber bool
}

// Column is the parameter's name in tables, with its unit: tau_ms.
func (p *Param) Column() string {
	if p.Unit == "" {
		return p.Name
	}
	return p.Name + "_" + strings.ToLower(string(p.Unit))
}

// Accept checks a value against the declaration and returns it in the
// parameter's own Go type.
func (p *Param) Accept(value any) (any, error) {
	value = p.coerce(value)
	switch v := value.(type) {
	case nil:
		return nil, nil
	case bool:
		if p.Type == Bool {
			return value, nil
		}
	case int64:
		if p.Type == Int {
			return value, p.checkRange(float64(v))
		}
	case float64:
		if p.Type == Float {
			return value, p.checkRange(v)
		}
	case string:
		if p.Type == Text {
			return p.choose(v)
		}
	case *DataFile:
		if p.Type == File {
			return value, nil
		}
	}
	wanted := map[Type]string{Bool: "true or false", Int: "a whole number", Float: "a number", Text: "text", File: "a data file"}
	return nil, fmt.Errorf("%s must be %s, not %v", p.Name, wanted[p.Type], value)
}

// coerce lets Go's untyped constants stand for int64 and float64, and turns -0 into 0.
func (p *Param) coerce(value any) any {
	switch v := value.(type) {
	case int:
		return p.coerce(int64(v))
	case int64:
		if p.Type == Float {
			return float64(v)
		}
	case float64:
		if p.Type == Int && v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return int64(v)
		}
		if v == 0 {
			return 0.0
		}
	}
	return value
}

func (p *Param) checkRange(x float64) error {
	r := p.Range
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return fmt.Errorf("%s must be a finite number", p.Name)
	case r == nil:
		return nil
	case r.OpenMin && x <= r.Min:
		return fmt.Errorf("%s must be above %s, not %s", p.Name, p.Format(r.Min), p.Format(x))
	case x < r.Min:
		return fmt.Errorf("%s must be at least %s, not %s", p.Name, p.Format(r.Min), p.Format(x))
	case x > r.Max:
		return fmt.Errorf("%s must be at most %s, not %s", p.Name, p.Format(r.Max), p.Format(x))
	}
	return nil
}

func (p *Param) choose(text string) (any, error) {
	if len(p.Choices) == 0 {
		return text, nil
	}
	typed := strings.ReplaceAll(strings.TrimSpace(text), "_", "-")
	for _, choice := range p.Choices {
		if strings.EqualFold(typed, strings.ReplaceAll(choice, "_", "-")) {
			return choice, nil
		}
	}
	allowed := strings.Join(p.Choices, ", ")
	if p.OrNumber {
		if n, err := strconv.ParseUint(typed, 10, 64); err == nil {
			return strconv.FormatUint(n, 10), nil
		}
		allowed += " or a whole number"
	}
	return nil, fmt.Errorf("%s must be one of %s, not %q", p.Name, allowed, text)
}

// Format writes a value as an experiment file would, with its unit.
func (p *Param) Format(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case *DataFile:
		return v.Path
	case float64:
		notation := byte('f')
		if size := math.Abs(v); size != 0 && (size < 1e-6 || size >= 1e15) {
			notation = 'g'
		}
		return strings.TrimSpace(strconv.FormatFloat(v, notation, -1, 64) + " " + string(p.Unit))
	}
	return fmt.Sprint(value)
}

// ParamError is a mistake that one parameter's place in the file locates.
type ParamError struct {
	Param string
	Err   error
}

func (e *ParamError) Error() string { return e.Err.Error() }
func (e *ParamError) Unwrap() error { return e.Err }

// ParamErrorf blames a parameter. The message names it and says the fix.
func ParamErrorf(param, format string, args ...any) error {
	return &ParamError{Param: param, Err: fmt.Errorf(format, args...)}
}
