package all

import "github.com/neurosweep/neurosweep/experiments/gradient"

func init() { register(gradient.Kind) }
