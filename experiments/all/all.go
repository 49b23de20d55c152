// Package all lists the kinds that ship with neurosweep.
package all

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/coding"
	"github.com/neurosweep/neurosweep/experiments/gates"
	"github.com/neurosweep/neurosweep/experiments/gradient"
	"github.com/neurosweep/neurosweep/experiments/hopfield"
	"github.com/neurosweep/neurosweep/experiments/integrators"
	"github.com/neurosweep/neurosweep/experiments/lif"
	"github.com/neurosweep/neurosweep/experiments/network"
	"github.com/neurosweep/neurosweep/experiments/pla"
	"github.com/neurosweep/neurosweep/experiments/separability"
	"github.com/neurosweep/neurosweep/experiments/stdp"
)

// Kinds returns the built-in kinds, in the order of the manual.
func Kinds() []*experiments.Kind {
	return []*experiments.Kind{
		pla.Kind,
		separability.Kind,
		gates.Kind,
		gradient.Kind,
		lif.Kind,
		integrators.Kind,
		network.Kind,
		hopfield.Kind,
		stdp.Kind,
		coding.Kind,
	}
}
