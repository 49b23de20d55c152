package figure

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"codeberg.org/go-pdf/fpdf"
	"github.com/zeebo/xxh3"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/neurosweep/neurosweep/results/disk"
	"github.com/neurosweep/neurosweep/results/owned"
)

// extensions are those of the files that [Picture.Save] writes.
var extensions = []string{".svg", ".pdf", ".png"}

// Saved is a picture on disk.
type Saved struct {
	// Stem is the files' name, without folder or extension.
	Stem string
	// SVG is an element that can also stand inside an HTML page.
	SVG []byte
}

// FileStem joins names into one that is safe on every system.
func FileStem(names ...string) string {
	stem := regexp.MustCompile(`[^A-Za-z0-9_-]+`).ReplaceAllString(strings.Join(names, "-"), "-")
	return strings.TrimRight(stem[:min(len(stem), 200)], "-")
}

// Save writes the picture in every format, under the stem or, if a file of
// the user's is in the way, a numbered one. The SVG is cheap to draw, so its
// hash tells whether the other files are up to date.
func (p *Picture) Save(dir, stem string) (Saved, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Saved{}, err
	}
	stem, keys, err := owned.Claim(dir, stem, extensions...)
	if err != nil {
		return Saved{}, err
	}
	l := p.layout()
	svg := l.svg()
	key := xxh3.Hash(svg)
	stampSVG := func(name string, key uint64) ([]byte, error) { return owned.Comment(name, key, svg), nil }
	for i, render := range []func(string, uint64) ([]byte, error){stampSVG, l.pdf, l.png} {
		if keys[i] == key {
			continue
		}
		path := filepath.Join(dir, stem+extensions[i])
		file, err := render(filepath.Base(path), key)
		if err != nil {
			return Saved{}, fmt.Errorf("draw %s: %w", path, err)
		}
		if err := disk.WriteFile(path, file); err != nil {
			return Saved{}, err
		}
	}
	return Saved{stem, svg}, nil
}

// svg gives gonum's drawing a root with a title, a white ground and fonts
// that readers have. Users' text cannot match what is replaced, as its quotes
// are escaped.
func (l *layout) svg() []byte {
	canvas := vgsvg.New(l.width, l.height)
	l.draw(canvas)
	var drawing strings.Builder
	_, _ = canvas.WriteTo(&drawing) // a Builder does not fail
	_, body, _ := strings.Cut(drawing.String(), `xlink">`)

	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img"`+
		` width="%[1]gpt" height="%[2]gpt" viewBox="0 0 %[1]g %[2]g" stroke-linejoin="round"`+
		` font-family="Liberation Sans, Arial, Helvetica, sans-serif">`+"\n"+
		`<title>%[3]s</title><rect width="%[1]g" height="%[2]g" fill="#fff"/>`,
		l.width, l.height, html.EscapeString(shorten(l.Title, 400)))
	svg.WriteString(strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"`,
		`"data:image/jpg;`, `"data:image/png;`,
	).Replace(body))
	return svg.Bytes()
}

// FontFace is a CSS rule that carries the letters of the given SVGs, so that a
// page draws them as the PDF does, whatever fonts its reader has.
func FontFace(svgs ...[]byte) string {
	used := map[rune]bool{}
	for _, svg := range svgs {
		for _, r := range string(svg) {
			if r > '~' {
				used[r] = true
			}
		}
	}
	for r := ' '; r <= '~'; r++ {
		used[r] = true
	}
	subset := fpdf.UTF8CutFont(fontFile(), inFont(string(slices.Sorted(maps.Keys(used)))))
	return `@font-face { font-family: "Liberation Sans"; src: url(data:font/ttf;base64,` + base64.StdEncoding.EncodeToString(subset) + "); }\n"
}
