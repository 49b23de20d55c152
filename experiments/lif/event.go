package lif

import (
	"math"

	"github.com/neurosweep/neurosweep/kernels/fmath"
	"github.com/neurosweep/neurosweep/kernels/membrane"
)

const (
	// phases is the times before, during and after the pulse.
	phases = 3
	// maxTrain is the most spikes that a float64 counts and tells apart.
	maxTrain = 1e15
)

// train is a neuron under a constant current: it leaves v at the time free, and
// fires n times, at first and then every period.
type train struct {
	excess, free, v  float64
	first, period, n float64
}

func (t *train) time(k float64) float64 {
	if k == 0 {
		return t.first
	}
	return math.FMA(k, t.period, t.first)
}

// upTo counts the spikes that would come up to a time.
func (t *train) upTo(time float64) float64 {
	if time < t.first {
		return 0
	}
	return math.Floor((time-t.first)/t.period) + 1
}

// state is v at a time, and when it is next free to move.
func (p *population) state(t *train, time float64) (v, free float64) {
	v, free = t.v, t.free
	if k := min(t.upTo(time), t.n); k > 0 {
		v, free = p.Reset, t.time(k-1)+p.Refractory
	}
	if time <= free {
		return v, free
	}
	return min(math.FMA(v-p.Threshold-t.excess, fmath.Expm1((free-time)/p.Tau), v), p.Threshold), time
}

// edges are the times between which the phases lie.
func (p *population) edges() [phases + 1]float64 {
	return [...]float64{0, min(p.drive.On, p.duration), min(p.drive.Off, p.duration), p.duration}
}

// solveJob computes a job's neurons in closed form, a block at a time.
func (w *worker) solveJob(job []piece) error {
	for i := range job {
		p := &job[i]
		for from := p.from; from < p.to; from += membrane.Lanes {
			trains := w.trains[:min(p.to-from, membrane.Lanes)]
			used := w.solve(&p.population, from, trains)
			for lane := range trains {
				if err := w.finishTrains(p, from+int64(lane), trains[lane][:used]); err != nil {
					return err
				}
			}
			if err := w.progress(float64(len(trains)) * p.nanosPerNeuron()); err != nil {
				return err
			}
		}
	}
	return nil
}

// solve finds the neurons' trains, one for each phase that lasts, and says how many that is.
func (w *worker) solve(p *population, from int64, trains [][phases]train) (used int) {
	edges := p.edges()
	for phase := range phases {
		if edges[phase] == edges[phase+1] {
			continue
		}
		// The time from v to the threshold is tau·ln(1 + (threshold - v)/excess).
		rises := w.rises[:2*len(trains)]
		for i := range trains {
			t, current := &trains[i][used], 0.0
			if phase == 1 {
				current = p.current(float64(from + int64(i)))
			}
			if t.excess, t.v, t.free = p.Excess(current), p.Rest, 0; used > 0 {
				t.v, t.free = p.state(&trains[i][used-1], edges[phase])
			}
			if rises[2*i], rises[2*i+1] = 1, 1; t.excess > 0 {
				excess := max(t.excess, 1e-300)
				rises[2*i], rises[2*i+1] = 1+max(p.Threshold-t.v, 0)/excess, 1+(p.Threshold-p.Reset)/excess
			}
		}
		fmath.LogEach(rises)
		for i := range trains {
			t := &trains[i][used]
			t.first, t.period = math.FMA(p.Tau, rises[2*i], t.free), math.FMA(p.Tau, rises[2*i+1], p.Refractory)
			if t.excess <= 0 {
				if t.period = math.Inf(1); t.v <= p.Threshold {
					t.first = math.Inf(1)
				}
			}
			t.n = t.upTo(edges[phase+1])
		}
		used++
	}
	return used
}

func (w *worker) finishTrains(p *piece, i int64, trains []train) error {
	var a activity
	p.sumUpTrains(&a, trains)
	if w.finish(p, i, &a); a.spikes > maxCount {
		return nil
	}
	if i < p.recorded[spikesTable] {
		if err := w.recordTrains(p, i, trains); err != nil {
			return err
		}
	}
	if i < p.recorded[voltageTable] {
		return w.sampleTrains(p, i, trains)
	}
	return nil
}

func (p *population) sumUpTrains(a *activity, trains []train) {
	a.reset()
	// Intervals are summed as differences from the first, so that equal ones have a CV of exactly 0.
	var origin, n, sum, squares, last float64
	add := func(interval, times float64) {
		if n == 0 {
			origin = interval
		}
		d := interval - origin
		n, sum, squares = n+times, math.FMA(times, d, sum), math.FMA(times*d, d, squares)
	}
	for i := range trains {
		t, early := &trains[i], 0.0
		if !(t.n <= maxTrain) {
			a.spikes = maxCount + 1
			return
		}
		if a.spikes == 0 && t.n > 0 {
			a.first = t.first
		}
		if a.spikes += int64(t.n); p.warmup > 0 {
			early = t.upTo(p.warmup)
		}
		if count := t.n - early; count > 0 {
			if a.count > 0 {
				add(t.first-last, 1)
			}
			if count > 1 {
				add(t.period, count-1)
			}
			a.count, last = a.count+count, t.time(t.n-1)
		}
	}
	if n > 0 {
		a.interval = origin + sum/n
	}
	if n > 1 {
		if a.cv = 0; squares > 0 {
			a.cv = math.Sqrt(max(squares-sum*sum/n, 0)/n) / a.interval
		}
	}
}

// rowsPerLook is how many rows are written between looks at the context.
const rowsPerLook = 1 << 12

func (w *worker) recordTrains(p *piece, i int64, trains []train) error {
	for _, t := range trains {
		for k := 0.0; k < t.n; {
			r := w.rowsOf(spikesTable, p)
			for end := min(k+rowsPerLook, t.n); k < end; k++ {
				r.addSpike(i, t.time(k))
			}
			if err := w.batch.Context.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// sampleTrains writes the voltage at each multiple of dt.
func (w *worker) sampleTrains(p *piece, i int64, trains []train) error {
	step, edges := int64(0), p.edges()
	for phase := range phases {
		if edges[phase] == edges[phase+1] {
			continue
		}
		for ; p.Time(step) <= edges[phase+1]; step++ {
			v, _ := p.state(&trains[0], p.Time(step))
			w.rowsOf(voltageTable, p).addVoltage(i, p.Time(step), v)
			if step%rowsPerLook == 0 && w.batch.Context.Err() != nil {
				return w.batch.Context.Err()
			}
		}
		trains = trains[1:]
	}
	return nil
}
