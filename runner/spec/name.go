package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

const maxNameLength = 100

var (
	namePattern   = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com[0-9]|lpt[0-9])$`)
	// ownFolders sit beside the experiments in the output folder.
	ownFolders = []string{"figures", "slurm"}
)

// CheckName reports why a name cannot be an experiment's, which is also its
// folder's on every operating system.
func CheckName(name string) error {
	switch lower := strings.ToLower(name); {
	case len(name) > maxNameLength:
		return fmt.Errorf("the name %s is over the limit of %d characters", quote(name), maxNameLength)
	case !namePattern.MatchString(name):
		return fmt.Errorf("the name %s becomes a folder, so it may hold only the letters A to Z, digits, - and _", quote(name))
	case slices.Contains(ownFolders, lower):
		return fmt.Errorf("the name %s is taken by the output folder's own %s/; choose another", quote(name), lower)
	case windowsDevice.MatchString(lower):
		return fmt.Errorf("the name %s cannot be a folder on Windows; choose another", quote(name))
	}
	return nil
}

func checkNames(entries []field) error {
	seen := make(map[string]*node, len(entries))
	for _, entry := range entries {
		key := entry.key
		if err := CheckName(key.text); err != nil {
			return key.errorf("%w", err)
		}
		lower := strings.ToLower(key.text)
		if first := seen[lower]; first != nil {
			return key.errorf("%s and %s on line %d differ only in letter case, and would share a folder on macOS and Windows; rename one",
				quote(key.text), quote(first.text), first.line)
		}
		seen[lower] = key
	}
	return nil
}

// fold makes the spellings of a key equal: Max-Epochs is max_epochs.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// find is the position of the name that was typed, or -1. Exact spelling wins.
func find(names []string, typed string) int {
	if i := slices.Index(names, typed); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) }); i >= 0 {
		return i
	}
	typed = fold(typed)
	return slices.IndexFunc(names, func(name string) bool { return fold(name) == typed })
}

func namesOf[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

func paramNames(kind *experiments.Kind) []string {
	return namesOf(kind.Params, func(p experiments.Param) string { return p.Name })
}

// FindKind returns the kind of that name, in any letter case.
func FindKind(kinds []*experiments.Kind, name string) (*experiments.Kind, error) {
	names := namesOf(kinds, func(k *experiments.Kind) string { return k.Name })
	if i := find(names, name); i >= 0 {
		return kinds[i], nil
	}
	return nil, fmt.Errorf("unknown kind %s%s", quote(name), Suggest(name, names))
}

// findParam is the index of the parameter that a key names.
func findParam(kind *experiments.Kind, key *node) (int, error) {
	if i := kind.ParamIndex(key.text); i >= 0 {
		return i, nil
	}
	names := paramNames(kind)
	if i := find(names, key.text); i >= 0 {
		return i, nil
	}
	hint := hintForKey(key.text, names)
	if i := findColumn(kind, key.text); i >= 0 {
		hint = fmt.Sprintf("; write %q, with the unit after the value", names[i])
	} else if find(experimentKeys, key.text) >= 0 || fold(key.text) == "seed" {
		hint = fmt.Sprintf("; %q belongs to the experiment, indented as far as `kind`", nearest(key.text, experimentKeys))
	}
	return 0, key.errorf("%s has no parameter %s%s", kind.Name, quote(key.text), hint)
}

// findColumn is the index of the parameter whose column has this name, or -1.
func findColumn(kind *experiments.Kind, name string) int {
	return find(namesOf(kind.Params, func(p experiments.Param) string { return p.Column() }), name)
}

func hintForKey(typed string, known []string) string {
	if i := strings.IndexAny(typed, ":="); i > 0 {
		return fmt.Sprintf("; write %s, with a colon and a space", quote(strings.TrimSpace(typed[:i])+": "+strings.TrimSpace(typed[i+1:])))
	}
	if typed != "" && '0' <= typed[0] && typed[0] <= '9' {
		return "; a comma ends a value here, so write numbers as 0.5 or 1000, and lists in [brackets]"
	}
	return Suggest(typed, known)
}
