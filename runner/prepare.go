package runner

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/neurosweep/neurosweep/results/seeds"
	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner/shard"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// prepare finds the missing work, and whatever forbids it. It writes nothing.
func prepare(sweep *spec.Sweep, o Options) (*session, error) {
	o.fillDefaults()
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &session{Options: o}
	for _, experiment := range sweep.Experiments {
		j, err := newJob(experiment, notesFor(sweep, experiment))
		if err != nil {
			return nil, err
		}
		s.jobs = append(s.jobs, j)
	}
	if err := s.checkOpenFiles(); err != nil {
		return nil, err
	}
	s.divide()
	for _, j := range s.jobs {
		if !o.Fresh {
			folder, err := store.Inspect(o.Out, j.plan)
			if err != nil {
				return nil, err
			}
			if err := j.subtract(folder); err != nil {
				return nil, err
			}
		}
	}
	var err error
	s.budget, err = budgetFor(s.jobs, &s.Options)
	return s, err
}

// MaxWorkers is the limit on [Options.Workers].
const MaxWorkers = 4096

func (o *Options) check() error {
	switch {
	case o.Workers < 1 || o.Workers > MaxWorkers:
		return &InputError{fmt.Errorf("workers must be from 1 to %d, not %d", MaxWorkers, o.Workers)}
	case o.Fresh && o.Shard.Count > 1:
		return &InputError{errors.New("--fresh cannot go with --shard, as each shard would move the others' results aside; use a new --out")}
	}
	if err := o.Shard.Check(); err != nil {
		return &InputError{err}
	}
	return nil
}

// InputError is a mistake in what was asked for, not a failure to do it.
type InputError struct{ error }

func (e *InputError) Unwrap() error { return e.error }

// divide makes each cell's missing seeds those that fall to this shard.
func (s *session) divide() {
	if s.Shard.Count <= 1 {
		for _, j := range s.jobs {
			all := make(seeds.Set, len(j.cells))
			for i := range j.cells {
				all[i] = j.plan.Seeds
				j.cells[i].own(all[i : i+1 : i+1])
			}
		}
		return
	}
	var work []shard.Work
	var cells []*cellState
	for _, j := range s.jobs {
		for i := range j.cells {
			c := &j.cells[i]
			cells = append(cells, c)
			work = append(work, shard.Work{
				From: j.plan.Seeds.From, To: j.plan.Seeds.To,
				Nanos: c.cost.Nanos, Lanes: int64(c.cost.Lanes), Whole: j.rule != nil,
			})
		}
	}
	s.Shard.Own(work, func(i int, from, to int64) { cells[i].own(cells[i].missing.Add(seeds.Range{From: from, To: to})) })
	s.split = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, work)))
}

// open takes every experiment's lock, or none.
func (s *session) open() error {
	options := func(j *job) store.Options {
		return store.Options{
			Shard: store.Shard{Index: s.Shard.Index, Count: max(s.Shard.Count, 1)}, Split: s.split,
			Fresh: s.Fresh, Live: j.rule != nil, OnError: s.fail,
		}
	}
	for _, j := range s.jobs {
		if err := store.CheckFree(s.Out, j.plan, options(j)); err != nil {
			return err
		}
	}
	for i, j := range s.jobs {
		if err := j.start(s.Out, options(j)); err != nil {
			for _, opened := range s.jobs[:i+1] {
				if opened.writer != nil {
					_ = opened.writer.Close() // nothing was stored
				}
			}
			return err
		}
	}
	return nil
}

func (j *job) start(out string, o store.Options) (err error) {
	if j.writer, err = store.Open(out, j.plan, o); err != nil {
		return err
	}
	// Another process may have stored more before the lock was taken.
	if err := j.subtract(j.writer.Folder); err != nil {
		return err
	}
	j.queueCells()
	return nil
}
