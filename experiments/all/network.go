package all

import "github.com/neurosweep/neurosweep/experiments/network"

func init() { register(network.Kind) }
