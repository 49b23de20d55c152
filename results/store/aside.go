package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// moveAside moves files of an experiment's folder to the same places in a new
// folder beside it, whose name no experiment can have.
func (w *Writer) moveAside(dir string, keys []string) (aside string, err error) {
	if len(keys) == 0 {
		return "", nil
	}
	for n := 1; aside == "" || errors.Is(err, fs.ErrExist); n++ {
		aside = fmt.Sprintf("%s.old-%d", dir, n)
		err = os.Mkdir(aside, 0o777)
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		to := filepath.Join(aside, keys[i])
		if err = os.MkdirAll(filepath.Dir(to), 0o777); err == nil {
			err = w.disk.Rename(filepath.Join(dir, keys[i]), to)
		}
	}
	return aside, err
}

// moveAllAside moves the store's own files, whatever kind wrote them, and
// leaves the user's where they are.
func (w *Writer) moveAllAside(dir string) (aside string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	tables := []string{blocksTable}
	for _, entry := range entries {
		if entry.Name() != stateDir {
			tables = append(tables, entry.Name())
		}
	}
	var keys, emptied []string
	for _, table := range tables {
		names, _ := fileNames(filepath.Join(dir, table))
		for _, name := range names {
			if partName.MatchString(name) || path.Ext(name) == extensionOf(table) && readable(filepath.Join(dir, table, name)) == nil {
				keys, emptied = append(keys, path.Join(table, name)), append(emptied, table)
			}
		}
	}
	if len(keys) == 0 {
		return "", nil
	}
	for _, name := range []string{summaryFile, planFile} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			keys = append(keys, name)
		}
	}
	aside, err = w.moveAside(dir, keys)
	for _, table := range emptied {
		if info, err := os.Lstat(filepath.Join(dir, table)); err == nil && info.IsDir() {
			os.Remove(filepath.Join(dir, table)) // only if it is empty
		}
	}
	return aside, err
}
