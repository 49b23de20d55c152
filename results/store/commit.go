package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Checkpoints start early, so that a sweep that keeps being killed still advances.
const (
	firstCheckpoint = time.Second
	checkpointEvery = 10 * time.Second
)

// found saves the plan and makes the folders durable, while the first runs
// are computed.
func (w *Writer) found(f *Folder, plan []byte) error {
	table := f.path(RunsTable)
	if f.Plan.SummaryOnly {
		table = f.path(blocksTable)
	}
	if err := os.MkdirAll(table, 0o777); err != nil {
		return err
	}
	if err := f.replace(w.disk, planFile, w.options.Shard.slot(), plan); err != nil {
		return err
	}
	return w.syncDirs(f.path(stateDir), f.dir, filepath.Dir(f.dir))
}

// syncDirs syncs side by side, as each sync mostly waits for the disk.
func (w *Writer) syncDirs(dirs ...string) error {
	var syncs errgroup.Group
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		syncs.Go(func() error { return w.disk.SyncDir(dir) })
	}
	return syncs.Wait()
}

// hurry asks for a commit before the next checkpoint.
func (w *Writer) hurry() {
	select {
	case w.full <- struct{}{}:
	default:
	}
}

func (w *Writer) checkpoint() {
	for wait := firstCheckpoint; ; wait = min(2*wait, checkpointEvery) {
		select {
		case <-w.done:
			return
		case <-w.full:
		case <-time.After(wait):
		}
		if w.Commit() != nil {
			return
		}
	}
}

// Commit makes every appended batch durable. The writer also commits by itself.
func (w *Writer) Commit() error {
	w.committing.Lock()
	defer w.committing.Unlock()
	files, err := w.seal(false)
	defer discardAll(files)
	if err == nil {
		err = w.publish(files)
	}
	return w.fail(err)
}

func (w *Writer) seal(last bool) (files []sealed, err error) {
	w.founding.Wait()
	w.gate.Lock()
	defer w.gate.Unlock()
	if err := w.failed(); err != nil {
		return nil, err
	}
	defer func() {
		select {
		case <-w.full: // This commit answers it.
		default:
		}
	}()
	for _, t := range w.tables {
		more, err := t.seal(last)
		if files = append(files, more...); err != nil {
			return files, w.fail(err)
		}
	}
	return files, nil
}

func discardAll(files []sealed) {
	for _, file := range files {
		file.temp.Discard()
	}
}

// publish makes files visible and durable, and notes them in the lease.
func (w *Writer) publish(files []sealed) error {
	if len(files) == 0 {
		return nil
	}
	if err := w.reveal(files); err != nil {
		return err
	}
	if err := w.secure(files); err != nil {
		return err
	}
	return w.lease.renew()
}

// reveal syncs all files before it renames any, so that the tables change
// within microseconds of each other.
func (w *Writer) reveal(files []sealed) error {
	if len(files) == 0 {
		return nil
	}
	var syncs errgroup.Group
	syncs.SetLimit(8)
	for _, file := range files {
		syncs.Go(func() error {
			dir := w.Folder.path(file.table)
			if err := cmp.Or(w.makeDir(dir), file.finish()); err != nil {
				return fmt.Errorf("saving to %s: %w", dir, err)
			}
			return nil
		})
	}
	if err := cmp.Or(syncs.Wait(), w.lease.check()); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.temp.Publish(w.Folder.path(file.key())); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) makeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !os.IsExist(err) {
		return err
	}
	return w.disk.SyncDir(filepath.Dir(dir))
}

func (s sealed) finish() error {
	if _, err := s.temp.Write(s.ending); err != nil {
		return err
	}
	return s.temp.Sync()
}

// secure makes the names of revealed files durable.
func (w *Writer) secure(files []sealed) error {
	var dirs, keys []string
	for _, file := range files {
		dirs, keys = append(dirs, w.Folder.path(file.table)), append(keys, file.key())
	}
	if err := w.syncDirs(dirs...); err != nil {
		return err
	}
	w.lease.list(keys)
	return nil
}

// Close commits what was appended and frees the lock. It does not wait for
// workers that are still computing.
func (w *Writer) Close() error { return w.end()() }

// Finish closes the writer and does what [Summarize] does, both at once.
func (w *Writer) Finish() (*Folder, error) {
	closed := sync.OnceValue(w.end())
	if w.failed() != nil {
		return nil, closed()
	}
	go closed() //nolint:errcheck // it gives the same error again below
	f, err := summarize(w.disk, closed, func() (*Folder, error) {
		f := newFolder(w.Folder.dir, w.Folder.Plan)
		f.Stale = w.Folder.Stale
		return f, f.load()
	})
	if err := cmp.Or(closed(), err); err != nil {
		return nil, err
	}
	return f, nil
}

// end makes the last runs visible, and returns what remains of closing.
func (w *Writer) end() (rest func() error) {
	if w.closed.Swap(true) {
		return w.failed
	}
	close(w.done)
	w.background.Wait()
	w.committing.Lock()
	defer w.committing.Unlock()
	files, err := w.seal(true)
	if err == nil {
		err = w.reveal(files)
	}
	err = w.fail(err)
	discardAll(files)
	w.gate.Lock()
	defer w.gate.Unlock()
	for _, t := range w.tables {
		t.discard()
	}
	w.lease.tidy()
	return func() error {
		if err == nil {
			err = w.secure(files)
		}
		return w.fail(cmp.Or(err, w.lease.release()))
	}
}
