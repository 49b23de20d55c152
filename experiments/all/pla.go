package all

import "github.com/neurosweep/neurosweep/experiments/pla"

func init() { register(pla.Kind) }
