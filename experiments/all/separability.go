package all

import "github.com/neurosweep/neurosweep/experiments/separability"

func init() { register(separability.Kind) }
