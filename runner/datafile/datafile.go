// Package datafile loads a user's table from CSV, TSV or Parquet, as
// spreadsheets, scripts and people save them.
package datafile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/neurosweep/neurosweep/experiments"
)

// The stated limits of a data file.
const (
	MaxBytes  = 2 << 30
	MaxValues = 100_000_000
)

// Load reads a table. Its format is told from its content, not its name.
func Load(path string) (*experiments.DataFile, error) {
	file, err := read(path)
	if err == nil && len(file.Lines) == 0 {
		err = errors.New("it has no rows of data")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file.Path = path
	Complete(file)
	return file, nil
}

func read(path string) (*experiments.DataFile, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("no such file (paths are relative to the experiment file)")
	case err != nil:
		return nil, errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file; name one CSV, TSV or Parquet file")
	case info.Size() > MaxBytes:
		return nil, fmt.Errorf("it is over the limit of %d GiB", MaxBytes>>30)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if bytes.HasPrefix(content, []byte("PAR1\x15")) {
		return readParquet(path)
	}
	return parseText(content)
}

// Complete sets the Digest of a table, and numbers its rows if they have no
// Lines. The digest covers names and values only, so a file that is saved
// again with other separators, line ends or digits is the same data.
func Complete(file *experiments.DataFile) {
	if file.Lines == nil && len(file.Columns) > 0 {
		file.Lines = rowNumbers(len(file.Columns[0].Numbers))
	}
	hash := sha256.New()
	var buffer []byte
	for _, column := range file.Columns {
		buffer = binary.AppendUvarint(appendText(buffer[:0], column.Name), uint64(len(column.Numbers)))
		buffer = slices.Grow(buffer, 8*len(column.Numbers))
		for row, x := range column.Numbers {
			switch {
			case x == 0: // spreadsheets drop the sign of zero
				buffer = binary.LittleEndian.AppendUint64(buffer, 0)
			case !math.IsNaN(x):
				buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(x))
			default:
				buffer = binary.LittleEndian.AppendUint64(buffer, math.MaxUint64)
				if column.Texts != nil {
					buffer = appendText(buffer, column.Texts[row])
				}
			}
		}
		hash.Write(buffer)
	}
	file.Digest = hex.EncodeToString(hash.Sum(nil))
}

func appendText(buffer []byte, text string) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(text))), text...)
}

func rowNumbers(rows int) []int {
	numbers := make([]int, rows)
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}
