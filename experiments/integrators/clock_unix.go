//go:build linux || darwin

package integrators

import (
	"time"

	"golang.org/x/sys/unix"
)

// threadTime is this thread's CPU time, which other work on the machine does not add to.
func threadTime() time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now); err != nil {
		panic(err)
	}
	return time.Duration(now.Nano())
}
