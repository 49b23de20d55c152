package lif

import (
	"fmt"
	"math"

	"github.com/neurosweep/neurosweep/experiments/neuron"
	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/membrane"
	"github.com/neurosweep/neurosweep/kernels/rng"
)

// grid is a population in terms of the kernel's steps, which are substeps if it has any.
type grid struct {
	neuron.Grid
	step                       neuron.Propagator
	decay                      float64
	steps, warm, on, off, hold int64
	key                        rng.Key
}

var noiseKey = rng.NewKey("lif/noise")

func (m *model) prepareGrid() error {
	if m.Grid = neuron.NewGrid(m.dt).Split(m.substeps); m.method == neuron.Event {
		return nil
	}
	if m.step = neuron.Propagate(m.method, m.Tau, m.substep(), m.drive.Cycles); !m.step.Stable() {
		return fmt.Errorf("%s is unstable with a dt of %g ms and a tau of %g ms: each step multiplies errors by %.3g; lower dt or use method exact",
			m.method, m.dt, m.Tau, math.Abs(1-m.step.Gain))
	}
	steps := func(time float64) int64 { return m.substeps * int64(math.Round(min(time, m.duration)/m.dt)) }
	m.steps, m.warm, m.on, m.off, m.hold = steps(m.duration), steps(m.warmup), steps(m.drive.On), steps(m.drive.Off), steps(m.Refractory)
	m.decay = 1 - m.step.Gain
	// Other methods, crossings and durations meet the same noise; other neurons do not.
	m.key = noiseKey
	for _, x := range [...]float64{m.dt, m.Tau, m.Rest, m.Reset, m.Threshold, m.Refractory, m.noise, m.spread,
		m.drive.Current, m.drive.On, m.drive.Off, m.drive.Amplitude, m.drive.Cycles} {
		m.key = m.key.WithFloat(x)
	}
	return nil
}

// tuning is a lane's drift at a time, and how far its threshold is lowered. That
// anticipates the drive to come, so it must end a step before a strong current does.
func (m *model) tuning(i, now int64) (drift, lowered float64) {
	excess := m.excess(i, now)
	if m.noise > 0 && m.corrected {
		lowered = m.overshoot(min(excess, m.excess(i, min(now+1, m.steps-1))))
		lowered = min(lowered, m.Threshold-m.Reset)
	}
	return -(1 - m.decay) * (excess + lowered), lowered
}

// excess is how far above the threshold a neuron's current would take it, in the step from now.
func (m *model) excess(i, now int64) float64 {
	if m.on <= now && now < m.off {
		return m.Excess(m.current(float64(i)))
	}
	return m.Excess(0)
}

// wave is the sine's part in the steps from now on.
func (m *model) wave(now int64) membrane.Wave {
	turns := float64(m.drive.Cycles * m.substep())
	part := func(step float64) (sin, cos float64) {
		whole := float64(turns * step) // its rounding error is put back, so the phase holds in long runs
		s, c := fmath.SincosTurns(whole - math.Round(whole) + math.FMA(turns, step, -whole))
		return math.FMA(m.step.Sine, s, m.step.Cosine*c), math.FMA(m.step.Sine, c, -m.step.Cosine*s)
	}
	sin, _ := part(float64(now))
	_, cos := part(float64(now) + 0.5)
	half, _ := fmath.SincosTurns(float64(turns / 2))
	return membrane.Wave{Sine: -m.drive.Amplitude * sin, Cosine: -m.drive.Amplitude * cos, Turn: 2 * half}
}

// stretch is the lanes of a block that hold neurons of one piece.
type stretch struct {
	*piece
	lane, lanes int
	// offset plus a lane is its neuron.
	offset int64
}

// lane is what a neuron needs besides the block.
type lane struct {
	lowered float64
	warmup  membrane.Tally
}

// stepJob steps a job's neurons a block at a time, each block from start to end.
func (w *worker) stepJob(job []piece) error {
	for from := job[0].from; len(job) > 0; {
		w.block.Start(job[0].noise > 0)
		w.stretches = w.stretches[:0]
		for len(job) > 0 && w.block.Len() < membrane.Lanes {
			p, lane := &job[0], w.block.Len()
			s := stretch{p, lane, int(min(p.to-from, int64(membrane.Lanes-lane))), from - int64(lane)}
			w.load(&s)
			w.stretches = append(w.stretches, s)
			if from += int64(s.lanes); from == p.to {
				if job = job[1:]; len(job) > 0 {
					from = job[0].from
				}
			}
		}
		if err := w.stepBlock(); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) load(s *stretch) {
	n := membrane.Neuron{Decay: s.decay, Noise: -s.noise * s.step.Noise, Hold: s.hold}
	key, lowered := s.key.With(s.seed()), 0.0
	for i := s.lane; i < s.lane+s.lanes; i++ {
		if i == s.lane || s.spread != 0 {
			n.Drift, lowered = s.tuning(s.offset+int64(i), 0)
			n.Gap, n.Reset = s.Threshold-s.Rest-lowered, s.Threshold-s.Reset-lowered
		}
		n.Key = key.With(s.offset + int64(i))
		w.block.Add(&n)
		w.lanes[i].lowered = lowered
	}
}

// stepBlock runs from one time at which a stretch needs attention to the next.
func (w *worker) stepBlock() error {
	// A lap bounds the rounding in the sine, and the time between looks at the context.
	const lap = 1 << 13
	recording := w.startRecording()
	for now := int64(0); ; {
		next, nanos := int64(math.MaxInt64), 0.0
		w.setWaves(now, now%lap == 0)
		for i := range w.stretches {
			if s := &w.stretches[i]; now <= s.steps {
				if w.attend(s, now); now < s.steps {
					next, nanos = min(next, s.nextChange(now)), nanos+float64(s.lanes)*s.nanosPerNeuron()/float64(s.steps)
				}
			}
		}
		if recording && (next == math.MaxInt64 || now%lap == 0) {
			w.writeSpikes()
		}
		if next == math.MaxInt64 {
			return nil
		}
		next = min(next, now-now%lap+lap)
		for w.block.Now() < next {
			if n := w.block.Advance(next-w.block.Now(), w.traces); recording {
				w.record(w.block.Now()-int64(n), n)
			}
		}
		if err := w.progress(nanos * float64(next-now)); err != nil {
			return err
		}
		now = next
	}
}

func (w *worker) setWaves(now int64, due bool) {
	if !due || w.stretches[0].drive.Amplitude == 0 {
		return
	}
	var wave membrane.Wave
	for i, s := range w.stretches {
		if i == 0 || s.model != w.stretches[i-1].model {
			wave = s.wave(now)
		}
		for lane := range s.lanes {
			w.block.SetWave(s.lane+lane, wave)
		}
	}
}

func (g *grid) nextChange(now int64) int64 {
	next := g.steps
	for _, time := range [...]int64{g.warm, g.on - 1, g.on, g.off - 1, g.off} {
		if time > now {
			next = min(next, time)
		}
	}
	return next
}

// attend does what is due for a stretch after so many steps.
func (w *worker) attend(s *stretch, now int64) {
	lanes := w.lanes[s.lane:][:s.lanes]
	switch now {
	case 0:
	case s.steps:
		for i := range lanes {
			var a activity
			rest := w.block.Take(s.lane + i)
			s.sumUp(&a, &lanes[i].warmup, &rest)
			w.finish(s.piece, s.offset+int64(s.lane+i), &a)
		}
	case s.on - 1, s.on, s.off - 1, s.off:
		for i := range lanes {
			drift, lowered := s.tuning(s.offset+int64(s.lane+i), now)
			w.block.Retune(s.lane+i, drift, s.Threshold-s.Reset-lowered)
			lanes[i].lowered = lowered
		}
	}
	if now == s.warm {
		for i := range lanes {
			lanes[i].warmup = w.block.Take(s.lane + i)
		}
	}
}

// sumUp sets a neuron's activity from its spikes in the warm-up and after it.
func (m *model) sumUp(a *activity, warmup, rest *membrane.Tally) {
	a.reset()
	a.spikes, a.count = warmup.Count+rest.Count, float64(rest.Count)
	if warmup.Count > 0 {
		a.first = m.Time(warmup.First)
	} else if rest.Count > 0 {
		a.first = m.Time(rest.First)
	}
	if span := rest.Last - rest.First; rest.Count > 1 {
		a.interval, a.cv = m.Time(span)/(a.count-1), neuron.CV(a.count-1, float64(span), rest.Squares)
	}
}
