package all

import "github.com/neurosweep/neurosweep/experiments/hopfield"

func init() { register(hopfield.Kind) }
