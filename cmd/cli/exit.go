package cli

import (
	"errors"

	"github.com/neurosweep/neurosweep/results/store"
	"github.com/neurosweep/neurosweep/runner"
	"github.com/neurosweep/neurosweep/runner/spec"
)

const (
	exitDone = iota
	exitFailure
	exitBadInput
	exitStopped
	exitFailedRuns
)

// exitError is an error with an exit code other than exitFailure.
type exitError struct {
	error
	code int
}

func (e *exitError) Unwrap() error { return e.error }

// badInput marks an error, if there is one, as the user's to mend.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{err, exitBadInput}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	if is[*spec.Error](err) || is[*store.Refusal](err) || is[*runner.InputError](err) {
		return exitBadInput
	}
	return exitFailure
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
