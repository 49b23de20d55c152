package lif

import (
	"math/bits"

	"github.com/neurosweep/neurosweep/kernels/membrane"
)

// recordedLanes is how many of the stretch's lanes, from its first, go into a table.
func (s *stretch) recordedLanes(table int) int {
	return int(max(min(s.recorded[table]-(s.offset+int64(s.lane)), int64(s.lanes)), 0))
}

// burst is a lane's spikes in the steps that followed start, one bit each.
type burst struct {
	start int64
	bits  uint64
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

// record writes the voltages of the n steps that followed start, and keeps their spikes.
func (w *worker) record(start int64, n int) {
	traces := w.traces
	for i := range w.stretches {
		s := &w.stretches[i]
		traced := s.recordedLanes(voltageTable)
		if start < s.steps {
			for lane, end := s.lane, s.lane+s.recordedLanes(spikesTable); lane < end; lane++ {
				if spikes := w.block.Spikes(lane); spikes != 0 {
					w.bursts[lane] = append(w.bursts[lane], burst{start, spikes})
				}
			}
			for t := range traced {
				w.recordTrace(s, start, traces[t].Lane, traces[t].Gaps[:n])
			}
		}
		traces = traces[traced:]
	}
}

// writeSpikes writes the spikes that were kept a lane at a time, so that runs
// which share a block do not write theirs one by one.
func (w *worker) writeSpikes() {
	for i := range w.stretches {
		s := &w.stretches[i]
		for lane, end := s.lane, s.lane+s.recordedLanes(spikesTable); lane < end; lane++ {
			r := w.rowsOf(spikesTable, s.piece)
			for _, b := range w.bursts[lane] {
				for ; b.bits != 0; b.bits &= b.bits - 1 {
					r.addSpike(s.offset+int64(lane), s.Time(b.start+1+int64(bits.TrailingZeros64(b.bits))))
				}
			}
			w.bursts[lane] = w.bursts[lane][:0]
		}
	}
}

func (w *worker) recordTrace(s *stretch, start int64, lane int, gaps []float64) {
	r, threshold, reset := w.rowsOf(voltageTable, s.piece), s.Threshold-w.lanes[lane].lowered, w.block.Reset(lane)
	for k := s.substeps - 1 - start%s.substeps; k < int64(len(gaps)); k += s.substeps {
		v := threshold - gaps[k]
		if gaps[k] == reset {
			v = s.Reset
		}
		r.addVoltage(s.offset+int64(lane), s.Time(start+1+k), v)
	}
}
