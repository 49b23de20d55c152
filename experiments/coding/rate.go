package coding

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/channel"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// rateCode's word is its number of spikes.
type rateCode struct {
	setting
	// given[k] is the distribution of all neurons' count when k is sent, and overall its mean over k.
	given   []counts
	overall counts
	// spread[k] is a word of k evenly spread spikes.
	spread []channel.Word
	// scores[k] follows the counts of given[k].
	scores [][]score
	mean   score
}

func newRateCode(s setting) *rateCode {
	r := &rateCode{setting: s, given: make([]counts, s.bins+1), overall: counts{chances: make([]float64, s.neurons*s.bins+1)}}
	for k := range r.given {
		r.given[k] = binomial(s.neurons*k, 1-s.Lost).plus(binomial(s.neurons*(s.bins-k), s.Extra))
		r.overall.add(r.given[k], 0, 1/r.words())
		word := channel.NewWord(s.bins)
		for spike := range k {
			bin := (2*spike + 1) * s.bins / (2 * k)
			word[bin/32] |= 1 << (bin % 32)
		}
		r.spread = append(r.spread, word)
	}
	for k, received := range r.given {
		r.scores = append(r.scores, make([]score, len(received.chances)))
		for i, chance := range received.chances {
			got := r.judge(k, received.first+i)
			r.scores[k][i] = got
			r.mean = score{r.mean.correct + chance*got.correct, r.mean.error + chance*got.error, r.mean.bits + chance*got.bits}
		}
	}
	r.mean = score{r.mean.correct / r.words(), r.mean.error / r.words(), r.mean.bits / r.words()}
	return r
}

func (r *rateCode) words() float64  { return float64(r.bins + 1) }
func (r *rateCode) expected() score { return r.mean }

func (r *rateCode) draw(word channel.Word, stream *rng.Stream) {
	copy(word, r.spread[stream.IntN(r.bins+1)])
}

func (r *rateCode) decode(word channel.Word, votes []int32) score {
	sent, count := 0, 0
	for _, spikes := range word {
		sent += bits.OnesCount32(spikes)
	}
	for _, n := range votes {
		count += int(n)
	}
	if i := count - r.given[sent].first; i >= 0 && i < len(r.scores[sent]) {
		return r.scores[sent][i]
	}
	return r.judge(sent, count)
}

// judge inverts E[count] = neurons·(sent·(1 - lost) + (bins - sent)·extra).
func (r *rateCode) judge(sent, count int) score {
	bins := float64(r.bins)
	estimate := math.FMA(-bins, r.Extra, float64(count)/float64(r.neurons)) / (1 - r.Lost - r.Extra)
	got := score{error: math.Abs(estimate-float64(sent)) / bins, bits: log2(r.given[sent].at(count) / r.overall.at(count))}
	// The nudge rounds an exact half up, whichever way its last bit fell.
	if min(max(math.Floor(estimate+0.5+1e-9), 0), bins) == float64(sent) {
		got.correct = 1
	}
	return got
}
