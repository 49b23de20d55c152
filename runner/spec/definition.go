package spec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/datafile"
)

// Definition is an experiment written in Go. Its fields mean what the keys of
// an experiment file mean, and are checked alike.
type Definition struct {
	Name string
	Kind *experiments.Kind
	// Seeds is the one seed 0 if left out.
	Seeds       Seeds
	Params      Params
	Cases       []Params
	Until       *Until
	SummaryOnly bool
	// Record maps a table, or "seeds", to true or a count.
	Record map[string]any
}

// Params maps a parameter to a value, a [Range] or a slice of them. A quantity
// is text with its unit, such as "15 mV", or a [time.Duration]. Data is a path,
// or an [*experiments.DataFile] whose Path names it. Of several axes, the last
// in alphabetical order varies fastest.
type Params map[string]any

// Range is the values from From to To, either Step apart or Count in number.
type Range struct {
	From, To, Step any
	Count          int
	Log            bool
}

// Resolve checks the definition and works out its cells.
func (d Definition) Resolve() (*Experiment, error) {
	at := place{file: "experiment " + quote(d.Name)}
	if err := CheckName(d.Name); err != nil {
		return nil, at.errorf("%w", err)
	}
	if d.Kind == nil {
		return nil, at.errorf("it needs a Kind")
	}
	if err := d.Kind.Check(); err != nil {
		return nil, at.errorf("%w", err)
	}
	body := (*node)(nil).with("kind", at.scalar(d.Kind.Name))
	add := func(given bool, key string, value any) {
		if given {
			body = body.with(key, at.fromGo(value))
		}
	}
	add(d.Seeds != Seeds{}, "seeds", Params{"from": d.Seeds.From, "count": d.Seeds.Count})
	if u := d.Until; u != nil {
		add(true, "until", nonzero(Params{"of": u.Of, "halfwidth": u.Halfwidth, "events": u.Events}))
	}
	add(d.SummaryOnly, "keep", "summary")
	add(len(d.Params) > 0, "params", d.Params)
	add(len(d.Cases) > 0, "cases", d.Cases)
	add(len(d.Record) > 0, "record", Params(d.Record))
	resolved, err := resolve([]field{{at.scalar(d.Name), body}}, Options{Kinds: []*experiments.Kind{d.Kind}})
	if err != nil {
		return nil, err
	}
	return resolved[0], nil
}

func nonzero(values Params) Params {
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil || reflect.ValueOf(value).IsZero() })
	return values
}

func (p place) fromGo(value any) *node {
	switch v := value.(type) {
	case nil:
		return &node{place: p, text: "null"}
	case time.Duration:
		return p.scalar(strconv.FormatInt(v.Nanoseconds(), 10) + " ns")
	case *experiments.DataFile:
		if v.Digest == "" {
			datafile.Complete(v)
		}
		return &node{place: p, shape: scalar, text: v.Path, data: v}
	case Range:
		keys := nonzero(Params{"step": v.Step, "count": v.Count})
		if keys["from"], keys["to"] = v.From, v.To; v.Log {
			keys["scale"] = "log"
		}
		return p.fromGo(keys)
	case Params:
		n := &node{place: p, shape: mapping}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			n.fields = append(n.fields, field{p.scalar(name), p.fromGo(v[name])})
		}
		return n
	}
	if items := reflect.ValueOf(value); items.Kind() == reflect.Slice || items.Kind() == reflect.Array {
		n := &node{place: p, shape: list}
		for _, item := range items.Seq2() {
			n.items = append(n.items, p.fromGo(item.Interface()))
		}
		return n
	}
	return p.scalar(fmt.Sprint(value))
}
