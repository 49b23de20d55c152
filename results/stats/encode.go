package stats

import "github.com/neurosweep/neurosweep/results/internal/wire"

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

// Load replaces the totals by stored ones. Their tallies go to the given
// positions among the kind's results, which may have grown since.
func (t *Totals) Load(data []byte, positions []int, results int) error {
	t.Reset(results)
	r := wire.Reader{Data: data}
	t.Runs = r.Int()
	if t.Failed = r.Int(); t.Failed > 0 {
		t.FailedSeed, t.Failure = r.Int(), r.Text()
	}
	for _, i := range positions {
		t.Tallies[i].read(&r)
	}
	return r.Err
}

func (t *Tally) write(w *wire.Writer) {
	if w.Int(t.n); t.n == 0 {
		return
	}
	w.Int(t.events)
	if t.many != nil {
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
		t.many = readDigest(r)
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

func readDigest(r *wire.Reader) *digest {
	d := &digest{min: r.Float(), max: r.Float()}
	d.octaves = readKeyed(r, func(m *moments) {
		for i := range m.sum {
			m.sum[i], m.squares[i] = r.Uint(), r.Uint()
		}
	})
	d.buckets = readKeyed(r, func(count *int64) { *count = r.Int() })
	return d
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

func readKeyed[T any](r *wire.Reader, read func(*T)) []keyed[T] {
	list := make([]keyed[T], r.Len())
	var last int32
	for i := range list {
		last += int32(r.Int())
		list[i].key = last
		read(&list[i].value)
	}
	return list
}
