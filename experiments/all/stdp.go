package all

import "github.com/neurosweep/neurosweep/experiments/stdp"

func init() { register(stdp.Kind) }
