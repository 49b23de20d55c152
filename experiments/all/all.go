// Package all lists the kinds that ship with neurosweep.
package all

import (
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

var kinds []*experiments.Kind

func register(kind *experiments.Kind) { kinds = append(kinds, kind) }

// Kinds returns the built-in kinds, in the order of the manual.
func Kinds() []*experiments.Kind { return slices.Clone(kinds) }
