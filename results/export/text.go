package export

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
)

// lines is a format of one line a row. It formats a span's parameters once.
type lines struct {
	// keyed puts each column's name before its value, instead of in a header.
	keyed                 bool
	open, close           string
	null, quote, infinity string
	appendText            func(dst []byte, text string) []byte
}

var (
	csv       = lines{close: "\n", quote: `"`, infinity: "inf", appendText: appendCSVText}
	jsonLines = lines{keyed: true, open: "{", close: "}\n", null: "null", infinity: "1e999", appendText: appendJSONText}
)

// appendCSVText puts an apostrophe before text that a spreadsheet would take
// for a formula, and quotes as RFC 4180 does.
func appendCSVText(dst []byte, text string) []byte {
	if start := strings.TrimLeft(text, " \t\r\n"); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		text = "'" + text
	}
	if text != "" && !strings.ContainsAny(text, ",;\"\t\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func appendJSONText(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return append(dst, quoted...)
}

func (l lines) write(w io.Writer, layout *columnar.Layout, source Source) error {
	var header []byte
	var leads [][]byte // what goes before each column's value
	for i, field := range layout.Fields() {
		lead := []byte(",")
		if i == 0 {
			lead = []byte(l.open)
		}
		if l.keyed {
			lead = append(l.appendText(lead, field.Name), ':')
		} else {
			header = l.appendText(append(header, lead...), field.Name)
		}
		leads = append(leads, lead)
	}
	if !l.keyed {
		if _, err := w.Write(append(header, l.close...)); err != nil {
			return err
		}
	}
	var text []byte
	return source(func(chunk *columnar.Chunk) error {
		text = text[:0]
		for i := range chunk.Spans {
			text = l.appendSpan(text, leads, chunk, &chunk.Spans[i])
		}
		_, err := w.Write(text)
		return err
	})
}

func (l *lines) appendSpan(dst []byte, leads [][]byte, chunk *columnar.Chunk, span *experiments.Span) []byte {
	seeded := chunk.Layout.Rows != columnar.Cells
	before, leads := strconv.AppendInt(append([]byte(nil), leads[0]...), span.Cell.ID, 10), leads[1:]
	if seeded {
		before, leads = append(before, leads[0]...), leads[1:]
	}
	var params []byte
	for i := range chunk.Layout.Params {
		params, leads = l.appendValue(append(params, leads[0]...), columnar.ParamValue(span.Cell.Values[i])), leads[1:]
	}
	for row := span.Row; row < span.Row+span.Count; row++ {
		if dst = append(dst, before...); seeded {
			dst = strconv.AppendInt(dst, chunk.Seed(span, row), 10)
		}
		dst = append(dst, params...)
		for i := range chunk.Columns {
			dst = l.appendValue(append(dst, leads[i]...), chunk.Value(i, row))
		}
		if chunk.Layout.Rows == columnar.Runs {
			dst = l.appendValue(append(dst, leads[len(leads)-1]...), chunk.Failure(row))
		}
		dst = append(dst, l.close...)
	}
	return dst
}

func (l *lines) appendValue(dst []byte, value any) []byte {
	switch v := value.(type) {
	case bool:
		return strconv.AppendBool(dst, v)
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case float64:
		return l.appendFloat(dst, v)
	case string:
		return l.appendText(dst, v)
	case []int64:
		list, _ := json.Marshal(v) // integers always have a JSON form
		return append(append(append(dst, l.quote...), list...), l.quote...)
	}
	return append(dst, l.null...)
}

// appendFloat writes the shortest digits that read back exactly, with a point
// or an exponent, so that readers infer the same type for every row.
func (l *lines) appendFloat(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsInf(v, -1):
		return append(append(dst, '-'), l.infinity...)
	case math.IsInf(v, 1):
		return append(dst, l.infinity...)
	case size != 0 && (size < 1e-4 || size >= 1e15):
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	case v == math.Trunc(v):
		return append(strconv.AppendFloat(dst, v, 'f', -1, 64), ".0"...)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}
