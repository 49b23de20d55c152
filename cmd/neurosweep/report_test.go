package main

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func expectInPage(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func sectionsOf(page string) (names []string) {
	for _, match := range regexp.MustCompile(`<section id="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestRunEndsWithAPageThatNeedsNothingElse(t *testing.T) {
	dir := sweepDir(t, `experiments:
  trace: {kind: lif, params: {duration: 50 ms}, record: {voltage: 1}}
  cover: {kind: separability, seeds: 200, params: {points: [3, 5, 8]}}
`)
	neurosweep(t, dir, "run").expect(t, 0, "report.html")
	page := readText(t, dir, "out", "report.html")
	if got := sectionsOf(page); !slices.Equal(got, []string{"trace", "cover"}) {
		t.Errorf("sections %q", got)
	}
	// Cover's formula gives 22/32 for five points in the plane.
	expectInPage(t, page, ">0.6875", ">P(", ">theory<", ">v (mV)<", ">time (ms)<", "kind: separability")
	figures := 0
	for _, link := range regexp.MustCompile(`(?:href="|src="|url\()([^")]*)`).FindAllStringSubmatch(page, -1) {
		switch target := link[1]; {
		case strings.HasPrefix(target, "figures/"):
			magic := map[string]string{".svg": "<svg", ".pdf": "%PDF", ".png": "\x89PNG"}[filepath.Ext(target)]
			if figures++; !strings.HasPrefix(readText(t, dir, "out", target), magic) {
				t.Errorf("%s is not what its name says", target)
			}
		case !strings.HasPrefix(target, "#") && !strings.HasPrefix(target, "data:"):
			t.Errorf("the page reaches for %s", target)
		}
	}
	if figures < 6 || strings.Contains(page, "<script") {
		t.Errorf("%d figure files, or a script", figures)
	}
}

func TestReportShowsTheCurrentFileAndWhatIsAmiss(t *testing.T) {
	dir := sweepDir(t, "experiments:\n  gone: {kind: coin}\n  tosses: {kind: coin, params: {points: [1, 777]}}\n")
	runCoins(t, dir).expect(t, 0)
	writeFile(t, dir, "experiments.yaml", "experiments:\n  tosses: {kind: coin, seeds: 66, params: {points: [1, 2, 3], fault: error}}\n")
	runCoins(t, dir, "--shard", "0/2").expect(t, 4)
	withCoin(t, dir, "report").expect(t, 0, "report.html")
	page := readText(t, dir, "out", "report.html")
	if got := sectionsOf(page); !slices.Equal(got, []string{"tosses"}) || strings.Contains(page, ">777<") {
		t.Errorf("sections %q, or a cell that left the file", got)
	}
	expectInPage(t, page, ">unfinished</text>", ">failed runs</text>", "the coin stood on its edge", "--seed 32", "<code>gone</code>")

	// A build without the kind still shows what is stored.
	neurosweep(t, dir, "report").expect(t, 0)
	expectInPage(t, readText(t, dir, "out", "report.html"), `class="problem"`, ">P(heads)<")
}

func TestReportKeepsTheUsersFiles(t *testing.T) {
	dir := sweepDir(t, "experiments:\n  a: {kind: coin, params: {points: [1, 2]}}\n")
	if err := os.MkdirAll(filepath.Join(dir, "out", "figures"), 0o777); err != nil {
		t.Fatal(err)
	}
	mine := []string{"out/report.html", "out/figures/a-heads.png", "out/figures/sketch.svg"}
	for _, name := range mine {
		writeFile(t, dir, name, "mine")
	}
	withCoin(t, dir, "run").expect(t, 0, "report-2.html")
	withCoin(t, dir, "report").expect(t, 0, "report-2.html")
	expectInPage(t, readText(t, dir, "out", "report-2.html"), "figures/a-heads-2.png")
	for _, name := range mine {
		if readText(t, dir, name) != "mine" {
			t.Errorf("%s was overwritten", name)
		}
	}
}

func TestShownCommandsRunAndUsersTextStaysText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	const odd = `<i>it's $(touch ran) & "so"`
	dir := t.TempDir()
	writeFile(t, dir, odd+".csv", "1,0\n2,1\n")
	writeFile(t, dir, "b.csv", "3,0\n4,1\n")
	writeFile(t, dir, odd+".yaml", "experiments:\n  a:\n    kind: coin\n    params:\n      data:\n        - b.csv\n        - '"+strings.ReplaceAll(odd, "'", "''")+".csv'\n")
	withCoin(t, dir, "run", odd+".yaml", "--out", odd, "--set", "a.wait=0 ms").expect(t, 0)
	page := readText(t, dir, odd, "report.html")
	if strings.Contains(page, "<i>") || !strings.Contains(page, "&lt;i&gt;") {
		t.Error("a file's name became markup")
	}
	commands := regexp.MustCompile(`<pre>neurosweep (.*?)</pre>`).FindAllStringSubmatch(page, -1)
	for _, command := range commands {
		self := coinProgram(t, dir)
		shell := exec.CommandContext(t.Context(), "sh", "-c", `"$0" `+html.UnescapeString(command[1]), self.Path)
		shell.Dir, shell.Env = dir, self.Env
		start(t, shell)().expect(t, 0)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || len(commands) != 3 {
		t.Errorf("%d commands, or a name was run as one", len(commands))
	}
}

func TestShardsThatFinishTogetherLeaveOneWholeReport(t *testing.T) {
	dir := sweepDir(t, "experiments:\n  a: {kind: coin, seeds: 300, params: {points: [1, 2, 3]}}\n")
	var waits []func() result
	for _, shard := range []string{"0/3", "1/3", "2/3"} {
		waits = append(waits, start(t, coinProgram(t, dir, "run", "--shard", shard)))
	}
	for _, wait := range waits {
		wait().expect(t, 0)
	}
	page := readText(t, dir, "out", "report.html")
	if figures := filesUnder(t, filepath.Join(dir, "out", "figures")); len(figures) != 6 || strings.Contains(page, "unfinished") {
		t.Errorf("figures %q, or the page is unfinished", figures)
	}
	expectInPage(t, page, "900 runs")
}

func TestReportOfAFolderWithoutResults(t *testing.T) {
	dir := t.TempDir()
	neurosweep(t, dir, "report", ".").expect(t, 2, "no results")
	neurosweep(t, dir, "report", "missing").expect(t, 2, "missing")
	if files := filesUnder(t, dir); len(files) > 0 {
		t.Errorf("it wrote %q", files)
	}
}
