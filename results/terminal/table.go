package terminal

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/neurosweep/neurosweep/results/overview"
)

const (
	gap = 2 // between columns
	// minWrapped is the narrowest that a column of text is squeezed.
	minWrapped = 24
)

var styles = map[overview.Role]style{overview.Interval: faint, overview.Theory: cyan, overview.Warning: yellow}

// column is a measured column, whose first line is its title.
type column struct {
	role    overview.Role
	lines   []string
	width   int
	numeric bool
}

func measure(c overview.Column) column {
	measured := column{role: c.Role, numeric: c.IsNumeric()}
	for _, text := range slices.Concat([]string{c.Title}, c.Cells) {
		text = Clean(text)
		measured.lines = append(measured.lines, text)
		measured.width = max(measured.width, runewidth.StringWidth(text))
	}
	return measured
}

func totalWidth(columns []column) int {
	width := -gap
	for _, c := range columns {
		width += c.width + gap
	}
	return width
}

// table wraps long text if that makes the columns fit. Otherwise it prints
// them in several blocks, each with the key columns. Nothing is cut off.
func (p *page) table(table overview.Table) {
	var columns []column
	for _, c := range table.Columns {
		columns = append(columns, measure(c))
	}
	blocks := [][]column{squeeze(columns, p.width, minWrapped)}
	if totalWidth(blocks[0]) > p.width {
		blocks = splitBlocks(columns, p.width)
	}
	for i, block := range blocks {
		if i > 0 {
			p.WriteByte('\n')
		}
		block = squeeze(block, p.width, 4)
		for row := range table.Len() + 1 {
			if row > 0 || table.HasTitles() {
				p.row(block, row)
			}
		}
	}
	for _, note := range table.Notes {
		p.paragraph(faint, note)
	}
}

// squeeze narrows the widest columns of text until all fit, or reach the floor.
func squeeze(columns []column, width, floor int) []column {
	columns = slices.Clone(columns)
	for excess := totalWidth(columns) - width; excess > 0; excess-- {
		var widest *column
		for i := range columns {
			if c := &columns[i]; !c.numeric && c.width > floor && (widest == nil || c.width > widest.width) {
				widest = c
			}
		}
		if widest == nil {
			break
		}
		widest.width--
	}
	return columns
}

// splitBlocks keeps each estimate with its interval and theory.
func splitBlocks(columns []column, width int) [][]column {
	var keys []column
	var groups [][]column
	for _, c := range columns {
		switch c.role {
		case overview.Key:
			keys = append(keys, c)
		case overview.Interval, overview.Theory:
			groups[len(groups)-1] = append(groups[len(groups)-1], c)
		default:
			groups = append(groups, []column{c})
		}
	}
	blocks := [][]column{keys}
	for _, group := range groups {
		last := blocks[len(blocks)-1]
		if joined := slices.Concat(last, group); len(last) == len(keys) || totalWidth(joined) <= width {
			blocks[len(blocks)-1] = joined
		} else {
			blocks = append(blocks, slices.Concat(keys, group))
		}
	}
	return blocks
}

// row takes as many lines as its longest wrapped cell.
func (p *page) row(columns []column, row int) {
	cells, height := make([][]string, len(columns)), 0
	for i, c := range columns {
		cells[i] = wrap(c.lines[row], c.width)
		height = max(height, len(cells[i]))
	}
	for n := range height {
		var line strings.Builder
		for i, c := range columns {
			text, look := "", styles[c.role]
			if n < len(cells[i]) {
				text = cells[i][n]
			}
			if row == 0 {
				look = bold
			}
			padding := strings.Repeat(" ", max(c.width-runewidth.StringWidth(text), 0))
			if c.numeric {
				line.WriteString(padding + p.styled(look, text))
			} else {
				line.WriteString(p.styled(look, text) + padding)
			}
			line.WriteString(strings.Repeat(" ", gap))
		}
		p.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}
