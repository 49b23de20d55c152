package main

import (
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExtendingShowsTheExampleAsItIs(t *testing.T) {
	for _, name := range []string{"decision.go", "main.go"} {
		if !strings.Contains(readText(t, repository, "docs/extending.md"), readText(t, repository, "docs/example", name)) {
			t.Errorf("docs/extending.md differs from docs/example/%s", name)
		}
	}
}

// buildElsewhere builds the files as another module that requires this one.
func buildElsewhere(t *testing.T, files map[string]string) (run func(args ...string) result, dir string) {
	skipUnlessSlowTests(t)
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	for name, text := range files {
		writeFile(t, dir, name, text)
	}
	// This module's requirements stand in for `go mod tidy`, which needs the network.
	const module = "github.com/neurosweep/neurosweep"
	writeFile(t, dir, "go.mod", readText(t, root, "go.mod"))
	writeFile(t, dir, "go.sum", readText(t, root, "go.sum"))
	in := func(name string, args ...string) result {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir = dir
		return start(t, command)()
	}
	in("go", "mod", "edit", "-module=example.org/lab", "-require="+module+"@v0.0.0", "-replace="+module+"="+root).expect(t, 0)
	in("go", "build", "-o", "lab.exe").expect(t, 0)
	return func(args ...string) result { return in(filepath.Join(dir, "lab.exe"), args...) }, dir
}

func TestAKindFromAnotherModuleGetsEveryCommand(t *testing.T) {
	lab, dir := buildElsewhere(t, map[string]string{
		"decision.go": readText(t, repository, "docs/example/decision.go"),
		"main.go":     readText(t, repository, "docs/example/main.go"),
	})
	lab("init", "decision").expect(t, 0)
	lab("run", "--set", "decision.bound=1,5").expect(t, 0, "200 new runs")
	lab("run", "--set", "decision.bound=1,2,5", "--set", "decision.seeds=1e5").expect(t, 0, "299,800 new runs")
	lab("verify").expect(t, 0)
	lab("replay", "decision", "--seed", "7", "--where", "bound=5").expect(t, 0, "samples")
	if page := readText(t, dir, "out/report.html"); !strings.Contains(page, "Noisy evidence") || !strings.Contains(page, "<svg") {
		t.Error("the report lacks the kind's title or its figure")
	}

	// With a bound of 2, the first pair of samples that agree decides: 0.55² / (0.55² + 0.45²).
	lab("export", "decision", "two.jsonl", "--table", "summary", "--where", "bound=2").expect(t, 0)
	var summary struct {
		P      float64 `json:"correct_p"`
		Theory float64 `json:"correct_theory"`
	}
	const want = 0.3025 / 0.505
	if err := json.Unmarshal([]byte(readText(t, dir, "two.jsonl")), &summary); err != nil || math.Abs(summary.P-want) > 0.006 || math.Abs(summary.Theory-want) > 1e-12 {
		t.Errorf("the summary is %+v, want %v: %v", summary, want, err)
	}
}

func TestASweepRunsFromAnotherModuleWithNoYAML(t *testing.T) {
	blocks := blocksOf(readText(t, repository, "docs/extending.md"))
	lab, _ := buildElsewhere(t, map[string]string{"main.go": `package main
import (
	"context"
	"fmt"
	"log"

	"github.com/neurosweep/neurosweep/experiments/separability"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/spec"
)
func main() {
` + blocks[len(blocks)-1].text + "}"})
	lab().expect(t, 0, "10 1 1\n") // as many points as weights are always separable
}
