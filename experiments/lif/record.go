package lif

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/membrane"
)

// recordedLanes is how many of the stretch's lanes, from its first, go into a table.
func (s *stretch) recordedLanes(table int) int {
	return int(max(min(s.recorded[table]-(s.offset+int64(s.lane)), int64(s.lanes)), 0))
}

// startRecording writes the voltages at time 0, asks for their traces, and
// reports whether the block's steps leave any rows.
func (w *worker) startRecording() (recording bool) {
	w.traces = w.traces[:0]
	for i := range w.stretches {
		s := &w.stretches[i]
		for lane := s.lane; lane < s.lane+s.recordedLanes(voltageTable); lane++ {
			w.traces = append(w.traces, membrane.Trace{Lane: lane})
			w.rowsOf(voltageTable, s.piece).addVoltage(s.offset+int64(lane), 0, s.Rest)
		}
		recording = recording || s.recordedLanes(spikesTable) > 0
	}
	return recording || len(w.traces) > 0
}

// record writes the spikes and voltages of the n steps that followed start.
func (w *worker) record(start int64, n int) {
	traces := w.traces
	for i := range w.stretches {
		s := &w.stretches[i]
		traced := s.recordedLanes(voltageTable)
		if start < s.steps {
			w.recordSpikes(s, start)
			for t := range traced {
				w.recordTrace(s, start, traces[t].Lane, traces[t].Gaps[:n])
			}
		}
		traces = traces[traced:]
	}
}

func (w *worker) recordSpikes(s *stretch, start int64) {
	var r *rows
	for lane, end := s.lane, s.lane+s.recordedLanes(spikesTable); lane < end; lane++ {
		for spikes := w.block.Spikes(lane); spikes != 0; spikes &= spikes - 1 {
			if r == nil {
				r = w.rowsOf(spikesTable, s.piece)
			}
			r.addSpike(s.offset+int64(lane), s.Time(start+1+int64(bits.TrailingZeros64(spikes))))
		}
	}
}

func (w *worker) recordTrace(s *stretch, start int64, lane int, gaps []float64) {
	r, threshold, reset := w.rowsOf(voltageTable, s.piece), s.Threshold-w.lanes[lane].lowered, w.block.Reset(lane)
	for k, gap := range gaps {
		v := threshold - gap
		if gap == reset {
			v = s.Reset
		}
		r.addVoltage(s.offset+int64(lane), s.Time(start+1+int64(k)), v)
	}
}
