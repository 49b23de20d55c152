package spec_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// toy has a parameter of every type, a derived one and a seed limit.
var toy = &experiments.Kind{
	Name: "toy", Version: 1,
	Params: []experiments.Param{
		{Name: "points", Type: experiments.Int, Default: 5, Range: experiments.Between(1, 1e9)},
		{Name: "max_epochs", Type: experiments.Int, Default: 1000},
		{Name: "alpha", Type: experiments.Float},
		{Name: "x", Type: experiments.Float, Default: 0},
		{Name: "bias", Type: experiments.Bool, Default: true},
		{Name: "method", Type: experiments.Text, Default: "exact", Choices: []string{"exact", "backward-euler"}},
		{Name: "gate", Type: experiments.Text, Choices: []string{"and", "xor"}, OrNumber: true},
		{Name: "label", Type: experiments.Text},
		{Name: "data", Type: experiments.File},
		{Name: "duration", Type: experiments.Float, Unit: experiments.Millisecond, Default: 100},
		{Name: "dt", Type: experiments.Float, Unit: experiments.Millisecond, Default: 0.1, Range: experiments.Positive(10)},
		{Name: "threshold", Type: experiments.Float, Unit: experiments.Millivolt, Default: 15},
		{Name: "frequency", Type: experiments.Float, Unit: experiments.Hertz, Default: 0},
	},
	Results: []experiments.Result{
		{Name: "converged", Type: experiments.Bool},
		{Name: "rate_hz", Type: experiments.Float, Unit: experiments.Hertz},
		{Name: "ns_per_step", Type: experiments.Float, Timed: true},
	},
	Tables: []experiments.Table{{Name: "weights"}, {Name: "voltage", Counted: "neurons"}},
	Resolve: func(d *experiments.Draft) error {
		if d.Given("alpha") {
			d.Set("points", math.Floor(d.Float("alpha")*4+0.5))
		}
		d.Set("alpha", float64(d.Int("points"))/4)
		_, err := d.Steps("duration", "dt")
		return err
	},
	SeedLimit: func(c *experiments.Cell) int64 {
		if c.Has("gate") {
			return 16
		}
		return 0
	},
	Run: func(*experiments.Batch) error { return nil },
}

// file wraps the lines of one experiment, which start on line 4 at column 5.
func file(body string) string {
	return "experiments:\n  a:\n    kind: toy\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}

func parse(text string, set ...string) (*spec.Sweep, error) {
	return spec.Parse("f.yaml", []byte(text), spec.Options{Kinds: []*experiments.Kind{toy}, Set: set})
}

type failer interface {
	Helper()
	Fatal(...any)
}

func first(t failer, text string, set ...string) *spec.Experiment {
	t.Helper()
	sweep, err := parse(text, set...)
	if err != nil {
		t.Fatal(err)
	}
	return sweep.Experiments[0]
}

// show lists the named parameters of every cell.
func show(e *spec.Experiment, names ...string) string {
	var cells []string
	for _, cell := range e.Cells {
		var values []string
		for _, name := range names {
			values = append(values, cell.Format(name))
		}
		cells = append(cells, strings.Join(values, "/"))
	}
	return strings.Join(cells, ", ")
}

func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{"points", "010", "10"},
		{"points", "[1e3, 1_000, 1000.0, '1000', +1000]", "1000"},
		{"points", "[30, 10, 30, null]", "30, 10, 5"},
		{"points", "{from: 2, to: 5}", "2, 3, 4, 5"},
		{"points", "{from: 9, to: 2, step: -3}", "9, 6, 3"},
		{"points", "{from: 10, to: 100, count: 5}", "10, 33, 55, 78, 100"},
		{"points", "{from: 1, to: 10, count: 8, scale: log}", "1, 2, 3, 4, 5, 7, 10"},
		{"points", "{from: 1, to: 1e9, count: 4, scale: LOG}", "1, 1000, 1000000, 1000000000"},
		{"points", "[1, {from: 10, to: 30, step: 10}]", "1, 10, 20, 30"},
		{"max_epochs", "9007199254740993", "9007199254740993"},
		{"x", "{from: 0, to: 0.7, step: 0.1}", "0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7"},
		{"x", "{from: -0.3, to: 0.35, step: 0.3}", "-0.3, 0, 0.3"},
		{"x", "{from: 1e-30, to: 3e-30, step: 1e-30}", "1e-30, 2e-30, 3e-30"},
		{"x", "{from: 0, to: 1, count: 4}", "0, 0.3333333333333333, 0.6666666666666666, 1"},
		{"x", "{from: 1, to: 10, count: 4, scale: log}", "1, 2.15443, 4.64159, 10"},
		{"x", "{from: 1, to: 3}", "1, 2, 3"},
		{"x", "[.5, 5., −2, -0.0, 0]", "0.5, 5, -2, 0"},
		{"duration", "[10 ms, 10ms, 0.01 s, 1e4 us, 10000 µs, 10000μs, 1e7 ns, 10*ms, 10\u00a0ms]", "10 ms"},
		{"duration", "[0, 2 min, 0.0003 s]", "0 ms, 120000 ms, 0.3 ms"},
		{"threshold", "[-0.0651 V, -65.1 mv]", "-65.1 mV"},
		{"threshold", "{from: 0.5 mV, to: 8 mV, count: 5, scale: log}", "0.5 mV, 1 mV, 2 mV, 4 mV, 8 mV"},
		{"threshold", "{from: 0, to: 0.001 V, step: 500 uV}", "0 mV, 0.5 mV, 1 mV"},
		{"frequency", "[1.1 kHz, 5 hz, 5 mHz, 1 MHz]", "1100 Hz, 5 Hz, 0.005 Hz, 1000000 Hz"},
		{"bias", "[TRUE, yes, Off]", "true, false"},
		{"method", "[Backward_Euler, ' exact ']", "backward-euler, exact"},
		{"gate", "[XOR, 0x96, 0b110, {from: 1, to: 2}]", "xor, 150, 6, 1, 2"},
		{"label", "[010, yes, 'null']", "010, yes, null"},
		{"alpha", "{from: 1, to: 1.5, step: 0.1}", "1, 1.25, 1.5"},
	} {
		text := file("params:\n  " + c[0] + ": " + c[1])
		fitsSchema(t, text, true)
		if got := show(first(t, text), c[0]); got != c[2] {
			t.Errorf("%s: %s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

// A stepped range must give the doubles that typing each value gives.
func TestRangesAreExactInDecimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, step := rapid.Int64Range(-1e17, 1e17).Draw(t, "from"), rapid.Int64Range(1e3, 1e6).Draw(t, "step")
		count, exponent := rapid.Int64Range(1, 20).Draw(t, "count"), rapid.IntRange(-25, 5).Draw(t, "exponent")
		e := first(t, file(fmt.Sprintf("params: {threshold: {from: %de%d V, to: %de%[2]d V, step: %[4]de%[2]d V}}",
			from, exponent, from+(count-1)*step, step)))
		if len(e.Cells) != int(count) {
			t.Fatalf("%d cells, want %d", len(e.Cells), count)
		}
		for i, cell := range e.Cells {
			if want, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", from+int64(i)*step, exponent+3), 64); cell.Float("threshold") != want {
				t.Fatalf("value %d is %v, want %v", i, cell.Float("threshold"), want)
			}
		}
	})
}

func TestCasesAreCrossedWithParams(t *testing.T) {
	e := first(t, file("params: {x: [1, 2], max_epochs: 7}\ncases:\n- {points: 20}\n- {points: 50, bias: [true, false]}\n- {x: 9}\n- {points: 20}"))
	want := "20/true/1, 20/true/2, 50/true/1, 50/true/2, 50/false/1, 50/false/2, 5/true/9"
	if got := show(e, "points", "bias", "x"); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if want := []string{"points", "x", "bias"}; !slices.Equal(e.Swept, want) {
		t.Errorf("swept %v, want %v", e.Swept, want)
	}
}

func settings(e *spec.Experiment) string {
	return fmt.Sprint(e.Seeds, e.Until, e.SummaryOnly, e.Record, e.RecordSeeds)
}

func TestSettings(t *testing.T) {
	for body, want := range map[string]string{
		"params:":                                            "{0 1} <nil> false [] 0",
		"seeds: 1e6\nkeep: Summary":                          "{0 1000000} <nil> true [] 0",
		"seeds: {from: 137, count: 1}":                       "{137 1} <nil> false [] 0",
		"seeds: {from: 10, to: 19}":                          "{10 10} <nil> false [] 0",
		"seeds: 9\nuntil: {events: 1e2}":                     "{0 9} &{converged 0 0 100} false [] 0",
		"seeds: 9\nrecord: {voltage: 3, seeds: 2}":           "{0 9} <nil> false [0 3] 2",
		"seeds: 9\nrecord: [weights]":                        "{0 9} <nil> false [9223372036854775807 0] 9",
		"record: {weights: false}":                           "{0 1} <nil> false [] 0",
		"seeds: 9\nuntil: {halfwidth: 0.005}":                "{0 9} &{converged 0 0.005 0} false [] 0",
		"seeds: 9\nuntil: {halfwidth: 2, of: rate_hz}":       "{0 9} &{rate_hz 1 2 0} false [] 0",
		"seeds: 9\nuntil: {halfwidth: 0.1 kHz, of: Rate_Hz}": "{0 9} &{rate_hz 1 100 0} false [] 0",
	} {
		fitsSchema(t, file(body), true)
		if got := settings(first(t, file(body))); got != want {
			t.Errorf("%q gives %s, want %s", body, got, want)
		}
	}
}

func sameExperiment(t *testing.T, what string, got, want *spec.Experiment) {
	t.Helper()
	ids := func(e *spec.Experiment) (ids []int64) {
		for _, cell := range e.Cells {
			ids = append(ids, cell.ID)
		}
		return slices.Sorted(slices.Values(ids))
	}
	if !slices.Equal(ids(got), ids(want)) || settings(got) != settings(want) {
		t.Errorf("%s gives\n%s\nwant\n%s", what, got.YAML(), want.YAML())
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := file("seeds: 3\nparams:\n  max_epochs: [1, 2]\n  dt: 50 µs")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM":         "\ufeff" + clean,
		"UTF-16":      utf16,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":     "---\n" + clean + "---\n",
		"spaces":      strings.NewReplacer("\n", "  \n\n", ": ", " :   ").Replace(clean),
		"letter case": "Experiments: {a: {KIND: Toy, Seeds: 3, Params: {DT: 50 µs, Max-Epochs: [2, 1]}}}",
		"JSON":        `{"experiments": {"a": {"kind": "toy", "seeds": 3, "params": {"dt": "50 \u00b5s", "max_epochs": [1, 2]}}}}`,
		"anchors": "defaults: &d {kind: toy, seeds: 9}\nx-step: &p {dt: 50 us, max_epochs: 7}\nlists: {few: &few [1, 2]}\n" +
			"experiments:\n  a: {seeds: 3, <<: *d, params: {<<: [*p, {dt: 1 ms}], max_epochs: *few}}",
		"its own YAML": first(t, clean).YAML(),
	} {
		fitsSchema(t, text, true)
		sameExperiment(t, name, first(t, text), first(t, clean))
	}
}

func TestSet(t *testing.T) {
	base := file("seeds: 4\nparams: {x: {from: 1, to: 2}}\ncases: [{points: 1}, {points: 2, bias: false}]")
	for set, body := range map[string]string{
		"a.points=7":            "seeds: 4\nparams: {x: [1, 2], points: 7, bias: [true, false]}",
		"A.params.Points=7,8":   "seeds: 4\nparams: {x: [1, 2], points: [7, 8], bias: [true, false]}",
		"a.x=null|a.cases=null": "seeds: 4",
		"a.cases=~|a.x.to=3":    "seeds: 4\nparams: {x: [1, 2, 3]}",
		"a.cases=~|a.seeds=1e3": "seeds: 1000\nparams: {x: [1, 2]}",
		"a.cases=~|a.seeds.from=9|a.until.events=3|a.x={from: 0, to: 1, step: 0.5}|a.label=a, b: c|a.record.voltage=2": `seeds: {from: 9, count: 4}
until: {events: 3}
record: {voltage: 2}
params: {x: [0, 0.5, 1], label: 'a, b: c'}`,
	} {
		got := first(t, base, strings.Split(set, "|")...)
		sameExperiment(t, set, got, first(t, file(body)))
		sameExperiment(t, "YAML of "+set, first(t, got.YAML()), got)
	}
}

func TestSetLeavesAliasesAlone(t *testing.T) {
	sweep, err := parse("experiments:\n  a: &a {kind: toy, params: {points: 3}}\n  b: *a", "b.points=4")
	if err != nil {
		t.Fatal(err)
	}
	if a, b := show(sweep.Experiments[0], "points"), show(sweep.Experiments[1], "points"); a != "3" || b != "4" {
		t.Errorf("points are %s and %s, want 3 and 4", a, b)
	}
}

func TestOnlyKeepsFileOrder(t *testing.T) {
	text := []byte("experiments: {a: {kind: toy}, b: {kind: toy, params: {data: absent.csv}}, c: {kind: toy}}")
	options := spec.Options{Kinds: []*experiments.Kind{toy}, Only: []string{"C, a"}}
	sweep, err := spec.Parse("f.yaml", text, options)
	if err != nil || len(sweep.Experiments) != 2 || sweep.Experiments[1].Name != "c" || len(sweep.Names) != 3 {
		t.Fatalf("got %+v, %v", sweep, err)
	}
	options.Only = []string{"a,d"}
	if _, err := spec.Parse("f.yaml", text, options); err == nil || !strings.Contains(err.Error(), `no experiment "d"; choose from a, b, c`) {
		t.Errorf("got %v", err)
	}
}

func TestDataIsRelativeToTheFileAndKnownByContent(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"f.yaml": file("params: {data: [a.csv, same.csv, other.csv]}"),
		"a.csv":  "x,y\n0.5,1\n", "same.csv": "x;y\r\n0,50;1\r\n", "other.csv": "x,y\n0.6,1\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	sweep, err := spec.Load(filepath.Join(dir, "f.yaml"), spec.Options{Kinds: []*experiments.Kind{toy}})
	if err != nil {
		t.Fatal(err)
	}
	if got := show(sweep.Experiments[0], "data"); got != "a.csv, other.csv" {
		t.Errorf("data files are %s", got)
	}

	inMemory := &experiments.DataFile{Path: "mine", Columns: []experiments.DataColumn{{Name: "x", Numbers: []float64{0.5}}, {Name: "y", Numbers: []float64{1}}}}
	e, err := spec.Definition{Name: "a", Kind: toy, Params: spec.Params{"data": inMemory}}.Resolve()
	if err != nil || e.Cells[0].ID != sweep.Experiments[0].Cells[0].ID {
		t.Errorf("the same table from Go is another cell: %v", err)
	}
}

func TestDefinitionEqualsFile(t *testing.T) {
	got, err := spec.Definition{
		Name: "a", Kind: toy, Seeds: spec.Seeds{From: 2, Count: 8},
		Params: spec.Params{"x": spec.Range{From: 0, To: 0.3, Step: 0.1}, "duration": 2 * time.Second, "threshold": []string{"1 mV", "2 mV"}},
		Cases:  []spec.Params{{"points": spec.Range{From: 1, To: 100, Count: 3, Log: true}}, {"bias": false}},
		Until:  &spec.Until{Halfwidth: 0.01}, Record: map[string]any{"voltage": 3},
	}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	sameExperiment(t, "the definition", got, first(t, file(`seeds: {from: 2, count: 8}
params: {x: [0, 0.1, 0.2, 0.3], duration: 2 s, threshold: [1 mV, 2 mV]}
cases: [{points: [1, 10, 100]}, {bias: false}]
until: {halfwidth: 0.01}
record: {voltage: 3}`)))

	_, err = spec.Definition{Name: "a", Kind: toy, Params: spec.Params{"dt": 0.1}}.Resolve()
	if want := `experiment "a": dt needs a unit`; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestWhere(t *testing.T) {
	e := first(t, file("params: {points: [4, 5, 6], duration: [10 ms, 1 s]}"))
	for terms, want := range map[string]string{
		"points=5":                                "5/10 ms, 5/1000 ms",
		"points=4,6|duration=0.01s":               "4/10 ms, 6/10 ms",
		"points=4|points=6,duration=10 ms":        "4/10 ms, 6/10 ms",
		"alpha=1.3|duration_ms=1e3":               "5/1000 ms",
		"points={from: 5, to: 9}|duration_ms=1 s": "5/1000 ms, 6/1000 ms",
		"gate=null|points=7":                      "",
		fmt.Sprint("cell=", e.Cells[1].ID):        "4/1000 ms",
	} {
		filter, err := spec.ParseWhere(toy, strings.Split(terms, "|"))
		if err != nil {
			t.Fatal(err)
		}
		kept := &spec.Experiment{Cells: slices.DeleteFunc(slices.Clone(e.Cells), func(c *experiments.Cell) bool { return !filter.Matches(c) })}
		if got := show(kept, "points", "duration"); got != want {
			t.Errorf("--where %s keeps %s, want %s", terms, got, want)
		}
	}
	for term, want := range map[string]string{
		"pionts=5": `did you mean "points"`, "duration=10": "needs a unit", "points>=5": "write param=VALUE", "converged=true": "by their parameters",
	} {
		if _, err := spec.ParseWhere(toy, []string{term}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--where %s: got %v, want %s", term, err, want)
		}
	}
}

func BenchmarkCells(b *testing.B) {
	const cells = 100_000
	var cases strings.Builder
	for i := range cells {
		fmt.Fprintf(&cases, "- {points: %d, x: 0.%d}\n", i+1, i)
	}
	for name, body := range map[string]string{
		"grid":  "params: {points: {from: 1, to: 1000}, x: {from: 0.01, to: 1, step: 0.01}}",
		"range": "params: {threshold: {from: 0.001 mV, to: 100 mV, step: 0.001 mV}}",
		"cases": "cases:\n" + cases.String(),
	} {
		b.Run(name, func(b *testing.B) {
			text := file(body)
			for b.Loop() {
				first(b, text)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/cells, "µs/cell")
		})
	}
}
