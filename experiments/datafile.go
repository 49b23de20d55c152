package experiments

import "sync"

// DataFile is a user's table, loaded by the runner and shared by every cell
// that names it. In a cell read back from stored results, only Path and Digest
// are set until the runner loads the file again.
type DataFile struct {
	// Path is as the experiment file gives it, and is the parameter's column.
	Path string
	// Digest is a hash of the table's content, and is the file's identity.
	Digest  string
	Columns []DataColumn
	// Lines holds each row's line or row number in the file, for messages.
	Lines []int

	derived sync.Map
}

// DataColumn is one column of a [DataFile].
type DataColumn struct {
	// Name is empty if the file has no header.
	Name string
	// Numbers is NaN wherever the cell is not a finite number.
	Numbers []float64
	// Texts holds the cells, trimmed. It is nil if all are finite numbers.
	Texts []string
}

// Derived builds something from the file once per key, however many cells and
// workers ask for it.
func (file *DataFile) Derived[T any](key any, build func() (T, error)) (T, error) {
	once, _ := file.derived.LoadOrStore(key, sync.OnceValues(build))
	return once.(func() (T, error))()
}
