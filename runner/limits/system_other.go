//go:build !linux

package limits

import (
	"errors"
	"math"
)

func fromResourceLimits() (uint64, error) { return 0, errors.ErrUnsupported }

// FreeMemory guesses the memory that other programs leave, in bytes.
func FreeMemory() int64 { return Memory() / 4 * 3 }

// FreeDisk is unlimited where it is not known.
func FreeDisk(string) int64 { return math.MaxInt64 }
