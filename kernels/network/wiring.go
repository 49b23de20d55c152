package network

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/poisson"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// The largest network, within which 32 bits number a tile's synapses.
const (
	MaxNeurons  = 100_000_000
	MaxIndegree = 100_000
)

// Shape describes random wiring. The first Excitatory neurons excite. A neuron
// has Indegree distinct sources, itself perhaps among them: exactly if Fixed,
// and otherwise on average, with every pair linked independently.
//
// The neurons are cut into tiles, each of which holds the synapses onto it.
type Shape struct {
	Neurons, Excitatory, Indegree int
	Fixed                         bool
}

// Wiring is the synapses from all neurons onto one tile.
type Wiring interface {
	// Deliver adds the weight to the tile's dst once for each synapse of the sources.
	// Sources past the slice's length, up to its capacity, are fetched for later calls.
	Deliver(dst []float64, sources []uint32, weight float64)
	// OutDegree counts a source's synapses onto the tile.
	OutDegree(source int) int
}

// Tick hears that so many more synapses are drawn. An error stops the drawing.
type Tick func(synapses int) error

// Inputs is a neuron's mean number of excitatory and of inhibitory sources.
func (s Shape) Inputs() (exc, inh float64) {
	n, k := int64(s.Neurons), int64(s.Indegree)
	if exc = float64(k*int64(s.Excitatory)) / float64(n); s.Fixed {
		exc = float64((2*k*int64(s.Excitatory) + n) / (2 * n))
	}
	return exc, float64(k) - exc
}

// Dense reports whether a bit for every pair takes at most 3 bytes a synapse.
func (s Shape) Dense() bool { return roundUp(s.Neurons, lineBits) <= 24*s.Indegree }

// TileSize is the number of neurons in every tile but the last. Small tiles
// stay in cache and share out among cores, but each costs a look-up a spike.
func (s Shape) TileSize() int {
	if s.Dense() {
		return matrixTile
	}
	tiles := max(1, min(s.Neurons/tileNeurons, s.Neurons*s.Indegree/tileSynapses, s.Indegree/tileTargets))
	tiles = 1 << (bits.Len(uint(tiles)) - 1)
	if needed := ceilDiv(s.Neurons, narrowTile); needed > tiles && 5*needed <= 2*s.Indegree {
		tiles = needed
	}
	return roundUp(ceilDiv(s.Neurons, max(tiles, ceilDiv(s.Neurons, wideTile))), Group)
}

// Tiles is the number of tiles.
func (s Shape) Tiles() int { return ceilDiv(s.Neurons, s.TileSize()) }

// Bytes is the memory that the wiring of all tiles takes from an [Arena].
func (s Shape) Bytes() int64 {
	n, tiles := int64(s.Neurons), int64(s.Tiles())
	if s.Dense() {
		return (n+1)*int64(roundUp(s.Neurons, lineBits)/8) + tiles*matrixTile
	}
	synapses := n*int64(s.Indegree) + tiles*int64(s.spare(s.TileSize()))
	return synapses*int64(s.targetBytes()) + 4*n*tiles + n + tiles*(2*queued+16*cacheLine) + 2*int64(s.Indegree)
}

// Wire draws the synapses onto a tile of so many neurons.
func (s Shape) Wire(arena *Arena, key rng.Key, size int, tick Tick) (Wiring, error) {
	var bank rng.Bank
	bank.Seed(key, 0)
	if !s.Dense() && !s.Fixed {
		return s.drawIndependent(arena, &bank, size, tick)
	}
	// Independent links are the same as a binomial in-degree and then a uniform
	// choice of that many sources, so one way of filling a matrix serves both rules.
	exc, inh := s.Inputs()
	populations := [2]population{{0, s.Excitatory, nil}, {s.Excitatory, s.Neurons - s.Excitatory, nil}}
	for i, mean := range [2]float64{exc, inh} {
		p := &populations[i]
		if p.degrees = make([]int32, size); !s.Fixed {
			poisson.Binomial(p.size, float64(s.Indegree)/float64(s.Neurons)).Fill(&bank, p.degrees)
			continue
		}
		for target := range p.degrees {
			p.degrees[target] = int32(mean)
		}
	}
	if s.Dense() {
		return s.drawMatrix(arena, &bank, populations, tick)
	}
	return s.drawFixed(arena, &bank, populations, tick)
}

// population is a range of sources, and how many of them each target has.
type population struct {
	first, size int
	degrees     []int32
}

func ceilDiv(n, divisor int) int { return (n + divisor - 1) / divisor }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// Padded is a number of neurons rounded up to whole groups.
func Padded(neurons int) int { return roundUp(neurons, Group) }
