// Package owned tells the pages and figures that neurosweep wrote from files
// of the user's, so that it replaces only its own.
//
// Each file ends in a stamp that holds a hash of its name and of all before
// the stamp. A file that was edited, copied or made elsewhere does not match.
// There is no list to keep in step, so processes need no lock.
package owned

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

const (
	prefix = "neurosweep:"
	// StampLen is the length of every stamp.
	StampLen = len(prefix) + 16 + 1 + 16
	// maxTail is the most that a format needs after the stamp.
	maxTail = 32
	// maxSize is far above any file of ours, and spares reading a huge one.
	maxSize = 1 << 28
)

// Stamp follows the content of the named file. Its key says what was drawn.
func Stamp(name string, key uint64, content []byte) string {
	return fmt.Sprintf("%s%016x:%016x", prefix, key, xxh3.HashSeed(content, xxh3.HashString(name)))
}

// Comment ends an HTML or SVG file with its stamp.
func Comment(name string, key uint64, content []byte) []byte {
	stamped := append(bytes.Clone(content), "<!-- "...)
	return append(stamped, Stamp(name, key, stamped)+" -->\n"...)
}

// Claim finds the first of stem, stem-2, stem-3… under which no file of the
// user's has one of the extensions. It also returns the key of each file that
// is there already, and 0 for the others.
func Claim(dir, stem string, extensions ...string) (free string, keys []uint64, err error) {
search:
	for n := 1; ; n++ {
		free, keys = stem, nil
		if n > 1 {
			free = fmt.Sprintf("%s-%d", stem, n)
		}
		for _, extension := range extensions {
			key, usable, err := inspect(filepath.Join(dir, free+extension))
			if err != nil {
				return "", nil, err
			}
			if !usable {
				continue search
			}
			keys = append(keys, key)
		}
		return free, keys, nil
	}
}

func inspect(path string) (key uint64, usable bool, err error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, true, nil
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return 0, false, err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return 0, false, nil
	}
	at := bytes.LastIndex(data, []byte(prefix))
	if err != nil || at < 0 || len(data)-at > StampLen+maxTail {
		return 0, false, err
	}
	_, err = fmt.Sscanf(string(data[at+len(prefix):]), "%16x", &key)
	return key, err == nil && bytes.HasPrefix(data[at:], []byte(Stamp(info.Name(), key, data[:at]))), nil
}
