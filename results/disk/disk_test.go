package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// The system reports a failed sync only once, so none may be dropped.
func TestAFailedEarlySyncLeavesTheOldFile(t *testing.T) {
	dir, errIO := t.TempDir(), errors.New("input/output error")
	path := filepath.Join(dir, "table")
	if err := WriteFile(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	var syncs atomic.Int32
	faulty := Disk{Fault: func(op, _ string) error {
		if op == "sync" && syncs.Add(1) == 1 {
			return errIO
		}
		return nil
	}}
	err := faulty.Replace(path, path, func(w io.Writer) error {
		w.(*Temp).unsynced = flushEvery
		return Bytes([]byte("new"))(w)
	})
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, errIO) || string(content) != "old" || len(entries) != 1 || syncs.Load() != 2 {
		t.Errorf("got %v, %q and %v after %d syncs", err, content, entries, syncs.Load())
	}
}
