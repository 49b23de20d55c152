//go:build !linux

package memory

import "errors"

func fromResourceLimits() (uint64, error) { return 0, errors.ErrUnsupported }

// Available guesses the memory that other programs leave, in bytes.
func Available() int64 { return Limit() / 4 * 3 }
