package coding

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/channel"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// nearBins is how many bins on each side enter the jittered channel one by one.
const nearBins = 4

// reading is how bins fare, packed so that one addition sums it: the number
// misread in the low 10 bits, and the information, in units of 2^-36 bit, above.
type reading int64

func (r reading) wrong() float64 { return float64(r & 1023) }
func (r reading) bits() float64  { return float64(r>>10) * 0x1p-36 }

// temporalCode's word is its pattern of spikes.
type temporalCode struct {
	setting
	// readings is indexed by 2·votes + the bit sent.
	readings []reading
	mean     score
}

func newTemporalCode(s setting) *temporalCode {
	t := &temporalCode{setting: s}
	given := [2]counts{s.votesGiven(0), s.votesGiven(1)}
	for votes := range s.neurons + 1 {
		chance := [2]float64{given[0].at(votes), given[1].at(votes)}
		for bit := range 2 {
			r := reading(math.Round(log2(2*chance[bit]/(chance[0]+chance[1]))*0x1p36)) << 10
			if (chance[1] > chance[0]) != (bit == 1) {
				r++
			}
			t.readings = append(t.readings, r)
			t.mean.error += given[bit].chances[votes] * r.wrong() / 2
			t.mean.bits += given[bit].chances[votes] * r.bits() / 2 * float64(s.bins)
		}
	}
	t.mean.correct = math.Pow(1-t.mean.error, float64(s.bins))
	if s.Jitter > 0 {
		t.mean.correct = experiments.NoTheory()
	}
	return t
}

// arrivals is the chance that a spike sent so many bins away, round the ring, shows in a bin.
func (s setting) arrivals() []float64 {
	chances, reach := make([]float64, s.bins), int(8.5*s.Jitter+0.5)
	for shift := -reach; shift <= reach; shift++ {
		landing := normalBelow((float64(shift)+0.5)/s.Jitter) - normalBelow((float64(shift)-0.5)/s.Jitter)
		chances[(shift%s.bins+s.bins)%s.bins] += float64(max(landing, 0) * (1 - s.Lost))
	}
	return chances
}

// votesGiven is the distribution of the neurons that show a spike in a bin,
// given its bit: a binomial for each way that its neighbours can be filled.
func (s setting) votesGiven(bit int) counts {
	arrivals := s.arrivals()
	silences := []float64{1 - [2]float64{s.Extra, arrivals[0]}[bit]}
	for away := 1; away < s.bins; away++ {
		if min(away, s.bins-away) > nearBins || arrivals[away] == 0 {
			for i := range silences {
				silences[i] *= 1 - float64(arrivals[away]/2)
			}
			continue
		}
		for _, silence := range silences {
			silences = append(silences, silence*(1-arrivals[away]))
		}
	}
	votes := counts{chances: make([]float64, s.neurons+1)}
	for _, silence := range silences {
		votes.add(binomial(s.neurons, 1-silence), 0, 1/float64(len(silences)))
	}
	return votes
}

func (t *temporalCode) words() float64  { return math.Ldexp(1, t.bins) }
func (t *temporalCode) expected() score { return t.mean }

func (t *temporalCode) draw(word channel.Word, stream *rng.Stream) {
	for i := range word {
		word[i] = uint32(stream.Uint64())
	}
}

func (t *temporalCode) decode(word channel.Word, votes []int32) (got score) {
	var sum reading
	readings := t.readings
	for i, sent := range word {
		for _, count := range votes[32*i : min(32*i+32, len(votes))] {
			sum, sent = sum+readings[2*uint32(count)+sent&1], sent>>1
		}
	}
	if sum.wrong() == 0 {
		got.correct = 1
	}
	got.error, got.bits = sum.wrong()/float64(t.bins), sum.bits()
	return got
}
