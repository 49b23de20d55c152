package perceptron

import (
	"math"
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/isa"
	"github.com/neurosweep/neurosweep/kernels/linear"
)

// MostLanes is the most runs in [Lanes], which usually holds a [Group].
const MostLanes = 48

const fewLanes = 16

// Lanes trains up to [MostLanes] runs side by side in cyclic order. A run that
// ends gives its lane to the next, so that slow runs hold up no others.
type Lanes struct {
	config       Config
	rule         rule
	width, count int
	// signed is indexed [point][weight][lane], and weights [weight][lane].
	signed, weights []float64
	counts          *laneCounts
	live            uint64
	single          []float64
}

type laneCounts struct {
	// before is the updates at the start of the last epoch, and left the epochs to go.
	updates, before, left [MostLanes]int64
}

// LaneBytes is the memory that [Lanes] needs, or 0 where a [Trainer] is faster
// however many runs there are. Lanes cost the same at every visit, while a
// trainer is quick on right points and slow on mistakes, which abound in noisy sets.
func (c *Config) LaneBytes(noisy bool) int64 {
	bytes := int64(c.Points+1) * int64(c.Width()) * Group * 8
	if c.Visit == Cyclic && (bytes <= 600<<10 || noisy && c.Width() <= 24 && bytes <= 64<<20) {
		return bytes
	}
	return 0
}

// FewestLanes is the number of runs below which a [Trainer] is faster.
func (c *Config) FewestLanes(noisy bool) int {
	switch {
	case isa.Current() == isa.Portable || c.LaneBytes(noisy) == 0:
		return math.MaxInt
	case noisy:
		return min(1+c.Width()/2, Group/2)
	}
	return min(1+c.Width()/2+c.Points/12, Group/2)
}

// Configure empties the lanes, and readies them for so many runs of another cell.
func (l *Lanes) Configure(c Config, runs int) {
	l.config, l.rule, l.width, l.count, l.live = c, c.rule(), c.Width(), Group, 0
	// In the plane the weights stay in registers. AVX2 has enough for few lanes,
	// and AVX-512 for more than a group, which fill the wait for each visit.
	if l.width == 3 && c.Rate == 1 {
		switch level := isa.Current(); {
		case level == isa.AVX2:
			l.count = fewLanes
		case level == isa.AVX512 && c.Points <= 256 && runs >= 8*MostLanes:
			l.count = MostLanes
		}
	}
	l.signed = linear.Zeroed(l.signed, c.Points*l.width*l.count)
	l.weights, l.single = linear.Zeroed(l.weights, l.width*l.count), linear.Zeroed(l.single, l.width)
	if l.counts == nil {
		l.counts = new(laneCounts)
	}
}

// Live has a bit set for each lane that holds a run.
func (l *Lanes) Live() uint64 { return l.live }

// Full reports whether every lane holds a run.
func (l *Lanes) Full() bool { return l.live == 1<<l.count-1 }

// Start puts a run into a free lane, which it returns. Input k of point i is
// x[(i·Dims+k)·stride], and the label y[i·stride].
func (l *Lanes) Start(x, y []float64, stride int, weights []float64) (lane int) {
	lane = bits.TrailingZeros64(^l.live)
	l.live |= 1 << lane
	l.counts.updates[lane], l.counts.left[lane] = 0, l.config.MaxEpochs
	for k, w := range weights {
		l.weights[k*l.count+lane] = w
	}
	signed, count, dims, bias := l.signed, l.count, l.config.Dims, l.config.Bias
	from, to := 0, lane
	for i := range l.config.Points {
		label := y[i*stride]
		if bias {
			signed[to] = label
			to += count
		}
		for range dims {
			signed[to] = label * x[from]
			from, to = from+stride, to+count
		}
	}
	return lane
}

// Advance trains until some runs end, or for a few milliseconds. It returns
// the lanes that have ended, which must be released before the next call.
func (l *Lanes) Advance() uint64 {
	return trainLanes(l, 1+4*stepsPerAdvance>>bits.Len(uint(len(l.signed))))
}

// Epochs is how many passes a lane's run has made.
func (l *Lanes) Epochs(lane int) int64 { return l.config.MaxEpochs - l.counts.left[lane] }

// Release frees a lane. The weights are valid until the next call.
func (l *Lanes) Release(lane int) (Outcome, []float64) {
	l.live &^= 1 << lane
	c, epochs := l.counts, l.Epochs(lane)
	return Outcome{epochs, c.updates[lane], epochs > 0 && c.updates[lane] == c.before[lane]}, l.weightsOf(lane)
}

func (l *Lanes) weightsOf(lane int) []float64 {
	for k := range l.single {
		l.single[k] = l.weights[k*l.count+lane]
	}
	return l.single
}

// Score tests a lane's weights on its points.
func (l *Lanes) Score(lane int) (s Score) {
	weights := l.weightsOf(lane)
	for at := lane; at < len(l.signed); at += l.width * l.count {
		s.add(&l.rule, margin(weights, l.signed[at:], l.count), l.signed[at])
	}
	return s
}

// trainLanesGo stops after the first epoch that a live lane passes clean or
// ends its budget with, and returns those lanes. The others hold no results.
func trainLanesGo(l *Lanes, epochs int64) (ended uint64) {
	c := l.counts
	for ; epochs > 0 && ended == 0; epochs-- {
		for live := l.live; live != 0; live &= live - 1 {
			lane := bits.TrailingZeros64(live)
			weights := l.weightsOf(lane)
			c.before[lane] = c.updates[lane]
			for at := lane; at < len(l.signed); at += l.width * l.count {
				if l.rule.mistake(margin(weights, l.signed[at:], l.count), l.signed[at]) {
					l.rule.correct(weights, l.signed[at:], l.count)
					c.updates[lane]++
				}
			}
			for k, w := range weights {
				l.weights[k*l.count+lane] = w
			}
			if c.left[lane]--; c.left[lane] == 0 || c.updates[lane] == c.before[lane] {
				ended |= 1 << lane
			}
		}
	}
	return ended
}
