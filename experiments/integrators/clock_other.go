//go:build !linux && !darwin

package integrators

import "time"

var started = time.Now()

// threadTime is the wall clock, as Windows counts CPU time in ticks of 16 ms.
func threadTime() time.Duration { return time.Since(started) }
