// Package all lists the kinds that ship with neurosweep.
package all

import (
	"github.com/neurosweep/neurosweep/experiments"
)

// Kinds returns the built-in kinds, in the order of the manual.
func Kinds() []*experiments.Kind {
	return []*experiments.Kind{}
}
