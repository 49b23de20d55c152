package export

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// Replaceable reports whether a path holds nothing, or an earlier export.
func Replaceable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil
	}
	source, err := os.Open(path)
	if err != nil {
		return false
	}
	defer source.Close()
	names := columnsIn(source)
	return info.Size() == 0 || len(names) > 2 && names[0] == "cell" &&
		(names[1] == "seed" || slices.Contains(names, "runs") && slices.Contains(names, "failed"))
}

// columnsIn gives the names of a file's columns.
func columnsIn(source *os.File) (names []string) {
	if reader, err := file.NewParquetReader(source); err == nil {
		for i := range reader.MetaData().NumColumns() {
			names = append(names, reader.MetaData().Schema.Column(i).Name())
		}
		return names
	}
	if reader, err := ipc.NewFileReader(source); err == nil {
		for _, field := range reader.Schema().Fields() {
			names = append(names, field.Name)
		}
		return names
	}
	line, _ := bufio.NewReader(io.NewSectionReader(source, 0, 1<<16)).ReadString('\n')
	for field := range strings.SplitSeq(line, ",") {
		name, _, _ := strings.Cut(field, ":")
		names = append(names, strings.Trim(name, "{\"\n"))
	}
	return names
}
