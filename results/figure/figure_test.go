package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/internal/sample"
)

// texts parses the picture's SVG, and returns what it says.
func texts(t rapid.TB, p *Picture) []string {
	t.Helper()
	svg := p.layout().svg()
	if bytes.Contains(svg, []byte("NaN,")) || bytes.Contains(svg, []byte(",NaN")) || bytes.Contains(svg, []byte("Inf,")) {
		t.Fatalf("a coordinate is not finite:\n%s", svg)
	}
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			found = append(found, string(text))
		}
	}
}

func expectTexts(t *testing.T, p *Picture, wanted ...string) {
	t.Helper()
	found := texts(t, p)
	for _, text := range wanted {
		if !slices.Contains(found, text) {
			t.Errorf("%q is not among %q", text, found)
		}
	}
}

func solved(along ...string) experiments.Chart {
	return experiments.Chart{Name: "solved", Results: []string{"solved"}, Along: along}
}

func TestCurvesHaveIntervalsTheoryAndMarks(t *testing.T) {
	declared := solved("points", "alpha")
	declared.Guides = []experiments.Guide{{Param: "alpha", At: 2, Label: "capacity"}, {Param: "points", At: 2, Label: "elsewhere"}}
	e := sample.Sweep(t, sample.Kind(declared), sample.Over("dims", 20, 50), sample.Steps("alpha", 1, 0.25, 9))
	e.Unfinished[3], e.Summaries[5].Failed = true, 3
	p := Charts(e)[0]
	var legend []string
	for _, e := range p.legend {
		legend = append(legend, e.label)
	}
	if want := []string{"dims = 20", "dims = 50", "theory", "unfinished", "failed runs", "capacity"}; !slices.Equal(legend, want) {
		t.Errorf("legend %q, want %q", legend, want)
	}
	expectTexts(t, p, "alpha", "P(solved)")
	for _, l := range p.panels[0].layers {
		switch {
		case l.form == whiskers && l.colour == palette[1]:
			if s := e.Summaries[13].Stats[0]; l.x[4] != 2 || l.lo[4] != s.Lo || l.hi[4] != s.Hi {
				t.Errorf("interval at %v is %v to %v", l.x[4], l.lo[4], l.hi[4])
			}
		case l.glyph.shape == cross && len(l.x) > 0:
			if len(l.x) != 1 || l.x[0] != e.Summaries[5].Cell.Float("alpha") {
				t.Errorf("failures at %v", l.x)
			}
		}
	}
}

func TestKindWithoutChartsGetsAxesFromTheSweep(t *testing.T) {
	for _, test := range []struct {
		axis       sample.Axis
		label      string
		log, named bool
	}{
		{sample.Steps("noise", 1, 1, 20), "noise (mV)", false, false},
		{sample.Over("duration", 1, 2, 5, 10, 20, 50), "duration (ms)", true, false},
		{sample.Over("noise", 0, 0.01, 0.1, 1), "noise (mV)", false, true},
		{sample.Over("method", "rk4", "euler"), "method", false, true},
	} {
		pictures := Charts(sample.Sweep(t, sample.Kind(), test.axis))
		if len(pictures) != 2 || pictures[1].y.label != "time (ms)" {
			t.Fatalf("%s: %d pictures", test.label, len(pictures))
		}
		if x := pictures[0].x; x.label != test.label || x.log != test.log || (x.names != nil) != test.named {
			t.Errorf("%v: axis %+v", test.axis, x)
		}
	}
}

func TestLargeGridStatesItsSubsetAndGetsAMap(t *testing.T) {
	pictures := Charts(sample.Sweep(t, sample.Kind(solved("points")), sample.Steps("points", 2, 1, 70), sample.Steps("noise", 0, 1, 30)))
	if len(pictures) != 2 || len(pictures[1].panels[0].tiles) != 70*30 {
		t.Fatalf("%d pictures", len(pictures))
	}
	expectTexts(t, pictures[0], "6 of 30 values of noise.", "noise = 0 mV", "noise = 29 mV")
}

func TestHeatMapShadesTheRightPlace(t *testing.T) {
	declared := experiments.Chart{Results: []string{"time_ms"}, Along: []string{"points"}, Across: "noise"}
	if p := Charts(sample.Sweep(t, sample.Kind(declared), sample.Over("points", 3, 6)))[0]; p.shade != nil {
		t.Error("a map along one parameter")
	}
	p := Charts(sample.Sweep(t, sample.Kind(declared), sample.Over("points", 3, 6), sample.Over("noise", 4, 0)))[0]
	want := []tile{{1.5, 4.5, -2, 2, 500}, {4.5, 7.5, -2, 2, 1000}, {1.5, 4.5, 2, 6, 2500}, {4.5, 7.5, 2, 6, 3000}}
	if !slices.Equal(p.panels[0].tiles, want) {
		t.Errorf("tiles %v, want %v", p.panels[0].tiles, want)
	}
}

func TestWorkAgainstPrecisionFollowsItsParameter(t *testing.T) {
	declared := experiments.Chart{Results: []string{"solved"}, Against: "time_ms", Along: []string{"noise"}, LogX: true}
	p := Charts(sample.Sweep(t, sample.Kind(declared), sample.Over("method", "rk2", "euler"), sample.Over("noise", 2, 0, 1), sample.Over("points", 3)))[0]
	if x := p.panels[0].layers[0].x; !p.x.log || !slices.Equal(x, []float64{300, 600, 900}) {
		t.Errorf("x = %v", x)
	}
	expectTexts(t, p, "time (ms)", "rk2", "euler")
}

func TestCellsOutsideTheSweepGetNoPanels(t *testing.T) {
	kind := sample.Kind(solved("noise"))
	e := sample.Sweep(t, kind, sample.Over("method", "euler", "rk2"), sample.Steps("noise", 0, 1, 4))
	e.Summaries = append(e.Summaries, sample.Sweep(t, kind, sample.Over("method", "rk4"), sample.Over("tag", "a", "b", "c")).Summaries...)
	e.Swept, e.Unfinished = append(e.Swept, "tag"), nil
	p := Charts(e)[0]
	if expectTexts(t, p, "Not shown: 3 cells outside the sweep of noise."); p.IsWide() {
		t.Errorf("%d panels", len(p.panels))
	}
}

func TestAnyPartOfAGridCanBeDrawn(t *testing.T) {
	kind := sample.Kind(solved("alpha"),
		experiments.Chart{Results: []string{"solved", "capped"}, Along: []string{"points"}, Across: "tag"},
		experiments.Chart{Results: []string{"solved"}, Along: []string{"warmup", "points"}, Across: "noise", LogY: true},
		experiments.Chart{Results: []string{"solved", "capped"}, Against: "time_ms", Along: []string{"noise"}, LogX: true})
	full := sample.Sweep(t, kind, sample.Over("dims", 1, 3), sample.Over("points", 1, 4, 40), sample.Over("noise", 0, 9), sample.Over("tag", nil, "a"))
	full.Summaries[0], full.Summaries[7].Failed = experiments.Summary{Cell: full.Summaries[0].Cell}, 1
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfNDistinct(rapid.IntRange(0, len(full.Summaries)-1), 1, 9, rapid.ID).Draw(t, "cells")
		pictures := Charts(full.Subset(cells))
		if len(pictures) == 0 && !slices.Equal(cells, []int{0}) {
			t.Fatal("no picture")
		}
		for _, p := range pictures {
			texts(t, p)
		}
	})
}

func TestUsersTextStaysText(t *testing.T) {
	p := Charts(sample.Sweep(t, sample.Kind(), sample.Over("tag", `</text><a b="&">`, "\x01\uffff😀")))[0]
	expectTexts(t, p, `</text><a b="&">`, `\x01\uffff😀`)
	if _, err := p.Save(t.TempDir(), "a"); err != nil {
		t.Error(err)
	}
}

func TestAnySeriesCanBeDrawn(t *testing.T) {
	values := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1), math.MaxFloat64, 5e-324})), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		series := experiments.Series{
			Mark: experiments.Mark(rapid.IntRange(0, 5).Draw(t, "mark")), Colour: rapid.Int().Draw(t, "colour"),
			X: values.Draw(t, "x"), Y: values.Draw(t, "y"),
		}
		y := experiments.Axis{Log: rapid.Bool().Draw(t, "log"), Max: float64(rapid.IntRange(0, 1).Draw(t, "max"))}
		texts(t, FromFigure(experiments.Figure{Y: y, Series: []experiments.Series{series}}, ""))
	})
}

func TestTickLabelsNameTheirPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newScale("", rapid.Bool().Draw(t, "log"))
		lo := math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "start"))
		s.include(lo, lo*(1+math.Pow(10, rapid.Float64Range(-3, 12).Draw(t, "span"))))
		labels := 0
		for _, tick := range s.ticks(7) {
			if tick.IsMinor() {
				continue
			}
			labels++
			text := strings.Replace(tick.Label, "−", "-", 1)
			if at := strings.IndexAny(text, superscripts); at >= 0 {
				mantissa := strings.TrimSuffix(strings.TrimSuffix(text[:at], "10")+"1", "×1")
				text = mantissa + "e" + translate(text[at:], superscripts, "-0123456789")
			}
			if value, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(s.norm(value)-tick.Value) > 1e-6 {
				t.Fatalf("%s stands at %v", tick.Label, tick.Value)
			}
		}
		if labels < 2 {
			t.Fatalf("%d labels on %+v", labels, s)
		}
	})
}

func TestLongSeriesKeepTheirSpikeInASmallFile(t *testing.T) {
	x, y := make([]float64, 200_000), make([]float64, 200_000)
	for i := range x {
		x[i], y[i] = float64(i), float64(i%7)
	}
	y[123_457] = 1000
	for _, mark := range []experiments.Mark{experiments.Line, experiments.Dots} {
		dir := t.TempDir()
		saved, err := FromFigure(experiments.Figure{Series: []experiments.Series{{Mark: mark, X: x, Y: y}}}, "").Save(dir, "long")
		if err != nil || len(saved.SVG) > 100_000 {
			t.Fatalf("%v, %d bytes", err, len(saved.SVG))
		}
		img, err := png.Decode(bytes.NewReader(read(t, dir, "long.png")))
		if err != nil {
			t.Fatal(err)
		}
		blue := false
		for i := range img.Bounds().Dx() * 120 {
			r, _, b, _ := img.At(i%img.Bounds().Dx(), i/img.Bounds().Dx()).RGBA()
			blue = blue || b > r+0x8000
		}
		if !blue || img.Bounds().Dx() != 5*dpi {
			t.Errorf("mark %d: no spike at the top of %v", mark, img.Bounds())
		}
	}
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSaveReplacesOnlyItsOwnOutdatedFiles(t *testing.T) {
	dir := t.TempDir()
	save := func(title, wantStem string) (files []os.FileInfo) {
		t.Helper()
		saved, err := FromFigure(experiments.Figure{Title: title}, "").Save(dir, "a")
		if err != nil || saved.Stem != wantStem {
			t.Fatalf("%v, saved as %q, want %q", err, saved.Stem, wantStem)
		}
		for _, extension := range extensions {
			info, err := os.Stat(filepath.Join(dir, wantStem+extension))
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, info)
		}
		return files
	}
	untouched := func(a, b os.FileInfo) bool { return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) }
	if !slices.EqualFunc(save("one", "a"), save("one", "a"), untouched) {
		t.Error("an unchanged figure was drawn again")
	}
	old := read(t, dir, "a.png")
	save("two", "a")
	if pdf := read(t, dir, "a.pdf"); bytes.Equal(old, read(t, dir, "a.png")) || !bytes.Contains(pdf, []byte("/FontFile2")) {
		t.Error("the PNG is stale, or the PDF lacks its font")
	}

	edited := bytes.Replace(read(t, dir, "a.svg"), []byte(">two<"), []byte(">own<"), 1)
	if err := os.WriteFile(filepath.Join(dir, "a.svg"), edited, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "a-2.png"), old, 0o666); err != nil {
		t.Fatal(err)
	}
	save("three", "a-3")
	if !bytes.Equal(read(t, dir, "a.svg"), edited) || !bytes.Equal(read(t, dir, "a-2.png"), old) {
		t.Error("the user's edit or copy was overwritten")
	}
}

func BenchmarkSave(b *testing.B) {
	p := Charts(sample.Sweep(b, sample.Kind(solved("alpha")), sample.Over("dims", 5, 20, 50), sample.Steps("alpha", 1, 0.1, 21)))[0]
	for b.Loop() {
		if _, err := p.Save(b.TempDir(), "a"); err != nil {
			b.Fatal(err)
		}
	}
}
