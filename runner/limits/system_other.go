//go:build !linux

package limits

import "errors"

func fromResourceLimits() (uint64, error) { return 0, errors.ErrUnsupported }

// FreeMemory guesses the memory that other programs leave, in bytes.
func FreeMemory() int64 { return Memory() / 4 * 3 }
