package all

import "github.com/neurosweep/neurosweep/experiments/gates"

func init() { register(gates.Kind) }
