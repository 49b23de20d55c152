package spec_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/all"
	"github.com/neurosweep/neurosweep/runner/spec"
)

var compiledSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	text, err := spec.Schema(append([]*experiments.Kind{toy}, all.Kinds()...))
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", document); err != nil {
		return nil, err
	}
	return compiler.Compile("schema.json")
})

// fitsSchema asks an independent validator, of the file as an editor reads it.
func fitsSchema(t *testing.T, text string, want bool) {
	t.Helper()
	schema, err := compiledSchema()
	if err != nil {
		t.Fatal(err)
	}
	var document any
	if err := yaml.Load([]byte(text), &document, yaml.WithSingleDocument()); err != nil {
		t.Fatal(err)
	}
	if err := schema.Validate(document); (err == nil) != want {
		t.Errorf("the schema says %v of\n%s", err, text)
	}
}

func TestSchemaAcceptsEveryExample(t *testing.T) {
	for _, kind := range all.Kinds() {
		fitsSchema(t, kind.Example, true)
	}
	fitsSchema(t, file("cases: [{points: 1}, {}, {bias: [true, false]}]"), true)
}

func TestSchemaRefusesMistakes(t *testing.T) {
	for _, text := range []string{"{}", "experiments: {}", "experiments: {a: {}}", "experiments: {a: {kind: toys}}", "experiments: {a b: {kind: toy}}"} {
		fitsSchema(t, text, false)
	}
	for _, body := range []string{
		"seed: 1", "seeds: 0", "seeds: [1]", "keep: some", "until: {}", "until: {halfwidth: 1, of: rate}", "record: {weights: 3}",
		"params: {treshold: 1 mV}", "params: {dt: 0.1}", "params: {dt: 1 mV}", "params: {points: 2.5}", "params: {points: 0}",
		"params: {points: []}", "params: {points: {from: 1}}", "params: {method: exat}", "params: {bias: 2}", "cases: [{pionts: 1}]",
	} {
		fitsSchema(t, file(body), false)
	}
}
