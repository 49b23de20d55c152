package experiments

import "context"

// Run is one cell and seed, for kinds that compute a run at a time.
type Run struct {
	*Cell
	Seed  int64
	Batch *Batch
	Span  *Span
	Row   int
}

// EachRun makes a [Kind.Run] from a function of one run. An error from it
// fails that run alone.
func EachRun(compute func(Run) error) func(*Batch) error {
	return func(b *Batch) error {
		for i := range b.Spans {
			span := &b.Spans[i]
			for n := range span.Count {
				run := Run{Cell: span.Cell, Seed: span.Seed + int64(n), Batch: b, Span: span, Row: span.Row + n}
				err := compute(run)
				if stopped := b.Context.Err(); stopped != nil {
					return stopped
				}
				if err != nil {
					b.Fail(run.Row, err)
				}
			}
		}
		return nil
	}
}

// Context ends when the sweep stops. A long run looks at it now and then.
func (r Run) Context() context.Context { return r.Batch.Context }

// Progress reports which share of a long run is done.
func (r Run) Progress(share float64) {
	r.Batch.Progress((float64(r.Row) + share) / float64(r.Batch.Rows))
}

// SetBool sets a Bool result.
func (r Run) SetBool(name string, value bool) { r.Batch.Column(name).Bools[r.Row] = value }

// SetInt sets an Int result.
func (r Run) SetInt(name string, value int64) { r.Batch.Column(name).Ints[r.Row] = value }

// SetFloat sets a Float result.
func (r Run) SetFloat(name string, value float64) { r.Batch.Column(name).Floats[r.Row] = value }

// SetText sets a Text result.
func (r Run) SetText(name, value string) { r.Batch.Column(name).Texts[r.Row] = value }

// Write records rows of a table, if that table is on.
func (r Run) Write(table string, columns ...Column) { r.Batch.Write(r.Span, r.Seed, table, columns...) }
