package cli

import (
	"errors"
	"strconv"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/runner/spec"
)

// wholeFlag reads a whole number as the experiment file does: 1e3 is a
// thousand, and 010 is ten, where Go's own flags would read eight.
type wholeFlag[T int | int64] struct{ value *T }

func whole[T int | int64](value *T, fallback T) wholeFlag[T] {
	*value = fallback
	return wholeFlag[T]{value}
}

func (f wholeFlag[T]) Set(text string) error {
	value, _ := spec.ParseValue(&experiments.Param{Type: experiments.Int}, text)
	number, ok := value.(int64)
	if !ok {
		return errors.New("give a whole number")
	}
	*f.value = T(number)
	return nil
}

func (f wholeFlag[T]) String() string { return strconv.FormatInt(int64(*f.value), 10) }
func (wholeFlag[T]) Type() string     { return "N" }
