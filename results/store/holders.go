package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	heartbeat = 5 * time.Second
	// silence is how long a holder on another host counts as live after a heartbeat.
	silence = 4 * heartbeat
)

// Shard is one of Count processes that share an experiment. The zero value is all of it.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// slot names the shard's lock, and the files that only its holder may replace.
func (s Shard) slot() string {
	if s.Count <= 1 {
		return "all"
	}
	return fmt.Sprintf("%dof%d", s.Index, s.Count)
}

// State is what became of a [Holder].
type State uint8

// A holder that has Ended closed the store, with its work done or not.
const (
	Live State = iota
	Ended
	Died
)

// Holder is a process that writes to an experiment, or last did.
type Holder struct {
	Shard   Shard           `json:"shard"`
	Host    string          `json:"host"`
	PID     int             `json:"pid"`
	Started time.Time       `json:"started"`
	Updated time.Time       `json:"updated"`
	State   State           `json:"-"`
	Note    json.RawMessage `json:"note,omitempty"`
}

// claim is a holder's file beside its lock.
type claim struct {
	Holder
	Token string `json:"token"`
	// Work is the fingerprint of the plan and its split.
	Work string `json:"work"`
	// Locked is false where the file system has no locks.
	Locked bool `json:"locked"`
	Closed bool `json:"closed"`
	// Files lists what the holder committed or found, so that a loss shows.
	Files []string `json:"files"`
}

var claimName = regexp.MustCompile(`^` + slotPattern + `\.json$`)

func claimPath(dir string, shard Shard) string {
	return filepath.Join(dir, locksDir, shard.slot()+".json")
}

func lockPath(dir string, shard Shard) string {
	return filepath.Join(dir, locksDir, shard.slot()+".lock")
}

func readClaim(path string) (*claim, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := new(claim)
	return c, json.Unmarshal(data, c)
}

// readClaims skips a claim that a power cut has torn, whose holder is gone.
func readClaims(dir string) (claims []*claim, err error) {
	names, err := fileNames(filepath.Join(dir, locksDir))
	for _, name := range names {
		if claimName.MatchString(name) {
			if c, err := readClaim(filepath.Join(dir, locksDir, name)); err == nil {
				claims = append(claims, c)
			}
		}
	}
	return claims, err
}

func thisHost() string {
	host, _ := os.Hostname()
	return host
}

// isLocked reports whether a process holds the claim's lock.
func (c *claim) isLocked(dir string) bool {
	probe := flock.New(lockPath(dir, c.Shard), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// beatsElsewhere reports whether the holder, whose lock is free, may be live
// all the same: some mounts keep locks to one host, and some have none.
func (c *claim) beatsElsewhere() bool {
	return !c.Closed && (!c.Locked || c.Host != thisHost()) && time.Since(c.Updated) < silence
}

func (c *claim) state(dir string) State {
	switch {
	case c.Closed:
		return Ended
	case c.isLocked(dir) || c.beatsElsewhere():
		return Live
	}
	if now, err := readClaim(claimPath(dir, c.Shard)); err == nil && now.Closed {
		return Ended // just now
	}
	return Died
}

// Holders lists the processes that write to an experiment or last did, by shard.
func Holders(out, name string) (holders []Holder, err error) {
	dir := filepath.Join(out, name)
	claims, err := readClaims(dir)
	for _, c := range claims {
		c.State = c.state(dir)
		holders = append(holders, c.Holder)
	}
	slices.SortFunc(holders, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(a.Shard.Count, b.Shard.Count), cmp.Compare(a.Shard.Index, b.Shard.Index))
	})
	return holders, err
}

func anyLive(dir string) bool {
	claims, _ := readClaims(dir)
	return slices.ContainsFunc(claims, func(c *claim) bool { return c.state(dir) == Live })
}
