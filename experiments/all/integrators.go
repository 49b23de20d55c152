package all

import "github.com/neurosweep/neurosweep/experiments/integrators"

func init() { register(integrators.Kind) }
