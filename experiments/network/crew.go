package network

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/neurosweep/neurosweep/experiments"
)

// crew advances all tiles by a block, on the caller's core and any borrowed
// ones. A block can be over in microseconds, so members spin between blocks.
// Each starts on its own tiles, which are in its cache, and then takes any that
// are left, so that a member without a core holds nobody up.
type crew struct {
	host     experiments.Host
	tiles    []*tile
	backward bool // while there are no helpers
	helpers  sync.WaitGroup

	size, round, unfinished counter
	claimed                 []counter // the last round in which each tile was taken
}

// counter has a cache line to itself.
type counter struct {
	_ [120]byte
	atomic.Int64
}

const dismissed = -1

func newCrew(host experiments.Host, tiles []*tile) *crew {
	c := &crew{host: host, tiles: tiles, claimed: make([]counter, len(tiles))}
	c.size.Store(1)
	return c
}

// growTo borrows idle cores, up to so many in all.
func (c *crew) growTo(cores int) {
	wanted := cores - int(c.size.Load())
	if wanted <= 0 {
		return
	}
	for range c.host.Borrow(wanted) {
		member, seen := int(c.size.Add(1))-1, c.round.Load()
		c.helpers.Go(func() {
			defer c.host.Return(1)
			for {
				await(func() bool { return c.round.Load() != seen })
				if seen = c.round.Load(); seen == dismissed {
					return
				}
				c.work(member, seen)
			}
		})
	}
}

func (c *crew) dismiss() {
	c.round.Store(dismissed)
	c.helpers.Wait()
}

func (c *crew) advance() {
	if c.size.Load() == 1 {
		c.backward = !c.backward
		for i := range c.tiles {
			c.tiles[zigzag(i, len(c.tiles), c.backward)].advance()
		}
		return
	}
	c.unfinished.Store(int64(len(c.tiles)))
	c.work(0, c.round.Add(1))
	await(func() bool { return c.unfinished.Load() == 0 })
}

func (c *crew) work(member int, round int64) {
	n, size := len(c.tiles), int(c.size.Load())
	first := member * n / size
	own := (member+1)*n/size - first
	for i := range n {
		if i < own {
			i = zigzag(i, own, round%2 == 0)
		}
		if i = (first + i) % n; c.claimed[i].Load() == round-1 && c.claimed[i].CompareAndSwap(round-1, round) {
			c.advanceTile(c.tiles[i])
		}
	}
}

func (c *crew) advanceTile(t *tile) {
	defer func() {
		if cause := recover(); cause != nil {
			t.err = fmt.Errorf("panic: %v", cause)
		}
		c.unfinished.Add(-1)
	}()
	t.advance()
}

// zigzag counts up or down, so that a round starts on the tile that the last one ended on.
func zigzag(i, n int, backward bool) int {
	if backward {
		return n - 1 - i
	}
	return i
}

func await(done func() bool) {
	const patience = 20000
	for spins := 0; !done(); spins++ {
		if spins > patience {
			runtime.Gosched()
		}
	}
}
