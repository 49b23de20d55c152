package overview

import (
	"slices"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
)

// Setting is a parameter and its value, with its unit.
type Setting struct {
	Name, Value string
	// IsDefault is set if the value needs no line in the file, because it is
	// the default or follows from other parameters.
	IsDefault bool
}

// Fixed lists the parameters that have one value, other than null, in all cells.
func (e *Experiment) Fixed() []Setting {
	if len(e.Summaries) == 0 {
		return nil
	}
	var fixed []Setting
	all, _ := settings(e.Summaries[0].Cell, e.follows)
	for _, setting := range all {
		if e.Factor(setting.Name) == nil {
			// In a subset, a swept parameter says which cells these are.
			setting.IsDefault = setting.IsDefault && !slices.Contains(e.Swept, setting.Name)
			fixed = append(fixed, setting)
		}
	}
	return fixed
}

func (e *Experiment) follows(name string) bool {
	return e.Factor(name) != nil && e.Factor(name).Follows
}

// Settings lists a cell's parameters that are not null.
func Settings(cell *experiments.Cell) []Setting {
	list, _ := settings(cell, func(string) bool { return false })
	return list
}

// settings finds what a file must say to give the cell: it goes through the
// parameters in order, and gives each that does not yet come out right.
func settings(cell *experiments.Cell, follows func(name string) bool) (list []Setting, given []any) {
	kind, given := cell.Kind, make([]any, len(cell.Values))
	resolved, _ := kind.NewCell(given) // nil while a required parameter is missing
	for i, value := range cell.Values {
		param := &kind.Params[i]
		if value == nil {
			continue
		}
		needed := resolved == nil || resolved.Values[i] != value
		if needed && !follows(param.Name) {
			given[i] = value
			if closer, err := kind.NewCell(given); err == nil {
				resolved = closer
			}
		}
		list = append(list, Setting{param.Name, Quantity(param, value), !needed})
	}
	return list, given
}

// Listed writes settings on one line: "dims 20, inputs gaussian".
func Listed(settings []Setting) string {
	var parts []string
	for _, setting := range settings {
		parts = append(parts, setting.Name+" "+setting.Value)
	}
	return strings.Join(parts, ", ")
}

// Changed is [Listed] without the defaults.
func Changed(settings []Setting) string {
	return Listed(slices.DeleteFunc(slices.Clone(settings), func(s Setting) bool { return s.IsDefault }))
}
