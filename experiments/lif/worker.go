package lif

import (
	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/kernels/membrane"
)

// worker computes one job at a time.
type worker struct {
	*schedule
	block     *membrane.Block
	stretches []stretch
	lanes     [membrane.Lanes]lane
	traces    []membrane.Trace
	bursts    [membrane.Lanes][]burst
	trains    [membrane.Lanes][phases]train
	rises     [2 * membrane.Lanes]float64
	rows      [tables]rows
}

func (w *worker) compute(job []piece) error {
	compute := w.stepJob
	if job[0].engine() == byEvents {
		compute = w.solveJob
	}
	err := compute(job)
	for table := range w.rows {
		w.flush(table)
	}
	return err
}

// rows gathers a table's rows, of one run at a time.
type rows struct {
	of     *piece
	ints   [2][]int64
	floats [4][]float64
}

// rowsOf makes room for rows of the piece's run.
func (w *worker) rowsOf(table int, p *piece) *rows {
	const maxRows = 1 << 14
	r := &w.rows[table]
	if r.of != p || len(r.ints[0]) >= maxRows {
		w.flush(table)
		r.of = p
	}
	return r
}

func (w *worker) flush(table int) {
	r := &w.rows[table]
	if len(r.ints[0]) > 0 {
		columns, ints, floats := make([]experiments.Column, len(w.batch.Kind.Tables[table].Columns)), r.ints[:], r.floats[:]
		for i, declared := range w.batch.Kind.Tables[table].Columns {
			if declared.Type == experiments.Int {
				columns[i], ints[0], ints = experiments.Ints(ints[0]), ints[0][:0], ints[1:]
			} else {
				columns[i], floats[0], floats = experiments.Floats(floats[0]), floats[0][:0], floats[1:]
			}
		}
		w.batch.Record(table, r.of.span.Cell, r.of.seed(), columns)
	}
	r.of = nil
}

func (r *rows) addSpike(neuron int64, time float64) {
	r.ints[0], r.floats[0] = append(r.ints[0], neuron), append(r.floats[0], time)
}

func (r *rows) addVoltage(neuron int64, time, v float64) {
	r.addSpike(neuron, time)
	r.floats[1] = append(r.floats[1], v)
}

// finish adds a neuron to its piece's totals and to the table of neurons.
func (w *worker) finish(p *piece, neuron int64, a *activity) {
	p.add(a)
	if neuron >= p.recorded[neuronsTable] {
		return
	}
	r := w.rowsOf(neuronsTable, p)
	r.ints[0], r.ints[1] = append(r.ints[0], neuron), append(r.ints[1], a.spikes)
	for i, x := range [...]float64{p.perSecond(a.count), a.cv, a.first, p.current(float64(neuron))} {
		r.floats[i] = append(r.floats[i], x)
	}
}
