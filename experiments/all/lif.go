package all

import "github.com/neurosweep/neurosweep/experiments/lif"

func init() { register(lif.Kind) }
