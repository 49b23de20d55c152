package stats

import (
	"slices"

	"github.com/neurosweep/neurosweep/results/internal/wire"
)

// Append adds the stored form of the totals to dst.
func (t *Totals) Append(dst []byte) []byte {
	w := wire.Writer(dst)
	w.Int(t.Runs)
	if w.Int(t.Failed); t.Failed > 0 {
		w.Int(t.FailedSeed)
		w.Text(t.Failure)
	}
	for i := range t.Tallies {
		t.Tallies[i].write(&w)
	}
	return w
}

func (t *Totals) read(r *wire.Reader) {
	t.Runs = r.Int()
	if t.Failed = r.Int(); t.Failed > 0 {
		t.FailedSeed, t.Failure = r.Int(), r.Text()
	}
	for i := range t.Tallies {
		t.Tallies[i].read(r)
	}
}

// Widen converts stored totals for a kind that has gained results. Positions
// says where each of the stored ones now is.
func Widen(stored []byte, positions []int, results int) []byte {
	var old Totals
	old.Reset(len(positions))
	old.read(&wire.Reader{Data: stored})
	wide := old
	wide.Tallies = make([]Tally, results)
	for i, position := range positions {
		wide.Tallies[position] = old.Tallies[i]
	}
	return wide.Append(nil)
}

func (t *Tally) write(w *wire.Writer) {
	if w.Int(t.n); t.n == 0 {
		return
	}
	w.Int(t.events)
	if !t.many.isEmpty() {
		w.Len(0)
		t.digest().write(w)
		return
	}
	w.Len(len(t.few) + 1)
	for _, v := range t.few {
		w.Float(v)
	}
}

func (t *Tally) read(r *wire.Reader) {
	if t.n = r.Int(); t.n == 0 {
		return
	}
	t.events = r.Int()
	form := r.Uint()
	if form == 0 {
		t.many.read(r)
		return
	}
	for range min(form-1, fewValues) {
		t.few = append(t.few, r.Float())
	}
}

func (d *digest) write(w *wire.Writer) {
	w.Float(d.min)
	w.Float(d.max)
	writeKeyed(w, d.octaves, func(m *moments) {
		for i := range m.sum {
			w.Uint(m.sum[i])
			w.Uint(m.squares[i])
		}
	})
	writeKeyed(w, d.buckets, func(count *int64) { w.Int(*count) })
}

func (d *digest) read(r *wire.Reader) {
	d.min, d.max = r.Float(), r.Float()
	d.octaves = readKeyed(r, d.octaves, func(m *moments) {
		for i := range m.sum {
			m.sum[i], m.squares[i] = r.Uint(), r.Uint()
		}
	})
	d.buckets = readKeyed(r, d.buckets, func(count *int64) { *count = r.Int() })
}

func writeKeyed[T any](w *wire.Writer, list []keyed[T], write func(*T)) {
	w.Len(len(list))
	var last int32
	for i := range list {
		w.Int(int64(list[i].key - last))
		write(&list[i].value)
		last = list[i].key
	}
}

func readKeyed[T any](r *wire.Reader, list []keyed[T], read func(*T)) []keyed[T] {
	n := r.Len()
	list = slices.Grow(list[:0], n)[:n]
	var last int32
	for i := range list {
		last += int32(r.Int())
		list[i].key = last
		read(&list[i].value)
	}
	return list
}
