package limits

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// fromResourceLimits is what `ulimit -v` and `ulimit -d` leave. The Go runtime
// reserves much address space at start, which counts against the first.
func fromResourceLimits() (uint64, error) {
	var space, data unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &space); err != nil {
		return 0, err
	}
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &data); err != nil {
		return 0, err
	}
	usage, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var mapped, resident uint64
	if _, err := fmt.Sscan(string(usage), &mapped, &resident); err != nil {
		return 0, err
	}
	reserved := (mapped - resident) * uint64(os.Getpagesize())
	return min(space.Cur-min(reserved, space.Cur), data.Cur), nil
}

// FreeMemory is the memory that the machine could hand out now without
// swapping, in bytes.
func FreeMemory() int64 {
	info, _ := os.ReadFile("/proc/meminfo")
	_, line, _ := strings.Cut(string(info), "MemAvailable:")
	var kibibytes int64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return Memory()
	}
	return kibibytes << 10
}
