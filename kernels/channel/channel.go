// Package channel sends a word of spikes through noisy neurons.
package channel

import (
	"math"
	"slices"

	"github.com/neurosweep/neurosweep/kernels/rng"
)

//go:generate go run -C ../gen ./channel

// row is the bins that one word from each stream of a bank serves.
const row = 2 * rng.Lanes

// Noise is what happens to each neuron's copy of a word, independently.
type Noise struct {
	// Lost is the chance that a spike is lost, and Extra that an empty bin gains one.
	Lost, Extra float64
	// Jitter is the deviation, in bins, by which a spike moves from the middle
	// of its bin. The word is a ring, and spikes that meet in a bin merge.
	Jitter float64
}

// Channel holds the buffers of [Channel.Send].
type Channel struct {
	chances, votes, shown, seenBy, spikes []int32
	shifts                                []float64
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// fixed is a chance in units of 2^-31, in which certainty wraps to the sign bit.
func fixed(chance float64) int32 { return int32(uint32(math.Round(chance * (1 << 31)))) }

// Send gives, for each bin, how many of the neurons show a spike there. The
// word holds a 0 or 1 for each bin. The result lasts until the next call.
func (c *Channel) Send(bank *rng.Bank, word []uint8, neurons int, noise Noise) []int32 {
	padded := (len(word) + row - 1) / row * row
	c.chances, c.votes = zeroed(c.chances, padded), zeroed(c.votes, padded)
	chance := [2]int32{fixed(noise.Extra), fixed(1 - noise.Lost)}
	for bin, bit := range word {
		c.chances[bin] = chance[bit&1]
	}
	if noise.Jitter == 0 {
		tally(bank, c.votes, c.chances, neurons)
	} else {
		c.sendJittered(bank, word, neurons, noise.Jitter)
	}
	return c.votes[:len(word)]
}

func (c *Channel) sendJittered(bank *rng.Bank, word []uint8, neurons int, jitter float64) {
	bins := len(word)
	c.shown, c.seenBy, c.spikes = zeroed(c.shown, len(c.votes)), zeroed(c.seenBy, bins), zeroed(c.spikes, bins)
	n := 0
	for bin, bit := range word {
		c.spikes[n] = int32(bin)
		n += int(bit)
	}
	c.shifts = zeroed(c.shifts, n)
	for neuron := int32(1); neuron <= int32(neurons); neuron++ {
		tally(bank, c.shown, c.chances, 1)
		bank.Normal(c.shifts)
		for i, from := range c.spikes[:n] {
			to := int(from) + int(math.Floor(math.FMA(c.shifts[i], jitter, 0.5)))
			if uint(to) >= uint(bins) {
				to = (to%bins + bins) % bins
			}
			c.seenBy[to] = max(c.seenBy[to], neuron*c.shown[from])
		}
		for bin, bit := range word {
			moved := 1 + (c.seenBy[bin]-neuron)>>31
			c.votes[bin] += moved | c.shown[bin]&^int32(bit)
		}
	}
}

// tallyGo counts the successes in so many trials of each chance.
func tallyGo(bank *rng.Bank, counts, chances []int32, trials int) {
	for lane := range rng.Lanes {
		stream, word := bank.Stream(lane), uint64(0)
		for i := 2 * lane; i < len(counts); i += row {
			var low, high uint32
			for range trials {
				stream, word = stream.Next()
				low += (uint32(word)>>1 - uint32(chances[i])) >> 31
				high += (uint32(word>>33) - uint32(chances[i+1])) >> 31
			}
			counts[i], counts[i+1] = int32(low), int32(high)
		}
		bank.SetStream(lane, stream)
	}
}
