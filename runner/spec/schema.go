package spec

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/neurosweep/neurosweep/experiments"
)

// schema is a JSON Schema, or a part of one.
type schema = map[string]any

// Schema is a JSON Schema (draft 7) of experiment files with these kinds. It
// accepts every file that [Parse] accepts. It cannot see all mistakes: those
// between parameters, for one, are left to Parse.
func Schema(kinds []*experiments.Kind) ([]byte, error) {
	definitions := schema{}
	var byKind []schema
	for _, kind := range kinds {
		definitions[kind.Name] = paramsSchema(kind)
		byKind = append(byKind, schema{
			"if":   schema{"required": []string{"kind"}, "properties": schema{"kind": schema{"type": "string", "pattern": anySpelling(kind.Name)}}},
			"then": schema{"properties": settingsSchema(kind)},
		})
	}
	experiment := object(schema{
		"kind":   about("The kind of experiment.", word(namesOf(kinds, func(k *experiments.Kind) string { return k.Name })...)),
		"seeds":  about("How many seeds to run in each cell, from 0; or {from, count}.", seedsSchema()),
		"params": about("Parameters. Every list or range is an axis of the grid.", schema{}),
		"cases":  about("Sets of parameters, each crossed with params.", schema{}),
		"until":  about("Stop a cell once its result is known well enough.", schema{}),
		"keep":   about("Whether to store a row for each run, or only the summary.", orNull(word("runs", "summary"))),
		"record": about("Extra tables to store.", schema{}),
	})
	experiment["allOf"] = append(byKind, requires("kind"))
	root := requires("experiments")
	maps.Copy(root, schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "neurosweep experiment file", "type": "object",
		"definitions": definitions,
		"properties": schema{"experiments": schema{
			"description": "The experiments by name. Each name becomes a folder of results.",
			"type":        "object", "minProperties": 1, "maxProperties": MaxExperiments,
			"propertyNames":        schema{"pattern": namePattern.String(), "maxLength": maxNameLength},
			"additionalProperties": experiment,
		}},
	})
	return json.MarshalIndent(root, "", "  ")
}

func seedsSchema() schema {
	return anyOf(count(1), with(object(schema{"from": count(0), "count": count(1), "to": count(0)}), "minProperties", 1))
}

// settingsSchema is the keys of an experiment that depend on its kind.
func settingsSchema(kind *experiments.Kind) schema {
	params := schema{"$ref": "#/definitions/" + kind.Name}
	until := object(schema{
		"halfwidth": about("The half-width of the 95% interval at which to stop.", anyOf(schema{"type": "number", "exclusiveMinimum": 0}, text(numberSyntax+`.*`))),
		"events":    about("The number of true results at which to stop.", count(1)),
		"of":        about("The result to look at; by default "+kind.Results[0].Name+".", word(watchable(kind, false)...)),
	})
	until["oneOf"] = []schema{requires("halfwidth"), requires("events")}
	return schema{
		"params": params,
		"cases":  orNull(schema{"type": "array", "minItems": 1, "items": params}),
		"until":  orNull(until),
		"record": recordSchema(kind),
	}
}

func recordSchema(kind *experiments.Kind) schema {
	if len(kind.Tables) == 0 {
		return schema{"type": "null"}
	}
	onOrOff := anyOf(truthSchema(), word("all"))
	keys := schema{"seeds": about("Record only this many of the first seeds.", anyOf(count(0), onOrOff))}
	for _, table := range kind.Tables {
		if keys[table.Name] = about(table.Doc, onOrOff); table.Counted != "" {
			keys[table.Name] = about(table.Doc, anyOf(onOrOff, count(0)))
		}
	}
	name := word(tableNames(kind)...)
	return orNull(object(keys), name, schema{"type": "array", "items": name}, truthSchema())
}

func paramsSchema(kind *experiments.Kind) schema {
	keys := schema{}
	for i := range kind.Params {
		p := &kind.Params[i]
		forms := []schema{valueSchema(p)}
		if p.Type == experiments.Int || p.Type == experiments.Float || p.OrNumber {
			forms = append(forms, rangeSchema(p))
		}
		one := orNull(forms...)
		key := about(p.Doc, orNull(append(forms, schema{"type": "array", "minItems": 1, "items": one})...))
		if key["default"] = p.Default; p.Unit != "" && p.Default != nil {
			value, _ := p.Accept(p.Default) // Kind.Check has seen to it
			key["default"] = p.Format(value)
		}
		keys[p.Name] = key
	}
	return with(object(keys), "type", []string{"object", "null"})
}

func rangeSchema(p *experiments.Param) schema {
	unbounded := experiments.Param{Type: p.Type, Unit: p.Unit}
	if p.OrNumber {
		unbounded.Type = experiments.Int
	}
	number := valueSchema(&unbounded)
	span := object(schema{"from": number, "to": number, "step": number, "count": count(1), "scale": word("linear", "log")})
	return with(span, "allOf", []schema{requires("from"), requires("to")})
}

func valueSchema(p *experiments.Param) schema {
	switch {
	case p.Type == experiments.Bool:
		return truthSchema()
	case p.Unit != "":
		return anyOf(text(numberSyntax+"[\\s\u00a0\u2009\u202f*]*"+unitPattern(p.Unit)), schema{"const": 0}, text(`[-+−]?[0._]+(?:[eE][-+]?[0-9]+)?`))
	case p.Type == experiments.Int || p.Type == experiments.Float:
		return numberSchema(p.Type, p.Range)
	case p.OrNumber:
		return anyOf(word(p.Choices...), count(0), text(`0[xXbB][0-9a-fA-F_]+`))
	case len(p.Choices) > 0:
		return word(p.Choices...)
	}
	return schema{"type": []string{"string", "number", "boolean"}}
}

// numberSchema takes text too, since YAML 1.1 readers leave 1e5 as text.
func numberSchema(t experiments.Type, bounds *experiments.Range) schema {
	number := schema{"type": "number"}
	if t == experiments.Int {
		number["type"] = "integer"
	}
	if bounds != nil {
		lower := "minimum"
		if bounds.OpenMin {
			lower = "exclusiveMinimum"
		}
		for key, bound := range map[string]float64{lower: bounds.Min, "maximum": bounds.Max} {
			if !math.IsInf(bound, 0) { // JSON has no infinity
				number[key] = bound
			}
		}
	}
	return anyOf(number, text(numberSyntax))
}

func count(least int) schema {
	return anyOf(schema{"type": "integer", "minimum": least}, text(numberSyntax))
}

func truthSchema() schema {
	return anyOf(schema{"type": "boolean"}, schema{"type": "string", "pattern": anySpelling(slices.Sorted(maps.Keys(truthWords))...)})
}

func unitPattern(unit experiments.Unit) string {
	spellings := []string{regexp.QuoteMeta(string(unit))}
	for _, name := range slices.Sorted(maps.Keys(units[unit])) {
		switch name[0] {
		case 'm', 'M':
			spellings = append(spellings, name[:1]+caseBlind(name[1:]))
		case 'u':
			spellings = append(spellings, "[uUµμ]"+caseBlind(name[1:]))
		default:
			spellings = append(spellings, caseBlind(name))
		}
	}
	return "(?:" + strings.Join(spellings, "|") + ")"
}

// word offers the names for completion, and takes their other spellings too.
func word(names ...string) schema {
	if len(names) == 0 {
		return schema{"not": schema{}}
	}
	return anyOf(schema{"enum": names}, schema{"type": "string", "pattern": anySpelling(names...)})
}

// anySpelling matches what [fold] makes equal to one of the names.
func anySpelling(names ...string) string {
	return `^\s*(?:` + strings.Join(namesOf(names, caseBlind), "|") + `)\s*$`
}

func caseBlind(name string) string {
	var pattern strings.Builder
	for _, r := range fold(name) {
		switch upper := unicode.ToUpper(r); {
		case r == '_':
			pattern.WriteString("[-_ ]")
		case upper != r:
			pattern.WriteString("[" + string(r) + string(upper) + "]")
		default:
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return pattern.String()
}

func object(keys schema) schema {
	others := schema{anySpelling(slices.Sorted(maps.Keys(keys))...): true}
	return schema{"type": "object", "properties": keys, "patternProperties": others, "additionalProperties": false}
}

// requires is `required` for a key in any spelling.
func requires(key string) schema {
	return anyOf(schema{"required": []string{key}}, schema{"not": schema{"propertyNames": schema{"not": schema{"pattern": anySpelling(key)}}}})
}

func text(pattern string) schema {
	return schema{"type": "string", "pattern": `^\s*` + pattern + `\s*$`}
}

func anyOf(forms ...schema) schema { return schema{"anyOf": forms} }

func orNull(forms ...schema) schema {
	return anyOf(append(slices.Clone(forms), schema{"type": "null"})...)
}

func about(description string, s schema) schema { return with(s, "description", description) }

func with(s schema, key string, value any) schema {
	s = maps.Clone(s)
	s[key] = value
	return s
}
