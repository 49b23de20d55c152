package datafile

import (
	"errors"

	"github.com/neurosweep/neurosweep/experiments"
)

func readParquet(string) (*experiments.DataFile, error) {
	return nil, errors.New("cannot read Parquet; save it as CSV")
}
