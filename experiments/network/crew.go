package network

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/neurosweep/neurosweep/experiments"
)

// crew advances all tiles by a block, on the caller's core and any borrowed
// ones. A block can be over in microseconds, so members spin between blocks.
// Each keeps to its own tiles: moving one to another core's cache takes longer
// than advancing it. A member that loses its core holds all others up, so
// helpers are sent away for a while when they do not pay.
type crew struct {
	host    experiments.Host
	tiles   []*tile
	helpers sync.WaitGroup
	size    int

	round, unfinished counter

	// In the present shift: the time that blocks took, and the caller's work in them.
	elapsed, worked time.Duration
	// After a shift that did not pay, the caller works alone for so long, until then.
	alone time.Duration
	until time.Time
}

// counter has a cache line to itself.
type counter struct {
	_ [120]byte
	atomic.Int64
	_ [120]byte
}

const (
	dismissed = -1
	// A shift spans several of the system's time slices.
	shiftLength, longestAlone = 20 * time.Millisecond, 2 * time.Second
)

func newCrew(host experiments.Host, tiles []*tile) *crew {
	return &crew{host: host, tiles: tiles, size: 1}
}

// growTo borrows idle cores, up to so many in all, which is at most one a tile.
func (c *crew) growTo(cores int) {
	if cores <= c.size || time.Now().Before(c.until) {
		return
	}
	for range c.host.Borrow(cores - c.size) {
		member, seen := c.size, c.round.Load()
		c.size++
		c.helpers.Go(func() {
			defer c.host.Return(1)
			for {
				await(func() bool { return c.round.Load() != seen })
				if seen = c.round.Load(); seen == dismissed {
					return
				}
				c.help(member, seen)
			}
		})
	}
}

func (c *crew) dismiss() {
	c.round.Store(dismissed)
	c.helpers.Wait()
	c.round.Store(0)
	c.size = 1
}

func (c *crew) advance() {
	if c.size == 1 {
		c.work(0, c.round.Add(1))
		return
	}
	start := time.Now()
	c.unfinished.Store(int64(c.size - 1))
	c.work(0, c.round.Add(1))
	c.worked += time.Since(start)
	await(func() bool { return c.unfinished.Load() == 0 })
	if c.elapsed += time.Since(start); c.elapsed >= shiftLength {
		c.endShift()
	}
}

// endShift dismisses the helpers unless the caller alone would have taken
// clearly longer, and for longer each time in a row.
func (c *crew) endShift() {
	if unhelped := c.worked * time.Duration(len(c.tiles)) / time.Duration(len(c.tilesOf(0))); unhelped >= c.elapsed*6/5 {
		c.alone /= 2
	} else {
		c.dismiss()
		c.alone = min(max(4*c.alone, shiftLength), longestAlone)
		c.until = time.Now().Add(c.alone)
	}
	c.elapsed, c.worked = 0, 0
}

func (c *crew) tilesOf(member int) []*tile {
	return c.tiles[member*len(c.tiles)/c.size : (member+1)*len(c.tiles)/c.size]
}

// work goes up and down in turn, so that a round starts on the tile that the last one ended on.
func (c *crew) work(member int, round int64) {
	tiles := c.tilesOf(member)
	for i := range tiles {
		if round%2 == 0 {
			i = len(tiles) - 1 - i
		}
		tiles[i].advance()
	}
}

// help works on a goroutine of the crew's, whose panic the runner would not catch.
func (c *crew) help(member int, round int64) {
	defer func() {
		if cause := recover(); cause != nil {
			c.tilesOf(member)[0].err = fmt.Errorf("panic: %v", cause)
		}
		c.unfinished.Add(-1)
	}()
	c.work(member, round)
}

func await(done func() bool) {
	const patience = 20000
	for spins := 0; !done(); spins++ {
		if spins > patience {
			runtime.Gosched()
		}
	}
}
