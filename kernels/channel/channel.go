// Package channel sends a word of spikes through noisy neurons.
package channel

import (
	"math"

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

// Word holds a bit for each bin: whether a spike is sent.
type Word []uint32

// NewWord is a word of so many empty bins.
func NewWord(bins int) Word { return make(Word, (bins+row-1)/row) }

// Bit is 1 if the bin has a spike.
func (w Word) Bit(bin int) int { return int(w[bin/row] >> (bin % row) & 1) }

// Channel is neurons that each send a copy of a word.
type Channel struct {
	bins, neurons int
	jitter        float64
	// chances are those of showing a spike in an empty bin and in a filled one.
	chances                      [2]int32
	votes, shown, seenBy, spikes []int32
	shifts                       []float64
}

// fixed is a chance in units of 2^-31, in which certainty wraps to the sign bit.
func fixed(chance float64) int32 { return int32(uint32(math.Round(chance * (1 << 31)))) }

// New makes a channel for words of so many bins.
func New(bins, neurons int, noise Noise) *Channel {
	padded := (bins + row - 1) / row * row
	return &Channel{
		bins: bins, neurons: neurons, jitter: noise.Jitter, chances: [2]int32{fixed(noise.Extra), fixed(1 - noise.Lost)},
		votes: make([]int32, padded), shown: make([]int32, padded),
		seenBy: make([]int32, bins), spikes: make([]int32, bins), shifts: make([]float64, bins),
	}
}

// Send gives, for each bin, how many of the neurons show a spike there. The
// result lasts until the next call.
func (c *Channel) Send(bank *rng.Bank, word Word) []int32 {
	if c.jitter == 0 {
		tally(bank, c.votes, word[:len(c.votes)/row], &c.chances, c.neurons)
	} else {
		c.sendJittered(bank, word[:len(c.votes)/row])
	}
	return c.votes[:c.bins]
}

func (c *Channel) sendJittered(bank *rng.Bank, word Word) {
	clear(c.votes)
	clear(c.seenBy)
	n := 0
	for bin := range c.bins {
		c.spikes[n] = int32(bin)
		n += word.Bit(bin)
	}
	for neuron := int32(1); neuron <= int32(c.neurons); neuron++ {
		tally(bank, c.shown, word, &c.chances, 1)
		bank.Normal(c.shifts[:n])
		for i, from := range c.spikes[:n] {
			to := int(from) + int(math.Floor(math.FMA(c.shifts[i], c.jitter, 0.5)))
			if uint(to) >= uint(c.bins) {
				to = (to%c.bins + c.bins) % c.bins
			}
			c.seenBy[to] = max(c.seenBy[to], neuron*c.shown[from])
			c.shown[from] = 0 // what remains are the extra spikes
		}
		for bin, last := range c.seenBy {
			arrived := 1 + (last-neuron)>>31
			c.votes[bin] += arrived | c.shown[bin]
		}
	}
}

// tallyGo counts, for each bin, the successes in so many trials of its bit's chance.
func tallyGo(bank *rng.Bank, counts []int32, word []uint32, chances *[2]int32, trials int) {
	for lane := range rng.Lanes {
		stream, random := bank.Stream(lane), uint64(0)
		for i := 2 * lane; i < len(counts); i += row {
			lowChance, highChance := uint32(chances[Word(word).Bit(i)]), uint32(chances[Word(word).Bit(i+1)])
			var low, high uint32
			for range trials {
				stream, random = stream.Next()
				low += (uint32(random)>>1 - lowChance) >> 31
				high += (uint32(random>>33) - highChance) >> 31
			}
			counts[i], counts[i+1] = int32(low), int32(high)
		}
		bank.SetStream(lane, stream)
	}
}
