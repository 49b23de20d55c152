package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/cmd/cli"
)

// actAs makes the test binary act as the program, which saves a second link.
const actAs = "NEUROSWEEP_TEST_ACT_AS"

const (
	asShipped     = "shipped"
	withTestKinds = "extended"
)

func TestMain(m *testing.M) {
	switch os.Getenv(actAs) {
	case asShipped:
		main()
	case withTestKinds:
		cli.Main(coinKind())
	}
	os.Exit(m.Run())
}

// result is what a finished process left.
type result struct {
	stdout, stderr string
	code           int
}

// program prepares the program to run in dir.
func program(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir = dir
	// The race detector would otherwise sleep for a second at each exit.
	command.Env = append(os.Environ(), actAs+"="+asShipped, "GORACE=atexit_sleep_ms=0")
	return command
}

// start launches the command, and returns a function that waits for its end.
func start(t testing.TB, command *exec.Cmd) (wait func() result) {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return func() result {
		t.Helper()
		if err := command.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		return result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
	}
}

// neurosweep runs the program in dir to its end.
func neurosweep(t testing.TB, dir string, args ...string) result {
	t.Helper()
	return start(t, program(t, dir, args...))()
}

// expect checks the exit code, and that each text is in one of the streams.
func (r result) expect(t testing.TB, code int, texts ...string) result {
	t.Helper()
	if r.code != code {
		t.Fatalf("exit code %d, want %d\nstdout:\n%s\nstderr:\n%s", r.code, code, r.stdout, r.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.stdout, text) && !strings.Contains(r.stderr, text) {
			t.Fatalf("output lacks %q\nstdout:\n%s\nstderr:\n%s", text, r.stdout, r.stderr)
		}
	}
	return r
}

// sweepDir is a new folder that holds the text as experiments.yaml.
func sweepDir(t testing.TB, text string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "experiments.yaml", text)
	return dir
}

func writeFile(t testing.TB, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestHelpGivesExamplesAndExitCodes(t *testing.T) {
	dir := t.TempDir()
	neurosweep(t, dir, "--help").expect(t, 0, "neurosweep run", "Exit codes")
	for _, command := range []string{"run", "plan", "status", "verify", "merge"} {
		neurosweep(t, dir, command, "--help").expect(t, 0, "Examples:\n  neurosweep "+command)
	}
}

func TestCompletionOffersTheExperimentsOfTheFile(t *testing.T) {
	dir := sweepDir(t, "experiments: {first: {kind: pla}, second: {kind: lif}}")
	neurosweep(t, dir, "completion", "bash").expect(t, 0, "__complete")
	neurosweep(t, dir, "__complete", "run", "--only", "").expect(t, 0, "first\nsecond\n")
}

func TestUnknownFlagOrCommandIsBadUsage(t *testing.T) {
	neurosweep(t, t.TempDir(), "--colour").expect(t, 2, "--colour", "neurosweep --help")
	neurosweep(t, t.TempDir(), "stauts").expect(t, 2, "Did you mean", "status")
}
