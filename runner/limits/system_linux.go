package limits

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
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

// FreeDisk is the bytes that can still be written to a folder, which need not exist yet.
func FreeDisk(dir string) int64 {
	var disk unix.Statfs_t
	for ; unix.Statfs(dir, &disk) != nil; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return math.MaxInt64
		}
	}
	return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // the types differ between CPUs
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
