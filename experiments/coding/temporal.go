package coding

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// nearBins is how many bins on each side enter the jittered channel one by one.
const nearBins = 4

// temporalCode's word is its pattern of spikes.
type temporalCode struct {
	setting
	// readings[votes][bit] is how a bin fares, with error 1 if it is misread.
	readings [][2]score
	mean     score
}

func newTemporalCode(s setting) *temporalCode {
	t := &temporalCode{setting: s, readings: make([][2]score, s.neurons+1)}
	given := [2]counts{s.votesGiven(0), s.votesGiven(1)}
	for votes := range t.readings {
		chance := [2]float64{given[0].at(votes), given[1].at(votes)}
		for bit := range 2 {
			reading := &t.readings[votes][bit]
			reading.bits = log2(2 * chance[bit] / (chance[0] + chance[1]))
			if (chance[1] > chance[0]) != (bit == 1) {
				reading.error = 1
			}
			t.mean.error += given[bit].chances[votes] * reading.error / 2
			t.mean.bits += given[bit].chances[votes] * reading.bits / 2 * float64(s.bins)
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

func (t *temporalCode) draw(word []uint8, stream *rng.Stream) {
	var bits uint64
	for bin := range word {
		if bin%64 == 0 {
			bits = stream.Uint64()
		}
		word[bin] = uint8(bits >> (bin % 64) & 1)
	}
}

func (t *temporalCode) decode(word []uint8, votes []int32) (got score) {
	for bin, bit := range word {
		reading := &t.readings[votes[bin]][bit&1]
		got.error, got.bits = got.error+reading.error, got.bits+reading.bits
	}
	if got.error /= float64(t.bins); got.error == 0 {
		got.correct = 1
	}
	return got
}
