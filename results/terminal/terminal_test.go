package terminal_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/neurosweep/neurosweep/results/internal/sample"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/terminal"
)

func summary(t *testing.T, e *overview.Experiment, width int, colour bool) string {
	t.Helper()
	var out strings.Builder
	if err := (&terminal.Screen{Out: &out, Width: width, Colour: colour}).Summary(e); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNarrowScreenLosesNothing(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Over("tag", "日本", "b"), sample.Steps("points", 2, 3, 4))
	words := strings.Fields(summary(t, e, 0, false))
	for width := 48; width < 100; width += 3 {
		text := summary(t, e, width, false)
		for line := range strings.Lines(text) {
			if runewidth.StringWidth(line) > width {
				t.Fatalf("over %d columns: %s", width, line)
			}
		}
		for _, word := range words {
			if !slices.Contains(strings.Fields(text), word) {
				t.Fatalf("%q is lost at width %d:\n%s", word, width, text)
			}
		}
	}
}

func TestTableAlignsAndWraps(t *testing.T) {
	var out strings.Builder
	err := (&terminal.Screen{Out: &out, Width: 40}).Table([]string{"name", "n", "meaning"}, [][]string{
		{"tau", "1,000", "the time constant of the membrane"}, {"dt", "7"},
	})
	want := "" +
		"name      n  meaning\n" +
		"tau   1,000  the time constant of the\n" +
		"             membrane\n" +
		"dt        7\n"
	if err != nil || out.String() != want {
		t.Errorf("%v, got\n%swant\n%s", err, &out, want)
	}
}

func TestUsersTextCannotActOnTheTerminal(t *testing.T) {
	e := sample.Sweep(t, sample.Kind(), sample.Over("tag", "\x1b]0;title\a", "a\rb"))
	if text := summary(t, e, 0, false); strings.ContainsAny(text, "\x1b\a\r") || !strings.Contains(text, `\x1b]0;title\a`) {
		t.Errorf("%q", text)
	}
	if text := summary(t, e, 0, true); !strings.Contains(text, "\x1b[1m") || strings.Contains(text, "\x1b]") {
		t.Errorf("in colour: %q", text)
	}
}

func TestPipeIsPlainAndUnbounded(t *testing.T) {
	t.Setenv("COLUMNS", "")
	t.Setenv("TERM", "xterm")
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	if screen := terminal.New(writer); screen.Colour || screen.Width != 0 {
		t.Errorf("%+v", screen)
	}
}

func TestStreamPrintsEveryRowOnce(t *testing.T) {
	var out strings.Builder
	stream := (&terminal.Screen{Out: &out}).Stream([]overview.Column{{Title: "v"}, {Title: "unused"}})
	for range 20_001 {
		if err := stream.Add([]string{"7", overview.Missing}); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Close("end"); err != nil || strings.Count(out.String(), "7\n") != 20_001 || strings.Contains(out.String(), "unused") {
		t.Errorf("%v, %d rows", err, strings.Count(out.String(), "7\n"))
	}
}
