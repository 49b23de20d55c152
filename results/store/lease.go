package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/neurosweep/neurosweep/results/disk"
)

// lease is the right to write a shard's runs: a lock, which the system frees
// when its process dies, and a claim that other processes can read.
type lease struct {
	disk disk.Disk
	dir  string
	lock *flock.Flock

	mu    sync.Mutex
	claim claim
}

// overlaps reports whether two holders could compute the same run.
func (c *claim) overlaps(other *claim) bool {
	return c.Shard.slot() == other.Shard.slot() || c.Shard.Count != other.Shard.Count || c.Work != other.Work
}

func (c *claim) refusal(dir string) error {
	who := fmt.Sprintf("process %d on %s", c.PID, c.Host)
	if c.Shard.Count > 1 {
		who += fmt.Sprintf(" (shard %d/%d)", c.Shard.Index, c.Shard.Count)
	}
	return &Refusal{Live: true, Reason: fmt.Sprintf("%s is in use by %s, running since %s; wait for it, stop it, or choose another --out",
		dir, who, c.Started.Local().Format(time.DateTime))}
}

// CheckFree refuses, as [Open] would, if a live process is at the same work or
// a file of the user's is in the way. It writes nothing.
func CheckFree(out string, plan *Plan, options Options) error {
	dir := filepath.Join(out, plan.Name)
	if err := checkPlace(dir, plan.Kind); err != nil {
		return err
	}
	_, err := rivals(dir, &claim{Shard: options.Shard, Work: plan.fingerprint(options.Split)})
	return err
}

// rivals lists the other claims that overlap this one, and refuses if one is live.
func rivals(dir string, own *claim) ([]*claim, error) {
	claims, err := readClaims(dir)
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.Token == own.Token || !c.overlaps(own) })
	for _, c := range claims {
		if !c.Closed && (c.isLocked(dir) || c.beatsAgain(dir)) {
			return nil, c.refusal(dir)
		}
	}
	return claims, err
}

// beatsAgain waits for a heartbeat of a holder that may be live elsewhere, so
// that a job that was killed can start again on another host at once.
func (c *claim) beatsAgain(dir string) bool {
	for start := time.Now(); c.beatsElsewhere() && time.Since(start) < silence; time.Sleep(100 * time.Millisecond) {
		now, err := readClaim(claimPath(dir, c.Shard))
		if errors.Is(err, fs.ErrNotExist) {
			return false
		}
		if err == nil && !now.Updated.Equal(c.Updated) {
			return !now.Closed
		}
	}
	return false
}

// takeLease writes its claim before it reads the others. Of two that start
// together, at least one therefore sees the other and gives way.
func takeLease(d disk.Disk, dir string, shard Shard, work string) (*lease, error) {
	for _, name := range []string{locksDir, tempDir} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o777); err != nil {
			return nil, err
		}
	}
	l := &lease{disk: d, dir: dir, lock: newLock(lockPath(dir, shard)), claim: claim{Token: disk.Token(), Work: work,
		Holder: Holder{Shard: shard, Host: thisHost(), PID: os.Getpid(), Started: time.Now()}}}
	err := l.lockSlot()
	if err == nil {
		err = l.write()
	}
	if err != nil {
		l.lock.Close()
		return nil, err
	}
	if err := l.succeed(); err != nil {
		l.withdraw()
		return nil, err
	}
	return l, nil
}

func newLock(path string) *flock.Flock {
	// NFS gives an exclusive lock only on a file that is open for writing.
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

func (l *lease) lockSlot() error {
	var err error
	for range 10 { // Another process may be probing the lock.
		if l.claim.Locked, err = l.lock.TryLock(); l.claim.Locked || err != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	taken := !l.claim.Locked && err == nil // any other error means a mount without locks
	before, err := readClaim(claimPath(l.dir, l.claim.Shard))
	switch {
	case err == nil && (taken || before.beatsAgain(l.dir)):
		return before.refusal(l.dir)
	case taken:
		return &Refusal{Live: true, Reason: l.dir + " is in use by a process that has just started"}
	case err == nil:
		l.claim.Files = before.Files
	}
	return nil
}

// succeed takes over from the holders of another division of the work, which
// must all be gone.
func (l *lease) succeed() error {
	gone, err := rivals(l.dir, &l.claim)
	if err != nil {
		return err
	}
	for _, c := range gone {
		if !l.isSibling(c.Shard.slot()) {
			l.claim.Files = append(l.claim.Files, c.Files...)
			os.Remove(claimPath(l.dir, c.Shard))
		}
	}
	l.clearTemps()
	return nil
}

// isSibling reports whether a slot is another shard's of the same count.
func (l *lease) isSibling(slot string) bool {
	return slot != l.claim.Shard.slot() && strings.HasSuffix(slot, fmt.Sprintf("of%d", l.claim.Shard.Count))
}

// clearTemps removes the temporary files that no live process can own.
func (l *lease) clearTemps() {
	names, _ := fileNames(filepath.Join(l.dir, tempDir))
	for _, name := range names {
		match := tempName.FindStringSubmatch(name)
		if match != nil && !l.isSibling(match[1]) && (match[1] != SummaryTable || l.claim.Shard.Count <= 1) {
			os.Remove(filepath.Join(l.dir, tempDir, name))
		}
	}
}

// takeStock starts the list of files anew from those that exist, because the
// runs of any that were lost are about to be computed again.
func (l *lease) takeStock(files []storedFile) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var keys []string
	for _, file := range files {
		if match := partName.FindStringSubmatch(file.name); match != nil && !l.isSibling(match[1]) {
			keys = append(keys, file.key())
		}
	}
	if slices.Sort(keys); slices.Equal(keys, l.claim.Files) {
		return nil
	}
	l.claim.Files = keys
	return l.write()
}

func (l *lease) setNote(note any) {
	text, _ := json.Marshal(note)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.claim.Note = text
}

// check fails if another process has taken over, having thought this one dead.
func (l *lease) check() error {
	now, err := readClaim(claimPath(l.dir, l.claim.Shard))
	if errors.Is(err, fs.ErrNotExist) || err == nil && now.Token != l.claim.Token {
		return fmt.Errorf("%s was removed, or taken over by another run while this one did not respond", l.dir)
	}
	return err
}

// list notes files that were committed.
func (l *lease) list(keys []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.claim.Files = append(l.claim.Files, keys...)
}

// renew writes a heartbeat.
func (l *lease) renew() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.check(); err != nil {
		return err
	}
	return l.write()
}

// write does not sync: after a power cut the holder is gone in any case.
func (l *lease) write() error {
	slices.Sort(l.claim.Files)
	l.claim.Updated, l.claim.Files = time.Now(), slices.Compact(l.claim.Files)
	temp, err := l.disk.Create(filepath.Join(l.dir, tempDir, l.claim.Shard.slot()))
	if err != nil {
		return err
	}
	defer temp.Discard()
	if _, err := temp.Write(mustMarshal(&l.claim)); err != nil {
		return err
	}
	return temp.Publish(claimPath(l.dir, l.claim.Shard))
}

// withdraw leaves no sign of a holder that was refused.
func (l *lease) withdraw() {
	os.Remove(claimPath(l.dir, l.claim.Shard))
	l.lock.Close()
}

// tidy removes the temporary files of workers that are still computing.
func (l *lease) tidy() {
	if l.check() == nil {
		l.clearTemps()
	}
}

func (l *lease) release() error {
	l.mu.Lock()
	l.claim.Closed = true
	l.mu.Unlock()
	return cmp.Or(l.renew(), l.lock.Close())
}
