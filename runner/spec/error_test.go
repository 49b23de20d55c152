package spec_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/runner/spec"
)

// refused checks that the error starts with the place and holds the words.
func refused(t *testing.T, err error, place, words string) {
	t.Helper()
	if _, ok := errors.AsType[*spec.Error](err); !ok || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), words) {
		t.Errorf("got  %v\nwant %s … %s", err, place, words)
	}
}

func TestMistakesInAnExperiment(t *testing.T) {
	for _, c := range [][3]string{
		{"params: {treshold: 1 mV}", "4:14", `did you mean "threshold"?`},
		{"params: {epochs: 1}", "4:14", `did you mean "max_epochs"?`},
		{"params: {dt_ms: 1}", "4:14", `write "dt", with the unit after the value`},
		{"params: {seeds: 1}", "4:14", "belongs to the experiment"},
		{"params: {points:3}", "4:14", `write "points: 3"`},
		{"params: {x: 0,5}", "4:19", "a comma ends a value"},
		{"points: 3", "4:5", "below `params:`"},
		{"seed: 3", "4:5", `did you mean "seeds"?`},
		{"params:\n  x: 1\n  bias: no\n  x: 2", "7:7", "on line 5 and on line 7"},
		{"params:\n  x: 1\n  X: 2", "6:7", "on line 5 and on line 6"},
		{"params:\n  points:", "5:14", "has no value"},
		{"params: {points: 2.5}", "4:22", "whole number"},
		{"params: {points: 1e30}", "4:22", "limit of 1,000,000,000"},
		{"params: {points: [3, 0]}", "4:26", "at least 1"},
		{"params: {points: []}", "4:22", "empty list"},
		{"params: {points: [[1, 2]]}", "4:23", "`cases`"},
		{"params: {points: [10,000]}", "4:23", "reads as two values"},
		{"params: {points: 2..20}", "4:22", "{from: 2, to: 20}"},
		{"params: {points: 10^6}", "4:22", "1e6"},
		{"params: {points: 0x10}", "4:22", "must be a number"},
		{"params:\n  x: 0,5", "5:10", "0.5"},
		{"params: {x: .nan}", "4:17", "must be a number"},
		{"params: {x: 1e999}", "4:17", "beyond what a double"},
		{"params: {x: 5 ms}", "4:17", "no unit"},
		{"params: {dt: 0.1}", "4:18", `write "0.1 ms"`},
		{"params: {dt: 1 mV}", "4:18", "s, ms or us"},
		{"params: {threshold: 1 MV}", "4:25", "V, mV or uV"},
		{"params: {bias: maybe}", "4:20", "true or false"},
		{"params: {bias: {from: 0, to: 1}}", "4:20", "not a range"},
		{"params: {method: exat}", "4:22", `did you mean "exact"?`},
		{"params: {data: absent.csv}", "4:20", "absent.csv: no such file"},
		{"params: {x: !range 3}", "4:17", "tag"},
		{"params: {x: {from: 1}}", "4:17", "`to`"},
		{"params: {x: {from: 0, to: 0.5}}", "4:17", "`step` or a `count`"},
		{"params: {x: {from: 0, to: 1, step: 0}}", "4:40", "cannot be 0"},
		{"params: {x: {from: 0, to: 1, step: 1, count: 2}}", "4:40", "keep one"},
		{"params: {x: {from: 0, to: 1, count: 2, scale: log}}", "4:17", "above 0"},
		{"params: {x: {from: 1, to: 2, scale: log}}", "4:17", "`count`"},
		{"params: {points: {from: 9, to: 2}}", "4:22", "swap"},
		{"params: {points: {from: 0, to: 2}}", "4:22", "at least 1"},
		{"params: {points: {from: 1, to: 2, step: 0.5}}", "4:45", "whole number"},
		{"params:\n  duration: [1 ms, 0.25 ms]", "5:24", "0.2 ms and 0.3 ms (in a, at duration: 0.25 ms)"},
		{"params: {dt: 0.3 ms}", "2:3", "duration of 100 ms is not a whole number of steps"},
		{"cases: {x: 1}", "4:12", "must list"},
		{"cases: [3]", "4:13", "`name: value`"},
		{"seeds: 0", "4:12", "at least 1"},
		{"seeds: [1, 2]", "4:12", "consecutive"},
		{"seeds: {from: 3}", "4:12", "`count`"},
		{"seeds: {from: -1, count: 2}", "4:19", "at least 0"},
		{"seeds: 17\nparams: {gate: xor}", "4:12", "seeds 0 to 15"},
		{"until: {halfwidth: 0.1}", "4:12", "needs `seeds`"},
		{"seeds: 9\nuntil: 0.1", "5:12", "either"},
		{"seeds: 9\nuntil: {halfwidth: 5}", "5:24", "probability"},
		{"seeds: 9\nuntil: {halfwidth: 1, of: rate}", "5:31", `did you mean "rate_hz"?`},
		{"seeds: 9\nuntil: {halfwidth: 1, of: ns_per_step}", "5:31", "not a repeatable"},
		{"seeds: 9\nuntil: {events: 1, of: rate_hz}", "5:28", "true-or-false"},
		{"keep: some", "4:11", "runs or summary"},
		{"keep: summary\nrecord: weights", "4:11", "`record`"},
		{"record: {weigts: true}", "4:14", `did you mean "weights"?`},
		{"record: {weights: 3}", "4:23", "true or false"},
		{"record: {seeds: 3}", "4:13", "names no table"},
		{"b:\n  kind: toy", "4:5", "inside a"},
	} {
		_, err := parse(file(c[0]))
		refused(t, err, "f.yaml:"+c[1]+": ", c[2])
	}
}

func TestMistakesInAFile(t *testing.T) {
	for _, c := range [][3]string{
		{"", "1:1", "starts with `experiments:`"},
		{"a:\n  kind: toy", "1:1", "top level"},
		{"experimnts: {}", "1:1", `did you mean "experiments"?`},
		{"experiments:\n- name: a", "2:1", "no dash"},
		{"experiments:\n  kind: toy", "2:3", "an experiment's name"},
		{"experiments:\n  a: {seeds: 1}", "2:3", "needs `kind: NAME`"},
		{"experiments:\n  a: {knid: toy}", "2:7", `did you mean "kind"?`},
		{"experiments:\n  a: {kind: toys}", "2:13", `did you mean "toy"?`},
		{"experiments:\n  a: {kind: toy}\n  a: {kind: toy}", "3:3", "on line 2 and on line 3"},
		{"experiments:\n  a: {kind: toy}\n  A: {kind: toy}", "3:3", "letter case"},
		{"experiments:\n  ../a: {kind: toy}", "2:3", "letters"},
		{"experiments:\n  Figures: {kind: toy}", "2:3", "taken"},
		{"experiments:\n  NUL: {kind: toy}", "2:3", "Windows"},
		{"experiments:\n\ta: {kind: toy}", "2:1", "not tabs"},
		{"experiments:\n\u00a0\u00a0a: {kind: toy}", "2:1", "no-break"},
		{"experiments:\n  a: {kind: toy\n", "3:1", "from line 2; close each bracket"},
		{"experiments:\n  a:\n    kind:\u00a0toy\n    seeds: 1", "4:10", "no-break"},
		{"experiments:\n  a: *b", "2:6", "define &name"},
		{"experiments: &a\n  a: *a", "2:6", "inside its own anchor"},
		{file("params: {dt: 50 \xb5s}"), "4:21", "UTF-8"},
		{file("") + "---\n" + file(""), "6:1", "second YAML document"},
	} {
		_, err := parse(c[0])
		refused(t, err, "f.yaml:"+c[1]+": ", c[2])
	}
}

func TestMistakesInSet(t *testing.T) {
	for set, words := range map[string]string{
		"points=3":         "NAME.param=VALUE",
		"b.points=3":       `no experiment "b"`,
		"a.pints=3":        `did you mean "points"?`,
		"a.dt=3":           "needs a unit",
		"a.points=":        "give a value",
		"a.points=[1":      "close each bracket",
		"a.points=1,000":   "reads as two values",
		"a.seed=3":         "seeds=100",
		"a.duration=1 us":  "not a whole number of steps",
		"a.until.event=10": `did you mean "events"?`,
	} {
		_, err := parse(file("seeds: 2"), set)
		refused(t, err, "--set "+set+": ", words)
	}
	_, err := parse(file("params: {duration: 1 ms}"), "a.dt=0.4ms")
	refused(t, err, "f.yaml:4:24: ", "--set a.duration=null")
}

func TestLimitsAreRefusedBeforeMemoryIsSpent(t *testing.T) {
	bomb := "x-0: &a0 [1, 1]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	var many strings.Builder
	for i := range spec.MaxExperiments + 1 {
		fmt.Fprintf(&many, "  e%d: 1\n", i)
	}
	half := "{kind: toy, params: {points: {from: 1, to: 6e5}}}"
	for text, words := range map[string]string{
		strings.Repeat("#", spec.MaxFileBytes+1):                            "8 MiB",
		"[" + strings.Repeat("1,", spec.MaxValues) + "1]":                   "1,000,000 values",
		bomb + file("params: {x: *a59}"):                                    "each use of an alias",
		strings.Repeat("[", 1e5):                                            "depth of 32",
		"experiments:\n" + many.String():                                    "10,000 experiments",
		file("params: {x: {from: 0, to: 1e300, step: 1e-300}}"):             "1,000,000 cells",
		file("params: {x: {from: 0, to: 1, count: 1e12}}"):                  "limit of 1,000,000",
		file("params: {x: {from: 1, to: 1e6}, points: {from: 1, to: 1e6}}"): "1e12 cells",
		"experiments: {a: " + half + ", b: " + half + "}":                   "1,200,000 cells",
		file("seeds: 1e19"):                                                 "limit of 1e15",
		file("seeds: 1e15\nparams: {points: {from: 1, to: 1e4}}"):           "1e19 runs",
		file("params: {x: " + strings.Repeat("9", 1e6) + "}"):               "must be a number",
		"experiments: {" + strings.Repeat("a", 101) + ": {kind: toy}}":      "100 characters",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := parse(text)
		runtime.ReadMemStats(&after)
		refused(t, err, "f.yaml:", words)
		if spent := (after.TotalAlloc - before.TotalAlloc) >> 20; spent > 32 {
			t.Errorf("the refusal %q took %d MB", words, spent)
		}
	}
}

// Whatever the text, parsing gives a located error or experiments that survive
// being written and read again.
func FuzzParse(f *testing.F) {
	f.Add(file("seeds: {from: 1, to: 3}\nuntil: {events: 2, of: converged}\nrecord: [weights]\nparams: {x: [1, {from: 1, to: 9, count: 3, scale: log}]}"), "a.dt=50µs")
	f.Add(file("keep: summary\ncases: [&c {gate: 0x6, label: é}, {<<: *c, threshold: {from: 0, to: 1 V, step: 0.5 V}}]"), "a.points=1,2")
	f.Add("{experiments: {a: {kind: toy, params: {points: {from: 1, to: 4}}}}}", "a.points.to=3")
	f.Fuzz(func(t *testing.T, text, set string) {
		if strings.Contains(strings.ToLower(text+set), "data") {
			t.Skip("would read files")
		}
		sweep, err := parse(text, set)
		if err != nil {
			mistake, ok := errors.AsType[*spec.Error](err)
			if !ok || mistake.File == "f.yaml" && (mistake.Line < 1 || mistake.Column < 1) {
				t.Fatalf("error with no place: %v", err)
			}
			return
		}
		for _, e := range sweep.Experiments {
			if len(e.Cells) == 0 || e.Seeds.Count < 1 || e.Seeds.End() < 1 {
				t.Fatalf("nothing to run in %s", e.YAML())
			}
			sameExperiment(t, "its own YAML", first(t, e.YAML()), e)
		}
	})
}
