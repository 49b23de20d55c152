// Package report writes a folder's results as one HTML page that needs no
// other file and no script, with each figure also in DIR/figures.
package report

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/figure"
	"github.com/neurosweep/neurosweep/results/overview"
	"github.com/neurosweep/neurosweep/results/owned"
	"github.com/neurosweep/neurosweep/results/store"
)

// FigureDir is the folder of figures, beside the page.
const FigureDir = "figures"

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSource string
)

// Report is what a page shows.
type Report struct {
	// Dir is the folder of results.
	Dir      string
	Sections []Section
	// Others are stored experiments that their file no longer has.
	Others []string
	// Problems are experiments that could not be read.
	Problems []error
}

// Section is one experiment, and how it was run.
type Section struct {
	*overview.Experiment
	Folder *store.Folder
	// File is the experiment file as typed, and empty for a sweep made in Go.
	File string
	// DataDir is where data paths start, if not beside the file.
	DataDir string
	// Set holds the --set arguments, and YAML the experiment's text.
	Set  []string
	YAML string
	// Detail, if any, explains the run of the first cell and the first seed.
	Detail experiments.Detail
}

// Write saves the figures, then the page, and returns the page's path. That
// is DIR/report.html unless a file of the user's has the name.
func (r *Report) Write(ctx context.Context) (string, error) {
	views := make([]*view, len(r.Sections))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i := range r.Sections {
		reading.Go(func() (err error) {
			views[i], err = newView(r.Dir, &r.Sections[i])
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return "", err
	}
	var drawings []*Drawing
	for _, v := range views {
		drawings = append(drawings, v.Drawings...)
	}
	if err := Draw(ctx, r.Dir, drawings); err != nil {
		return "", err
	}
	page, err := r.render(views)
	if err != nil {
		return "", err
	}
	stem, keys, err := owned.Claim(r.Dir, "report", ".html")
	if err != nil {
		return "", err
	}
	path, key := filepath.Join(r.Dir, stem+".html"), xxh3.Hash(page)
	if keys[0] == key {
		return path, nil
	}
	return path, disk.WriteFile(path, owned.Comment(stem+".html", key, page))
}

// Drawing is a picture on its way to a file.
type Drawing struct {
	*figure.Picture
	// Prefix starts the name of its files. [Draw] fills in Saved.
	Prefix string
	figure.Saved
}

// Draw saves pictures in DIR/figures, on all cores. Their files' names differ
// even where letter case does not count.
func Draw(ctx context.Context, dir string, drawings []*Drawing) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	taken := map[string]int{}
	for _, d := range drawings {
		stem := figure.FileStem(d.Prefix, d.Name)
		for name := strings.ToLower(stem); ; name = strings.ToLower(stem) {
			if taken[name]++; taken[name] == 1 {
				break
			}
			stem = fmt.Sprintf("%s_%d", stem, taken[name])
		}
		group.Go(func() (err error) {
			if err = context.Cause(ctx); err == nil {
				d.Saved, err = d.Save(filepath.Join(dir, FigureDir), stem)
			}
			return err
		})
	}
	return group.Wait()
}

func (r *Report) render(views []*view) ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"text":  overview.Printable,
		"count": overview.Count[int],
		// The figure package escapes all text in an SVG.
		"svg":   func(svg []byte) template.HTML { return template.HTML(svg) },
		"table": tableHTML,
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var totals overview.Totals
	var svgs [][]byte
	for _, v := range views {
		for _, d := range v.Drawings {
			svgs = append(svgs, d.SVG)
		}
		totals.Cells += v.Totals.Cells
		totals.Runs += v.Totals.Runs
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Report": r, "Views": views, "Totals": totals, "Style": template.CSS(styleSource + figure.FontFace(svgs...)),
		"FigureDir": FigureDir,
	})
	return out.Bytes(), err
}

var roleClasses = map[overview.Role]string{overview.Key: "key", overview.Interval: "interval", overview.Theory: "theory", overview.Warning: "warning"}

// tableHTML is written out here, as a template takes far longer per cell.
func tableHTML(table overview.Table) template.HTML {
	classes := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		if classes[i] = roleClasses[column.Role]; column.IsNumeric() {
			classes[i] += " number"
		}
	}
	var html strings.Builder
	row := func(tag string, text func(overview.Column) string) {
		html.WriteString("<tr>")
		for i, column := range table.Columns {
			escaped := template.HTMLEscapeString(overview.Printable(text(column)))
			fmt.Fprintf(&html, `<%s class="%s">%s</%[1]s>`, tag, strings.TrimSpace(classes[i]), escaped)
		}
		html.WriteString("</tr>\n")
	}
	html.WriteString("<table>")
	if table.HasTitles() {
		html.WriteString("<thead>")
		row("th", func(column overview.Column) string { return column.Title })
		html.WriteString("</thead>")
	}
	for n := range table.Len() {
		row("td", func(column overview.Column) string { return column.Cells[n] })
	}
	html.WriteString("</table>")
	return template.HTML(html.String())
}
