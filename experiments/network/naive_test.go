package network

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/kindtest"
	kernel "github.com/neurosweep/neurosweep/kernels/network"
)

type spike struct{ step, neuron int }

// naive is the textbook loop over neurons and synapses. It takes the wiring,
// the starting potentials and the Poisson counts from an engine, and no more.
type naive struct {
	*experiments.Cell
	targets     [][]int
	v, exc, inh []float64
	external    func() []int32

	spikes   []spike
	voltages [][]float64 // by step, from 0
}

type idleHost struct{ experiments.Host }

func (idleHost) Borrow(int) int   { return 0 }
func (idleHost) Progress(float64) {}

func builtEngine(t *testing.T, cell *experiments.Cell) *engine {
	var batch experiments.Batch
	batch.Reset(context.Background(), idleHost{}, []experiments.Span{{Cell: cell, Count: 1}})
	e := newEngine(experiments.Run{Cell: cell, Batch: &batch, Span: &batch.Spans[0]})
	if err := e.build(); err != nil {
		t.Fatal(err)
	}
	return e
}

func newNaive(t *testing.T, cell *experiments.Cell) *naive {
	e := builtEngine(t, cell)
	s := &naive{Cell: cell, targets: make([][]int, e.Neurons), exc: make([]float64, e.Neurons), inh: make([]float64, e.Neurons)}
	for _, tile := range e.tiles {
		s.v = append(s.v, tile.neurons.V[:tile.size]...)
		reached := make([]float64, kernel.Padded(tile.size))
		for source := range s.targets {
			tile.wiring.Deliver(reached, []uint32{uint32(source)}, 1)
			for i, count := range reached {
				if count > 0 {
					s.targets[source], reached[i] = append(s.targets[source], tile.first+i), 0
				}
			}
		}
	}
	s.external = func() (counts []int32) {
		for _, tile := range e.tiles {
			if e.drive != nil {
				e.drive.Fill(&tile.bank, tile.external)
			}
			counts = append(counts, tile.external[:tile.size]...)
		}
		return counts
	}
	return s
}

func (s *naive) steps(name string) int { return int(math.Round(s.Float(name) / s.Float("dt"))) }

// integrator gives the step of (v, exc, inh) without input.
func (s *naive) integrator() func(v, exc, inh float64) (float64, float64, float64) {
	dt, target, eExc, eInh := s.Float("dt"), s.Float("v_rest")+s.Float("current"), s.Float("e_exc"), s.Float("e_inh")
	h, hExc, hInh := dt/s.Float("tau"), 1.0, 1.0
	if s.Has("tau_exc") {
		hExc, hInh = dt/s.Float("tau_exc"), dt/s.Float("tau_inh")
	}
	switch {
	case s.Text("synapse") == conductance && s.Text("method") == euler:
		return func(v, exc, inh float64) (float64, float64, float64) {
			return v + h*(target-v+exc*(eExc-v)+inh*(eInh-v)), exc - hExc*exc, inh - hInh*inh
		}
	case s.Text("synapse") == conductance:
		return func(v, exc, inh float64) (float64, float64, float64) {
			exc, inh = exc/(1+hExc), inh/(1+hInh)
			return (v + h*(target+exc*eExc+inh*eInh)) / (1 + h*(1+exc+inh)), exc, inh
		}
	}
	var p mat.Dense
	slope, one := mat.NewDense(3, 3, []float64{-h, h, -h, 0, -hExc, 0, 0, 0, -hInh}), mat.NewDiagDense(3, []float64{1, 1, 1})
	switch s.Text("method") {
	case exact:
		p.Exp(slope)
	case euler:
		p.Add(one, slope)
	default:
		slope.Sub(one, slope)
		if err := p.Inverse(slope); err != nil {
			panic(err)
		}
	}
	m := p.RawMatrix().Data
	return func(v, exc, inh float64) (float64, float64, float64) {
		return target + m[0]*(v-target) + m[1]*exc + m[2]*inh, m[4] * exc, m[8] * inh
	}
}

func (s *naive) run() {
	n, integrate, jumps := len(s.v), s.integrator(), s.Text("synapse") == delta
	weight, g := s.Float("weight")+s.Float("conductance"), s.Float("g")
	excitatory := int(math.Round(float64(n) * s.Float("excitatory_fraction")))
	delay, refractory, reset, threshold := s.steps("delay"), s.steps("refractory"), s.Float("v_reset"), s.Float("threshold")
	fired, wait := map[int][]int{}, make([]int, n)
	// arrive adds the input that comes at a time.
	arrive := func(time int, exc, inh []float64, inhibition float64) {
		for _, source := range fired[time-delay] {
			for _, target := range s.targets[source] {
				if source < excitatory {
					exc[target] += weight
				} else {
					inh[target] += inhibition * weight
				}
			}
		}
		for i, count := range s.external() {
			exc[i] += float64(count) * weight
		}
	}
	s.voltages = append(s.voltages, slices.Clone(s.v))
	for time := 1; time <= s.steps("duration"); time++ {
		if !jumps {
			arrive(time-1, s.exc, s.inh, g)
		}
		for i := range n {
			s.v[i], s.exc[i], s.inh[i] = integrate(s.v[i], s.exc[i], s.inh[i])
		}
		if jumps {
			arrive(time, s.v, s.v, -g)
		}
		for i := range n {
			if wait[i] > 0 {
				s.v[i], wait[i] = reset, wait[i]-1
			} else if s.v[i] > threshold {
				s.v[i], wait[i] = reset, refractory
				fired[time], s.spikes = append(fired[time], i), append(s.spikes, spike{time, i})
			}
		}
		s.voltages = append(s.voltages, slices.Clone(s.v))
	}
}

// results are the kind's results by their definitions.
func (s *naive) results() map[string]float64 {
	n, warmup, events := len(s.v), s.steps("warmup"), 0
	excitatory, seconds := math.Round(float64(n)*s.Float("excitatory_fraction")), (s.Float("duration")-s.Float("warmup"))/1000
	intervals, last := make([][]float64, n), make([]int, n)
	var exc, all float64
	for _, spike := range s.spikes {
		if events += len(s.targets[spike.neuron]); spike.step <= warmup {
			continue
		}
		if all++; float64(spike.neuron) < excitatory {
			exc++
		}
		if last[spike.neuron] > 0 {
			intervals[spike.neuron] = append(intervals[spike.neuron], float64(spike.step-last[spike.neuron]))
		}
		last[spike.neuron] = spike.step
	}
	var cvs, variances, means []float64
	for i := range n {
		if mean, sd := stat.PopMeanStdDev(intervals[i], nil); len(intervals[i]) >= 2 {
			cvs = append(cvs, sd/mean)
		}
		var trace []float64
		for _, row := range s.voltages[warmup+1:] {
			trace = append(trace, row[i])
		}
		variances = append(variances, stat.PopVariance(trace, nil))
	}
	for _, row := range s.voltages[warmup+1:] {
		means = append(means, stat.Mean(row, nil))
	}
	return map[string]float64{
		"spikes": float64(len(s.spikes)), "synaptic_events": float64(events), "rate_hz": all / float64(n) / seconds,
		"rate_exc_hz": exc / excitatory / seconds, "rate_inh_hz": (all - exc) / (float64(n) - excitatory) / seconds,
		"cv_isi": stat.Mean(cvs, nil), "synchrony": math.Sqrt(stat.PopVariance(means, nil) / stat.Mean(variances, nil)),
	}
}

func TestSpikesEqualANaiveSimulators(t *testing.T) {
	for _, params := range []kindtest.Params{
		{"model": "cuba", "neurons": 300, "indegree": 20, "duration": 250},
		{"model": "cuba", "neurons": 130, "tau_exc": 20, "tau_inh": 20, "delay": 0.1, "duration": 150},
		{"model": "cuba", "neurons": 17, "method": euler, "refractory": 0, "weight": 0.7, "delay": 9, "duration": 300},
		{"model": "cuba", "neurons": 65, "method": backwardEuler, "connectivity": "fixed", "indegree": 7, "duration": 200},
		{"model": "cuba", "neurons": 100, "tau_exc": 0.001, "tau_inh": 0.03, "weight": 100, "duration": 150},
		{"model": "cuba", "neurons": 100, "v_rest": -60, "eta": 1.5, "indegree": 10, "duration": 150},
		{"model": "coba", "neurons": 400, "duration": 150},
		{"model": "coba", "neurons": 8200, "indegree": 370, "conductance": 0.1, "duration": 25},
		{"model": "coba", "neurons": 99, "method": backwardEuler, "current": 0, "eta": 2, "indegree": 12, "delay": 0, "duration": 150},
		{"model": "brunel", "neurons": 2500, "indegree": 250, "weight": 0.31, "duration": 25, "initial": "uniform"},
		{"model": "brunel", "neurons": 600, "g": 1, "refractory": 0.1, "delay": 0.1, "weight": 0.23, "duration": 25},
		{"model": "brunel", "neurons": 333, "indegree": 15, "connectivity": "bernoulli", "weight": 1.1, "delay": 4.1, "duration": 120},
	} {
		t.Run(fmt.Sprint(params), func(t *testing.T) {
			if testing.Short() && params["neurons"].(int) > 1000 {
				t.Skip("large")
			}
			cell := kindtest.Cell(t, Kind, params)
			want := newNaive(t, cell)
			want.run()
			record := kindtest.Recording(Kind, map[string]int64{"spikes": experiments.All, "voltage": 70})
			o := kindtest.RunSpans(t, 2, experiments.Span{Cell: cell, Count: 1, Record: record})
			compare(t, o, o.Recorded(cell, 0), want)
		})
	}
}

func compare(t *testing.T, o *kindtest.Outcome, got experiments.Recorded, want *naive) {
	step := func(table string, row int) int {
		return int(math.Round(got.Tables[table][1].Floats[row] / want.Float("dt")))
	}
	var spikes []spike
	for row, neuron := range got.Tables["spikes"][0].Ints {
		spikes = append(spikes, spike{step("spikes", row), int(neuron)})
	}
	if len(spikes) < 20 || !slices.Equal(spikes, want.spikes) {
		t.Fatalf("the %d spikes differ from the naive simulator's %d", len(spikes), len(want.spikes))
	}
	voltage := got.Tables["voltage"]
	if rows := min(70, len(want.v)) * len(want.voltages); voltage[0].Len() != rows {
		t.Fatalf("got %d voltages, want %d", voltage[0].Len(), rows)
	}
	for row, v := range voltage[2].Floats {
		if naive := want.voltages[step("voltage", row)][voltage[0].Ints[row]]; !(math.Abs(v-naive) < 1e-9) {
			t.Fatalf("voltage row %d is %v, want %v", row, v, naive)
		}
	}
	for name, value := range want.results() {
		tolerance := 1e-9
		if name == "synchrony" && want.steps("duration") > 256 { // sampled
			tolerance = 0.05 * value
		}
		if got := o.Column(name).Value(0); (got == nil) != math.IsNaN(value) || math.Abs(o.Mean(name)-value) > tolerance {
			t.Errorf("%s is %v, want %v", name, got, value)
		}
	}
}
