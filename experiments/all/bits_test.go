package all

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	"github.com/neurosweep/neurosweep/kernels/isa"
)

var writeDigests = flag.Bool("write-digests", false, "rewrite "+digestFile)

const digestFile = "../../testdata/result-digests.txt"

type params = kindtest.Params

// samples are small cells with untidy values, where a rounding would show. Each
// is also run with every other choice of each of its kind's parameters.
var samples = map[string][]params{
	"separability": {{"points": 7}, {"points": 23, "dims": 11, "label_noise": 0.1}},
	"pla": {
		{"points": 6, "learning_rate": 0.37},
		{"points": 40, "dims": 19, "labels": "teacher", "label_noise": 0.03, "test_points": 50, "max_epochs": 30, "learning_rate": 0.37},
	},
	"gates": {{"arity": 3}, {"arity": 6}},
	"gradient": {
		{"points": 9, "max_epochs": 20},
		{"points": 21, "dims": 5, "hidden": 3, "momentum": 0.3, "batch": 4, "labels": "teacher", "test_points": 30, "max_epochs": 20},
	},
	"lif": {
		{"neurons": 19, "duration": 70.3, "current_spread": 7.7, "refractory": 1.3, "v_rest": -0.7},
		{"neurons": 35, "duration": 70.3, "noise": 3.3, "tau": 7.1, "pulse_start": 3.1, "pulse_end": 61.7, "ac_amplitude": 2.9, "ac_frequency": 37.3},
		{"neurons": 3, "duration": 10.3, "noise": 4.3, "v_reset": 14.3}, // splits its steps
	},
	"integrators": {{"duration": 41.3, "dt": 0.013}, {"model": "hh", "duration": 21.3, "dt": 0.013}},
	"network": {
		{"neurons": 130, "indegree": 31, "duration": 60.3},
		{"model": "coba", "neurons": 130, "indegree": 31, "duration": 60.3, "eta": 0.3},
		{"model": "brunel", "neurons": 130, "indegree": 51, "duration": 60.3, "weight": 0.73},
		{"neurons": 190, "indegree": 7, "duration": 20.3}, // wired by lists
	},
	"hopfield": {{"neurons": 70, "load": 0.3, "flip": 0.1}, {"neurons": 2100, "patterns": 5, "flip": 0.1}},
	"stdp":     {{"duration": 700.3, "correlation": 0.07, "synapses": 301, "conductance": 0.037}},
	"coding":   {{"lost": 0.13, "extra": 0.07, "jitter": 1.7, "neurons": 5}},
}

func variations(kind *experiments.Kind, sample params) (cells []*experiments.Cell) {
	for _, p := range kind.Params {
		for _, choice := range p.Choices {
			varied := maps.Clone(sample)
			varied[p.Name] = choice
			if cell, err := kind.CellOf(varied); err == nil {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func writeRows(w io.Writer, declared []experiments.Result, columns []experiments.Column) {
	var rows []string
	for row := range columns[0].Len() {
		var text []byte
		for i := range columns {
			if !declared[i].Timed {
				text = fmt.Append(text, columns[i].Value(row), " ")
			}
		}
		rows = append(rows, string(text))
	}
	slices.Sort(rows)
	fmt.Fprintln(w, rows)
}

func digest(t *testing.T, kind *experiments.Kind) string {
	const seeds = 3
	hash := sha256.New()
	for _, sample := range samples[kind.Name] {
		for _, cell := range append(variations(kind, sample), kindtest.Cell(t, kind, sample)) {
			o := kindtest.RunSpans(t, 1, experiments.Span{Cell: cell, Count: seeds, Record: slices.Repeat([]int64{2}, len(kind.Tables))})
			fmt.Fprintln(hash, cell.ID, len(o.Failures))
			writeRows(hash, kind.Results, o.Columns)
			for _, table := range kind.Tables {
				if columns := o.Recorded(cell, seeds-1).Tables[table.Name]; columns != nil {
					writeRows(hash, table.Columns, columns)
				}
			}
		}
	}
	return fmt.Sprintf("%s version %d: %x\n", kind.Name, kind.Version, hash.Sum(nil)[:12])
}

// The digests pin cell identities and results across CPUs and releases. They
// say nothing of being right, which each kind's own tests do.
func TestResultsKeepTheirBits(t *testing.T) {
	for level := range isa.Each() {
		var got strings.Builder
		for _, kind := range Kinds() {
			if samples[kind.Name] == nil {
				t.Fatalf("%s has no samples", kind.Name)
			}
			got.WriteString(digest(t, kind))
		}
		if *writeDigests && level == isa.Portable {
			if err := os.WriteFile(digestFile, []byte(got.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(digestFile)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(got.String()) {
			if !strings.Contains(string(want), line) {
				t.Errorf("on %s, results changed: %sIf that is meant, raise the kind's Version and run this test with -write-digests.", level, line)
			}
		}
	}
}
