package main

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments/all"
	"github.com/neurosweep/neurosweep/runner/reference"
	"github.com/neurosweep/neurosweep/runner/spec"
)

const repository = "../.."

var writeDocs = flag.Bool("write-docs", false, "rewrite docs/kinds*.md from the declarations")

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestKindPagesAreCurrent(t *testing.T) {
	docs := filepath.Join(repository, "docs")
	pages := map[string]string{"kinds.md": reference.Index(all.Kinds())}
	for _, kind := range all.Kinds() {
		pages[reference.PageName(kind)] = reference.Page(kind)
	}
	for name, page := range pages {
		if *writeDocs {
			writeFile(t, docs, name, page)
		}
		if text, _ := os.ReadFile(filepath.Join(docs, name)); strings.ReplaceAll(string(text), "\r\n", "\n") != page {
			t.Errorf("docs/%s is stale; run: go test ./cmd/neurosweep -run TestKindPages -write-docs", name)
		}
	}
	if found, _ := filepath.Glob(filepath.Join(docs, "kinds*.md")); len(found) > len(pages) {
		t.Errorf("one of %q is about no kind", found)
	}
}

// block is fenced code in a page: ```language note.
type block struct{ language, note, text string }

var fence = regexp.MustCompile("(?ms)^```(\\w*) *([^\n]*)\n(.*?)^```")

func blocksOf(page string) (blocks []block) {
	for _, match := range fence.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{match[1], match[2], match[3]})
	}
	return blocks
}

// Each page is followed from the top, in a folder that starts with the
// repository's experiments.yaml:
//   - A yaml block must load. It becomes experiments.yaml, or NAME if it starts
//     with "# NAME". With `kind:` at its top level it is one experiment's body.
//   - A block fenced as "csv NAME" becomes that file.
//   - In an sh block, each neurosweep command must exit with 0, or with the code
//     in a closing "# exit 3". Blocks fenced as "sh slow" run with the slow
//     tests. Those fenced as "sh norun" only need valid commands and flags.
func TestPagesDoWhatTheyShow(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(repository, "README.md"))
	for _, page := range append(pages, readme...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, dir := readText(t, page), t.TempDir()
			checkLinks(t, filepath.Dir(page), text)
			if defaults, err := os.ReadFile(filepath.Join(repository, "experiments.yaml")); err == nil {
				writeFile(t, dir, "experiments.yaml", string(defaults))
			}
			// Later commands may need what a skipped one would have written.
			skipping := false
			for _, b := range blocksOf(text) {
				switch {
				case b.language == "yaml" && b.note != "fragment":
					saveYAML(t, dir, b.text)
				case b.language == "csv" && b.note != "":
					writeFile(t, dir, b.note, b.text)
				case b.language == "sh" || b.language == "bash":
					skipping = skipping || b.note == "slow" && !slowTests()
					runCommands(t, dir, b.text, skipping || b.note == "norun")
				}
			}
		})
	}
}

var localLink = regexp.MustCompile(`\]\(([^):#\s]+)(?:#[^)]*)?\)`)

func checkLinks(t *testing.T, dir, page string) {
	for _, link := range localLink.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		if _, err := os.Stat(filepath.Join(dir, link[1])); err != nil {
			t.Errorf("broken link: %v", err)
		}
	}
}

var (
	namedFile = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	bareBody  = regexp.MustCompile(`(?m)^kind:`)
)

func saveYAML(t *testing.T, dir, text string) {
	name := "experiments.yaml"
	if match := namedFile.FindStringSubmatch(text); match != nil {
		name = match[1]
	}
	if bareBody.MatchString(text) {
		text = "experiments:\n  example:\n    " + strings.ReplaceAll(text, "\n", "\n    ")
	}
	writeFile(t, dir, name, text)
	if _, err := spec.Load(filepath.Join(dir, name), spec.Options{Kinds: all.Kinds()}); err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}

var (
	shownCommand = regexp.MustCompile(`(?m)^((?:\w+=\S+ )*)(?:neurosweep|go run \./cmd/neurosweep) (.*?)(?:\s+#(?:.*\bexit (\d))?.*)?$`)
	redirection  = regexp.MustCompile(` [|>&] .*| &$`)
)

func runCommands(t *testing.T, dir, script string, onlyCheck bool) {
	if runtime.GOOS == "windows" {
		return // the pages' commands are for a POSIX shell
	}
	for _, match := range shownCommand.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		variables, args := match[1], match[2]
		code, _ := strconv.Atoi(cmp.Or(match[3], "0"))
		if onlyCheck {
			args, code = regexp.MustCompile(`\$\w+`).ReplaceAllString(redirection.ReplaceAllString(args, ""), "0"), 0
			command, flags, _ := strings.Cut(args, " ")
			args = command + " --help " + flags
		}
		if strings.HasPrefix(args, "init") && !onlyCheck {
			_ = os.Remove(filepath.Join(dir, "experiments.yaml")) // as in the empty folder of a new user
		}
		if strings.HasPrefix(args, "submit") {
			variables += "PATH= " // keeps a real cluster out of reach
		}
		self := program(t, dir)
		shell := exec.CommandContext(t.Context(), "sh", "-c", variables+`"$0" `+args, self.Path)
		shell.Dir, shell.Env = dir, self.Env
		if got := start(t, shell)(); got.code != code {
			t.Errorf("`%s` exits with %d, want %d:\n%s", match[0], got.code, code, got.stderr)
		}
	}
}

func TestEveryKindHasAStarterThatRuns(t *testing.T) {
	for _, kind := range all.Kinds() {
		t.Run(kind.Name, func(t *testing.T) {
			dir := t.TempDir()
			neurosweep(t, dir, "init", kind.Name).expect(t, 0, "neurosweep run")
			sweep, err := spec.Load(filepath.Join(dir, "experiments.yaml"), spec.Options{Kinds: all.Kinds()})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(sweep.Experiments, func(e *spec.Experiment) bool { return e.Kind == kind }) {
				t.Errorf("the starter has no experiment of kind %s", kind.Name)
			}
			skipUnlessSlowTests(t)
			neurosweep(t, dir, "run").expect(t, 0, "report.html")
		})
	}
}
