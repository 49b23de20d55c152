// Package disk makes files appear whole: by temporary name, fsync and rename.
package disk

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// Disk writes files. Its zero value is ready to use.
type Disk struct {
	// Fault, if set, is asked before each create, write, sync and rename, and
	// can make it fail. It is for tests.
	Fault func(op, path string) error
}

func (d Disk) attempt(op, path string, do func() error) error {
	if d.Fault != nil {
		if err := d.Fault(op, path); err != nil {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
	return do()
}

// Token is 12 random hexadecimal digits, for a name that no other process picks.
func Token() string {
	var token [6]byte
	rand.Read(token[:])
	return hex.EncodeToString(token[:])
}

// Temp is a file that has no final name yet.
type Temp struct {
	disk Disk
	file *os.File
	// unsynced counts the bytes written since flushing last began.
	unsynced int
	flushing errgroup.Group
}

// flushEvery bounds what is left to sync at the end of a long file, so that a
// sweep can stop promptly.
const flushEvery = 64 << 20

// Create starts the file PREFIX.TOKEN.tmp.
func (d Disk) Create(prefix string) (*Temp, error) {
	t, path := &Temp{disk: d}, prefix+"."+Token()+".tmp"
	err := d.attempt("create", path, func() (err error) {
		t.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Temp) Write(data []byte) (n int, err error) {
	err = t.disk.attempt("write", t.file.Name(), func() (err error) {
		n, err = t.file.Write(data)
		return err
	})
	if t.unsynced += n; err == nil && t.unsynced >= flushEvery {
		t.unsynced, err = 0, t.flushing.Wait()
		t.flushing.Go(t.sync)
	}
	return n, err
}

// ReadAt reads back what was written.
func (t *Temp) ReadAt(data []byte, offset int64) (int, error) { return t.file.ReadAt(data, offset) }

// Sync makes the content durable.
func (t *Temp) Sync() error { return cmp.Or(t.flushing.Wait(), t.sync()) }

func (t *Temp) sync() error { return t.disk.attempt("sync", t.file.Name(), t.file.Sync) }

// Publish closes the file and gives it its final name.
func (t *Temp) Publish(path string) error {
	if err := t.file.Close(); err != nil {
		return err
	}
	return t.disk.Rename(t.file.Name(), path)
}

// Discard removes the file, unless it was published.
func (t *Temp) Discard() {
	t.file.Close()
	os.Remove(t.file.Name())
}

// Rename replaces one name by another in a single step.
func (d Disk) Rename(from, to string) error {
	return d.attempt("rename", to, func() error {
		err := os.Rename(from, to)
		// Windows refuses for as long as a reader has the target open.
		for try := 0; runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) && try < 600; try++ {
			time.Sleep(100 * time.Millisecond)
			err = os.Rename(from, to)
		}
		return err
	})
}

// SyncDir makes the names in a folder durable, where the system offers that.
func (d Disk) SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	return d.attempt("sync", path, func() error {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		defer dir.Close()
		if err = dir.Sync(); errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
			return nil
		}
		return err
	})
}

// Replace makes path hold what write produces, or leaves it as it was. The
// temporary file starts with prefix, which must be on the same file system.
func (d Disk) Replace(path, prefix string, write func(io.Writer) error) error {
	temp, err := d.Create(prefix)
	if err != nil {
		return err
	}
	defer temp.Discard()
	if err := write(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	return temp.Publish(path)
}

// Write is [Disk.Replace] with a hidden temporary file beside path.
func Write(path string, write func(io.Writer) error) error {
	return Disk{}.Replace(path, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)), write)
}

// WriteFile is [Write] for data in memory.
func WriteFile(path string, data []byte) error { return Write(path, Bytes(data)) }

// Bytes is a write function that produces the data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
