package cli

import "errors"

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
	return exitFailure
}
