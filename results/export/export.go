// Package export writes a table as one Parquet, Arrow IPC, CSV or JSON Lines file.
package export

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/neurosweep/neurosweep/results/columnar"
)

// Source yields the chunks of a table. Their spans cover all their rows.
type Source = func(yield func(*columnar.Chunk) error) error

// Format writes a table, holding only a chunk or a row group at a time.
type Format func(io.Writer, *columnar.Layout, Source) error

// For gives the format that a path's extension names.
func For(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".parquet":
		return writeParquet, nil
	case ".arrow", ".feather":
		return writeArrow, nil
	case ".csv":
		return csv.write, nil
	case ".jsonl", ".ndjson":
		return jsonLines.write, nil
	}
	return nil, fmt.Errorf("cannot tell the format of %s; end its name with .parquet, .arrow, .csv or .jsonl", path)
}

func writeParquet(w io.Writer, layout *columnar.Layout, source Source) error {
	groups, err := layout.WriteGroups(w, source)
	if err != nil {
		return err
	}
	footer, err := layout.Footer(groups)
	if err == nil {
		_, err = w.Write(footer)
	}
	return err
}
