// Package limits finds how much of the machine this process may use.
package limits

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Memory is the least of the machine's memory, the control group's limit and
// the process's resource limits, in bytes.
func Memory() int64 {
	least := uint64(math.MaxInt64)
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromResourceLimits} {
		if limit, err := find(); err == nil {
			least = min(least, limit)
		}
	}
	return int64(least)
}
