// Package memory finds how much memory this process may use.
package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is the least of the machine's memory, the control group's limit and
// the process's resource limits, in bytes.
func Limit() int64 {
	least := uint64(math.MaxInt64)
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromResourceLimits} {
		if limit, err := find(); err == nil {
			least = min(least, limit)
		}
	}
	return int64(least)
}
