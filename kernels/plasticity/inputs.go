package plasticity

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/poisson"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// Chunk is the most steps that one call advances.
const Chunk = 1024

// Inputs are Poisson trains of one rate. Those in a group copy each spike of a
// shared train with chance √c and fire less on their own, which makes the
// correlation between any two of them c.
type Inputs struct {
	size, group int
	copying     float64
	bank        rng.Bank
	stream      rng.Stream
	// The spikes in a step of the shared train, the group on its own, and the rest.
	shared, own, rest source
}

type source struct {
	table  *poisson.Table
	counts [Chunk]int32
}

// NewInputs makes size trains of so many spikes a step, the first group of them correlated.
func NewInputs(key rng.Key, size, group int, perStep, correlation float64) *Inputs {
	in := &Inputs{size: size, group: group, copying: math.Sqrt(correlation), stream: key.With(-1).Stream()}
	in.bank.Seed(key, 0)
	in.shared.table = poisson.New(perStep * math.Ceil(correlation))
	in.own.table = poisson.New(perStep * float64(group) * (1 - in.copying))
	in.rest.table = poisson.New(perStep * float64(size-group))
	return in
}

func (in *Inputs) drawChunk() {
	for _, s := range []*source{&in.shared, &in.own, &in.rest} {
		s.table.Fill(&in.bank, s.counts[:])
	}
}

// fire lists in dst the inputs that spike in a step of the chunk.
func (in *Inputs) fire(dst []int32, step int) []int32 {
	for range in.shared.counts[step] {
		for i := range in.group {
			if in.stream.Float64() < in.copying {
				dst = append(dst, int32(i))
			}
		}
	}
	own := in.own.counts[step]
	for k := range own + in.rest.counts[step] {
		first, count := in.group, in.size-in.group
		if k < own {
			first, count = 0, in.group
		}
		dst = append(dst, int32(first+in.stream.IntN(count)))
	}
	return dst
}
