package all

import "github.com/neurosweep/neurosweep/experiments/coding"

func init() { register(coding.Kind) }
