package experiments

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxParams = 64 // one bit each in Draft.given

// Cell is one set of resolved parameter values. Its getters return the zero
// value for null, and panic on a name that the kind does not declare.
type Cell struct {
	Kind *Kind
	// ID identifies the values: 63 bits of a hash, the `cell` column.
	ID int64
	// Values follow the order of Kind.Params.
	Values []any
}

// Draft is a cell that [Kind.Resolve] may still change.
type Draft struct {
	Cell
	given uint64
}

// NewCell checks and resolves the given values, which follow the order of
// k.Params and are nil where the default applies. Errors about one parameter
// are a [*ParamError].
func (k *Kind) NewCell(given []any) (*Cell, error) {
	draft := &Draft{Kind: k, Values: make([]any, len(k.Params))}
	for i := range k.Params {
		p := &k.Params[i]
		if given[i] == nil {
			draft.Values[i] = p.coerce(p.Default)
			continue
		}
		value, err := p.Accept(given[i])
		if err != nil {
			return nil, &ParamError{Param: p.Name, Err: err}
		}
		draft.Values[i] = value
		draft.given |= 1 << i
	}
	return draft.resolve()
}

// CellOf is [Kind.NewCell] with the values given by name.
func (k *Kind) CellOf(params map[string]any) (*Cell, error) {
	given := make([]any, len(k.Params))
	for name, value := range params {
		i := k.ParamIndex(name)
		if i < 0 {
			return nil, ParamErrorf(name, "%s has no parameter %q", k.Name, name)
		}
		given[i] = value
	}
	return k.NewCell(given)
}

func (d *Draft) resolve() (*Cell, error) {
	if d.Kind.Resolve != nil {
		if err := d.Kind.Resolve(d); err != nil {
			return nil, err
		}
	}
	d.ID = d.identify()
	return &d.Cell, nil
}

// identify hashes the values that differ from their defaults, by name, so
// that adding or reordering parameters leaves old identities alone.
func (c *Cell) identify() int64 {
	params := c.Kind.Params
	changed := make([]int, 0, maxParams)
	for i := range params {
		if c.Values[i] != params[i].coerce(params[i].Default) {
			changed = append(changed, i)
		}
	}
	slices.SortFunc(changed, func(a, b int) int { return strings.Compare(params[a].Name, params[b].Name) })
	text := fmt.Appendf(make([]byte, 0, 512), "%s/%d", c.Kind.Name, c.Kind.Version)
	for _, i := range changed {
		text = append(append(append(text, ' '), params[i].Name...), '=')
		switch v := c.Values[i].(type) {
		case bool:
			text = strconv.AppendBool(text, v)
		case int64:
			text = strconv.AppendInt(text, v, 10)
		case float64:
			text = strconv.AppendUint(text, math.Float64bits(v), 16)
		case string:
			text = strconv.AppendQuote(text, v)
		case *DataFile:
			text = append(text, v.Digest...)
		}
	}
	sum := sha256.Sum256(text)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// Matches reports whether giving the parameter this value, which
// [Param.Accept] has passed, resolves to this same cell.
func (c *Cell) Matches(name string, value any) bool {
	i := c.index(name)
	if c.Values[i] == value {
		return true
	}
	if c.Kind.Resolve == nil {
		return false
	}
	draft := &Draft{Kind: c.Kind, Values: slices.Clone(c.Values), given: 1 << i}
	draft.Values[i] = value
	other, err := draft.resolve()
	return err == nil && other.ID == c.ID
}

func (c *Cell) index(name string) int {
	i := c.Kind.ParamIndex(name)
	if i < 0 {
		panic(fmt.Sprintf("kind %s has no parameter %q", c.Kind.Name, name))
	}
	return i
}

func (c *Cell) valueAs[T any](name string) (value T) {
	if held := c.Value(name); held != nil {
		value = held.(T)
	}
	return value
}

// Value is the named parameter, or nil if it is null.
func (c *Cell) Value(name string) any { return c.Values[c.index(name)] }

// Has reports whether the parameter is not null.
func (c *Cell) Has(name string) bool { return c.Value(name) != nil }

// Bool is the value of a Bool parameter.
func (c *Cell) Bool(name string) bool { return c.valueAs[bool](name) }

// Int is the value of an Int parameter.
func (c *Cell) Int(name string) int { return int(c.valueAs[int64](name)) }

// Float is the value of a Float parameter, in its declared unit.
func (c *Cell) Float(name string) float64 { return c.valueAs[float64](name) }

// Text is the value of a Text parameter.
func (c *Cell) Text(name string) string { return c.valueAs[string](name) }

// File is the value of a File parameter.
func (c *Cell) File(name string) *DataFile { return c.valueAs[*DataFile](name) }

// Format writes the parameter's value as an experiment file would.
func (c *Cell) Format(name string) string {
	return c.Kind.Params[c.index(name)].Format(c.Value(name))
}

// Given reports whether the user set the parameter.
func (d *Draft) Given(name string) bool { return d.given>>d.index(name)&1 == 1 }

// Set changes a parameter; nil makes it null.
func (d *Draft) Set(name string, value any) {
	i := d.index(name)
	d.Values[i] = d.Kind.Params[i].coerce(value)
}

// Fill sets a parameter if it is null.
func (d *Draft) Fill(name string, value any) {
	if !d.Has(name) {
		d.Set(name, value)
	}
}
