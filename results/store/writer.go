package store

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/neurosweep/neurosweep/results/disk"
)

// ErrClosed is what a worker gets that outlives its writer.
var ErrClosed = errors.New("the store is closed")

// Options says how to open an experiment for writing.
type Options struct {
	Shard Shard
	// Split identifies how the work is divided. Only shards with the same Split,
	// count and plan may be live together.
	Split string
	// Fresh first moves the stored results aside.
	Fresh bool
	// Live keeps the totals that [Writer.Stat] needs.
	Live bool
	// OnError, if set, hears of the first failure to write.
	OnError func(error)
	// Disk is for tests that make writes fail.
	Disk disk.Disk
}

// Writer adds to an experiment's results. It is safe for concurrent use.
type Writer struct {
	// Folder is what was stored when the writer was opened.
	Folder *Folder
	// MovedTo is where [Options.Fresh] put the earlier results, if there were any.
	MovedTo string

	options Options
	disk    disk.Disk
	lease   *lease
	tables  []*table // in the order of tablesOf
	live    *liveTotals

	// gate is held for reading while a batch is added, so that a commit, which
	// holds it for writing, sees only whole batches.
	gate       sync.RWMutex
	committing sync.Mutex
	closed     atomic.Bool
	failure    atomic.Pointer[error]
	full       chan struct{}
	done       chan struct{}
	background sync.WaitGroup
	founding   sync.WaitGroup
}

// Open takes the experiment's lock, or a shard's part of it, and saves the plan.
func Open(out string, plan *Plan, options Options) (*Writer, error) {
	dir := filepath.Join(out, plan.Name)
	if err := checkPlace(dir, plan.Kind); err != nil {
		return nil, err
	}
	return open(dir, plan.fingerprint(options.Split), options, func(w *Writer) (err error) {
		if options.Fresh {
			if w.MovedTo, err = w.moveAllAside(dir); err != nil {
				return err
			}
		}
		return w.adopt(out, plan)
	})
}

// open takes the lease, and has prepare set the writer's folder.
func open(dir, work string, options Options, prepare func(*Writer) error) (*Writer, error) {
	w := &Writer{options: options, disk: options.Disk, full: make(chan struct{}, 1), done: make(chan struct{})}
	var err error
	if w.lease, err = takeLease(w.disk, dir, options.Shard, work); err != nil {
		return nil, err
	}
	w.background.Go(w.beat)
	if err = prepare(w); err != nil {
		close(w.done)
		w.background.Wait()
		w.founding.Wait()
		w.lease.tidy()
		return nil, cmp.Or(err, w.lease.release())
	}
	for _, name := range tablesOf(w.Folder.Kind) {
		w.tables = append(w.tables, w.newTable(name))
	}
	w.background.Go(w.checkpoint)
	return w, nil
}

// adopt reads the folder, and makes the plan its current one.
func (w *Writer) adopt(out string, plan *Plan) (err error) {
	if w.Folder, err = Inspect(out, plan); err != nil {
		return err
	}
	content, err := plan.encode()
	if err != nil {
		return err
	}
	folder := w.Folder
	w.founding.Go(func() { _ = w.fail(w.found(folder, content)) })
	if err := w.lease.takeStock(w.Folder.files); err != nil {
		return err
	}
	if slices.ContainsFunc(w.Folder.files, func(file storedFile) bool { return file.outdated }) {
		if err := w.upgrade(out, plan); err != nil {
			return err
		}
	}
	if w.options.Live {
		w.live, err = w.Folder.liveTotals()
	}
	return err
}

func (w *Writer) table(name string) *table {
	return w.tables[slices.IndexFunc(w.tables, func(t *table) bool { return t.name == name })]
}

func (w *Writer) createTemp() (*disk.Temp, error) {
	return w.disk.Create(w.Folder.path(tempDir, w.options.Shard.slot()))
}

// fail stops the writer for good, because its drafts may be torn.
func (w *Writer) fail(err error) error {
	if err == nil || errors.Is(err, ErrClosed) {
		return err
	}
	if w.failure.CompareAndSwap(nil, &err) && w.options.OnError != nil {
		w.options.OnError(err)
	}
	return *w.failure.Load()
}

func (w *Writer) failed() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *Writer) usable() error {
	if w.closed.Load() {
		return cmp.Or(w.failed(), ErrClosed)
	}
	return w.failed()
}

// together runs changes that must be committed all or none.
func (w *Writer) together(change func() error) error {
	w.gate.RLock()
	defer w.gate.RUnlock()
	if err := w.usable(); err != nil {
		return err
	}
	return w.fail(change())
}

func (w *Writer) beat() {
	for {
		select {
		case <-w.done:
			return
		case <-time.After(heartbeat):
			if w.fail(w.lease.renew()) != nil {
				return
			}
		}
	}
}

// Rest frees the buffers of a writer that will be idle for a while. It commits nothing.
func (w *Writer) Rest() error {
	w.gate.Lock()
	defer w.gate.Unlock()
	for _, t := range w.tables {
		if w.failed() == nil && w.fail(t.flush()) == nil {
			t.encoders = nil
		}
	}
	return w.failed()
}

// SetNote sets what the next heartbeat shows as [Holder.Note].
func (w *Writer) SetNote(note any) { w.lease.setNote(note) }
