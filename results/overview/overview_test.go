package overview_test

import (
	"math"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/internal/sample"
	"github.com/neurosweep/neurosweep/results/overview"
)

func names(factors []*overview.Factor) string {
	var list []string
	for _, f := range factors {
		list = append(list, f.Name)
	}
	return strings.Join(list, " ")
}

func cellsOf(t *testing.T, table overview.Table, title string) []string {
	t.Helper()
	i := slices.IndexFunc(table.Columns, func(c overview.Column) bool { return c.Title == title })
	if i < 0 {
		t.Fatalf("no column %s", title)
	}
	var cells []string
	for _, cell := range table.Columns[i].Cells {
		cells = append(cells, strings.TrimSpace(cell))
	}
	return cells
}

func TestParametersThatMoveTogetherDoNotSplitCurves(t *testing.T) {
	kind := sample.Kind()
	joined := func(parts ...*overview.Experiment) *overview.Experiment {
		e := &overview.Experiment{Kind: kind, Swept: []string{"points", "dims"}}
		for _, part := range parts {
			e.Summaries = append(e.Summaries, part.Summaries...)
		}
		return e
	}
	one := func(dims int, points ...any) *overview.Experiment {
		return sample.Sweep(t, kind, sample.Over("dims", dims), sample.Over("points", points...))
	}
	for _, test := range []struct {
		name, x, want string
		e             *overview.Experiment
	}{
		{"alpha moves points", "alpha", "dims", sample.Sweep(t, kind, sample.Over("dims", 20, 50), sample.Steps("alpha", 1, 0.1, 21))},
		{"points move alpha", "points", "dims", sample.Sweep(t, kind, sample.Over("dims", 2, 5), sample.Steps("points", 2, 1, 19))},
		{"warmup follows x", "duration", "", sample.Sweep(t, kind, sample.Over("duration", 10, 20, 30))},
		{"warmup follows a curve", "noise", "duration", sample.Sweep(t, kind, sample.Over("duration", 10, 20), sample.Steps("noise", 0, 1, 4))},
		{"two factors", "noise", "dims method", sample.Sweep(t, kind, sample.Over("dims", 2, 3), sample.Over("method", "rk2", "rk4"), sample.Steps("noise", 0, 1, 4))},
		{"paired cases", "points", "", joined(one(2, 6), one(10, 22), one(50, 102))},
		{"cases with their own ranges", "points", "dims", joined(one(2, 2, 4, 6), one(20, 30, 40, 50))},
	} {
		for _, swept := range [][]string{test.e.Swept, nil} {
			e := &overview.Experiment{Kind: kind, Summaries: test.e.Summaries, Swept: swept}
			if got := names(e.Splitters(e.Factor(test.x))); got != test.want {
				t.Errorf("%s, swept %v: curves are split by %q, want %q", test.name, swept, got, test.want)
			}
		}
	}
}

func TestNoCurveHasTwoCellsAtOnePlace(t *testing.T) {
	full := sample.Sweep(t, sample.Kind(), sample.Over("dims", 1, 3, 7), sample.Steps("points", 2, 2, 4), sample.Over("duration", 10, 20), sample.Over("tag", nil, "a"))
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfNDistinct(rapid.IntRange(0, len(full.Summaries)-1), 2, 20, rapid.ID).Draw(t, "cells")
		e := full.Subset(cells)
		x := rapid.SampledFrom(e.Factors()).Draw(t, "x")
		if groups := overview.Groups(e.Cells(), append(e.Splitters(x), x)); len(groups) != len(cells) {
			t.Fatalf("%d cells fall on %d places", len(cells), len(groups))
		}
	})
}

func TestTableShowsWhatVariesAndWhatIsAmiss(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Over("noise", 0, 2.5, 10), sample.Over("points", 6))
	e.Summaries[0].Stats[1].Events = 1
	e.Summaries[1].Failed = 3
	e.Summaries[2] = experiments.Summary{Cell: e.Summaries[2].Cell}
	table := e.Table(10, true)
	var titles []string
	for _, column := range table.Columns {
		titles = append(titles, column.Title)
	}
	for _, check := range [][2][]string{
		{titles, {"noise_mv", "runs", "solved", "95% CI", "theory", "time_ms", "95% CI", "status"}},
		{cellsOf(t, table, "time_ms"), {"≥1000", "2250", "-"}},
		{cellsOf(t, table, "95% CI")[:1], {"[0.466, 0.534]"}},
		{cellsOf(t, table, "status"), {"", "3 failed", "unfinished"}},
		{e.Totals().Warnings(), {"1 cell unfinished", "3 runs failed in 1 cell"}},
		{{overview.Changed(e.Fixed())}, {"points 6"}},
	} {
		if !slices.Equal(check[0], check[1]) {
			t.Errorf("got %q, want %q", check[0], check[1])
		}
	}
}

func TestAbridgedTableKeepsItsEndsAndAFailedCell(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Steps("noise", 0, 1, 1000))
	e.Summaries[1].Failed = 1
	table := e.Table(20, true)
	noise := cellsOf(t, table, "noise_mv")
	if len(noise) != 20 || noise[0] != "0" || noise[1] != "1" || noise[19] != "999" || !strings.HasPrefix(table.Notes[0], "20 of 1,000 cells") {
		t.Errorf("rows %v, notes %v", noise, table.Notes)
	}
}

func TestCloseValuesStayDistinct(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Over("noise", 15.0000001, 15.0000002))
	if got := cellsOf(t, e.Table(10, true), "noise_mv"); !slices.Equal(got, []string{"15.0000001", "15.0000002"}) {
		t.Error(got)
	}
}

func TestRoundingIsSmallBesideTheInterval(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Over("noise", 0))
	rapid.Check(t, func(r *rapid.T) {
		mean := rapid.Float64Range(-10, 10).Draw(r, "mantissa") * math.Pow10(rapid.IntRange(-30, 30).Draw(r, "power"))
		half := (math.Abs(mean) + 1e-40) * math.Pow(10, rapid.Float64Range(-6, 2).Draw(r, "precision"))
		e.Summaries[0].Stats[2] = experiments.Stat{N: 9, Mean: mean, Lo: mean - half, Hi: mean + half, Theory: math.NaN()}
		text := cellsOf(t, e.Table(1, true), "time_ms")[0]
		if shown, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(shown-mean) > half/10 || len(text) > 17 {
			r.Fatalf("%v ± %v is shown as %s", mean, half, text)
		}
	})
}

func TestPrintable(t *testing.T) {
	if got, want := overview.Printable("µs \x1b[2J\r\n\u202e\u009b\xff日本"), `µs \x1b[2J\r\n\u202e\u009b`+"\ufffd日本"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShellReadsBackEachWord(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash on a Unix")
	}
	words := []string{"", "a=1,2", "it's", "$(false) `false` \\", "~", "a*b", "two\nlines\x1b1", "µ;&|<>", "\xff"}
	script := `printf '%s\0'`
	for _, word := range words {
		script += " " + overview.ShellWord(word)
	}
	out, err := exec.Command(bash, "-c", script).Output()
	if err != nil || string(out) != strings.Join(words, "\x00")+"\x00" {
		t.Errorf("%s printed %q, %v", script, out, err)
	}
}

func TestStandardErrorStandsInForSingleRunsOnly(t *testing.T) {
	kind := &experiments.Kind{Results: []experiments.Result{
		{Name: "rate", Type: experiments.Float, StandardError: "se"}, {Name: "se", Type: experiments.Float},
	}}
	cell, _ := kind.CellOf(nil)
	for runs, want := range map[int64][2]string{1: {"1.96 SE", "±0.98"}, 2: {"95% CI", "±3.0"}} {
		e := &overview.Experiment{Kind: kind, Summaries: []experiments.Summary{
			{Cell: cell, Runs: runs, Stats: []experiments.Stat{{N: runs, Mean: 20, Lo: 17, Hi: 23}, {N: runs, Mean: 0.5}}},
		}}
		if got := cellsOf(t, e.Table(1, true), want[0]); got[0] != want[1] {
			t.Errorf("%d runs: %s", runs, got)
		}
	}
}
