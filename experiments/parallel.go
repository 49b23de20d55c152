package experiments

import (
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// ForEach calls work(slot, i) for each i below n, on this goroutine and on
// any cores that are or become idle. Calls that overlap in time have different
// slots, numbered from 0, for indexing buffers. It stops at the first error or
// panic, or when the batch's context ends.
func (b *Batch) ForEach(n int, work func(slot, i int) error) error {
	var next atomic.Int64
	take := func(slot int, between func()) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
			if err != nil {
				next.Store(int64(n))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
			between()
			if err = b.Context.Err(); err == nil {
				err = work(slot, i)
			}
		}
		return err
	}

	var helpers errgroup.Group
	slots := 1
	recruit := func() {
		left := n - int(next.Load())
		if left <= 0 {
			return
		}
		for range b.Borrow(left) {
			slot := slots
			slots++
			helpers.Go(func() error {
				defer b.Return(1)
				return take(slot, func() {})
			})
		}
	}
	err := take(0, recruit)
	if helped := helpers.Wait(); err == nil {
		err = helped
	}
	return err
}
