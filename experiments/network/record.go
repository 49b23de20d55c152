package network

import (
	"math"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/experiments/neuron"
)

// pieceRows is how many rows of a table are written at a time.
const pieceRows = 1 << 15

// recorder streams a run's tables, in the order of time and then of neurons.
type recorder struct {
	run                          experiments.Run
	grid                         neuron.Grid
	on                           bool
	spikeNeurons, voltageNeurons int
	spikes, voltages             rows
}

type rows struct {
	neurons       []int64
	times, values []float64
}

func recordedNeurons(run experiments.Run, table string) int {
	return int(neuron.Recorded(run.Cell, run.Span.Recording(table)))
}

func newRecorder(run experiments.Run) *recorder {
	return &recorder{run: run, grid: neuron.NewGrid(run.Float("dt")), on: run.Span.Record != nil,
		spikeNeurons: recordedNeurons(run, neuron.SpikesName), voltageNeurons: recordedNeurons(run, neuron.VoltageName)}
}

// longestBlock is the steps of voltages that tiles may hold.
func (r *recorder) longestBlock() int { return max(1, pieceRows/max(1, r.voltageNeurons)) }

func (r *recorder) addSpikes(spikes []uint32, now int64) {
	time, s := r.grid.Time(now), &r.spikes
	for _, i := range spikes {
		if int(i) >= r.spikeNeurons {
			return
		}
		if s.neurons, s.times = append(s.neurons, int64(i)), append(s.times, time); len(s.times) == pieceRows {
			r.write(neuron.SpikesName, s)
		}
	}
}

// addVoltages takes the voltages that the tiles hold for step k of their block.
func (r *recorder) addVoltages(tiles []*tile, k int, now int64) {
	time, s := r.grid.Time(now), &r.voltages
	for _, t := range tiles {
		for i, v := range t.voltages[k*t.traced():][:t.traced()] {
			s.neurons, s.times, s.values = append(s.neurons, int64(t.first+i)), append(s.times, time), append(s.values, v)
			if len(s.times) == pieceRows {
				r.write(neuron.VoltageName, s)
			}
		}
	}
}

func (r *recorder) write(table string, s *rows) {
	columns := []experiments.Column{experiments.Ints(s.neurons), experiments.Floats(s.times)}
	if table == neuron.VoltageName {
		columns = append(columns, experiments.Floats(s.values))
	}
	if len(s.times) > 0 {
		r.run.Write(table, columns...)
	}
	*s = rows{s.neurons[:0], s.times[:0], s.values[:0]}
}

// finish writes the last rows, and the table of neurons.
func (r *recorder) finish(e *engine) {
	r.write(neuron.SpikesName, &r.spikes)
	r.write(neuron.VoltageName, &r.voltages)
	count, size := recordedNeurons(r.run, neuron.NeuronsName), e.TileSize()
	for from := 0; from < count && !e.stopped.Load(); from += pieceRows {
		n := min(pieceRows, count-from)
		numbers, spikes, excites := make([]int64, n), make([]int64, n), make([]bool, n)
		rates, cvs, earliest := make([]float64, n), make([]float64, n), make([]float64, n)
		for row := range n {
			i := from + row
			s := &e.tiles[i/size].trains[i%size]
			numbers[row], spikes[row], excites[row] = int64(i), s.all, i < e.Excitatory
			rates[row], cvs[row], earliest[row] = e.rate(s.count, 1), s.cv(), math.NaN()
			if s.all > 0 {
				earliest[row] = r.grid.Time(s.earliest)
			}
		}
		r.run.Write(neuron.NeuronsName, experiments.Ints(numbers), experiments.Ints(spikes), experiments.Floats(rates),
			experiments.Floats(cvs), experiments.Floats(earliest), experiments.Column{Type: experiments.Bool, Bools: excites})
	}
}
