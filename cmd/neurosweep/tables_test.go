package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/neurosweep/neurosweep/results/parquettest"
)

// storedTable reads Parquet files as an outside reader would: every file that
// matches the pattern, with Arrow alone. Each row is "name=value …", sorted.
func storedTable(t testing.TB, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, path := range paths {
		rows = append(rows, parquetRows(t, path)...)
	}
	slices.Sort(rows)
	return rows
}

func parquetRows(t testing.TB, path string) (rows []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	names, values := parquettest.Read(t, data)
	for _, row := range values {
		var text []byte
		for c, value := range row {
			if value == nil {
				value = "(null)"
			}
			text = fmt.Appendf(text, "%s=%v ", names[c], value)
		}
		rows = append(rows, string(text))
	}
	return rows
}

// storedResults is every row of every table in a folder of results.
func storedResults(t testing.TB, out string) []string {
	t.Helper()
	rows := append(storedTable(t, out, "*/*/*.parquet"), storedTable(t, out, "*/summary.parquet")...)
	if len(rows) == 0 {
		t.Fatalf("%s holds no rows", out)
	}
	return rows
}

func expectSameRows(t testing.TB, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: row %d is\n%s\nwant\n%s", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: %d rows, want %d", what, len(got), len(want))
	}
}

func countRowsWith(rows []string, text string) (n int) {
	for _, row := range rows {
		if strings.Contains(row, text) {
			n++
		}
	}
	return n
}

func filesUnder(t testing.TB, dir string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// awaitStatus waits until `status` prints the text.
func awaitStatus(t testing.TB, dir, text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(withCoin(t, dir, "status").stdout, text); {
		if time.Now().After(deadline) {
			t.Fatalf("status never said %q", text)
		}
		time.Sleep(30 * time.Millisecond)
	}
}

func slowTests() bool { return os.Getenv("NEUROSWEEP_SLOW_TESTS") == "1" }

func skipUnlessSlowTests(t testing.TB) {
	t.Helper()
	if !slowTests() {
		t.Skip("slow; set NEUROSWEEP_SLOW_TESTS=1")
	}
}
