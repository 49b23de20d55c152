package columnar

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/parquettest"
)

var everyType = &experiments.Kind{
	Params: []experiments.Param{{Name: "on", Type: experiments.Bool}, {Name: "n", Type: experiments.Int},
		{Name: "x", Type: experiments.Float}, {Name: "name", Type: experiments.Text}},
	Results: []experiments.Result{{Name: "flag", Type: experiments.Bool}, {Name: "count", Type: experiments.Int},
		{Name: "size", Type: experiments.Float}, {Name: "word", Type: experiments.Text}, {Name: "list", Type: experiments.IntList}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomRuns makes spans whose lengths, share of nulls and width of integers
// each cross the edges of the encodings.
func randomRuns(random *rand.Rand, layout *Layout, spans, longest int) *Chunk {
	var list []experiments.Span
	grid := []float64{0, 0.25, 100}[spans%3] // of the floats; 0 is none
	for range spans {
		id := random.Int64N(300)
		cell := &experiments.Cell{Kind: everyType, ID: id << 50, Values: []any{id%2 == 0, -id, float64(id) / 3, fmt.Sprint("µ", id%3)}}
		cell.Values[id%4] = nil
		list = append(list, experiments.Span{Cell: cell, Seed: random.Int64N(1 << random.IntN(62)), Count: 1 + random.IntN(longest)})
	}
	var b experiments.Batch
	b.Reset(nil, nil, list) //nolint:staticcheck // nothing runs
	for _, span := range list {
		share, width, fails := float64(random.IntN(3))/2, random.IntN(64), random.IntN(9) == 0
		for row := span.Row; row < span.Row+span.Count; row++ {
			if random.Float64() < share {
				b.Columns[0].Bools[row], b.Columns[1].Ints[row] = true, int64(random.Uint64())>>width
				b.Columns[2].Floats[row], b.Columns[3].Texts[row] = random.NormFloat64(), fmt.Sprint(row%5)
				b.Columns[4].IntLists[row] = []int64{math.MaxInt64, -1, int64(row)}[:row%4]
			}
			if grid > 0 {
				b.Columns[2].Floats[row] = math.Round(b.Columns[2].Floats[row] * grid)
			}
			if fails && row%3 == 0 {
				b.Fail(row, fmt.Errorf("row %d", row))
			}
		}
	}
	return ChunkOf(layout, &b)
}

func rowsIn(c *Chunk) (rows [][]any) {
	for row := range c.Rows {
		rows = append(rows, c.Row(row))
	}
	return rows
}

func TestArrowReadsWhatWasEncoded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, size := range [][2]int{{1, 1}, {1, 70}, {3, 130}, {700, 2}, {40, 300}, {9, 5000}, {14, 2000}} {
		layout := RunsLayout(everyType)
		chunks := []*Chunk{randomRuns(random, layout, size[0], size[1]), randomRuns(random, layout, 2, 40)}
		want, cells := append(rowsIn(chunks[0]), rowsIn(chunks[1])...), map[int64]*experiments.Cell{}
		var file bytes.Buffer
		groups := must(layout.WriteGroups(&file, func(yield func(*Chunk) error) error {
			for _, chunk := range chunks {
				for _, span := range chunk.Spans {
					cells[span.Cell.ID] = span.Cell
				}
				if err := yield(chunk); err != nil {
					return err
				}
			}
			return nil
		}))
		if _, got := parquettest.Read(t, slices.Concat(file.Bytes(), must(layout.Footer(groups)))); !reflect.DeepEqual(got, want) {
			t.Errorf("Arrow reads other rows from %v spans", size)
		}

		var decoded Chunk
		decoded.Reset(layout)
		file.Next(len(Magic))
		decoder := Decoder{Layout: layout, Cell: func(id int64) *experiments.Cell { return cells[id] }}
		for _, group := range groups {
			if err := decoder.Decode(file.Next(int(group.Size)), group, func(c *Chunk) error { decoded.Append(c); return nil }); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(rowsIn(&decoded), want) {
			t.Errorf("the decoder reads other rows from %v spans", size)
		}
	}
}

func TestConstantColumnsTakeNoSpace(t *testing.T) {
	layout := &Layout{Rows: Runs, Params: everyType.Params}
	cell := &experiments.Cell{Values: []any{true, int64(1), 2.5, "text"}}
	var file bytes.Buffer
	must(layout.WriteGroups(&file, func(yield func(*Chunk) error) error {
		return yield(&Chunk{Layout: layout, Rows: 1e7, Spans: []experiments.Span{{Cell: cell, Count: 1e7}}})
	}))
	if file.Len() > 60_000 {
		t.Errorf("10^7 rows take %d bytes", file.Len())
	}
}

// pyarrow wrote these files. The types are float32, uint32, decimal, bool,
// category, float16, date and a required int8, in two row groups.
func TestReadingAUsersFile(t *testing.T) {
	const path = "testdata/types.parquet"
	names, columns, err := ReadColumns(path, 27)
	got := fmt.Sprint(names, err)
	for _, column := range columns {
		got += fmt.Sprint(column.Floats, column.Texts)
	}
	if want := "[a b c d e f g h] <nil>[0.5 NaN -1] [][4.294967295e+09 NaN 0] [][0.1 NaN -7] [][] [true  false][] [yes  no]" +
		"[1.5 2 -3] [][] [date 2  ][-1 2 3] []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for want, path := range map[string]string{
		"over the limit of 17":   path,
		`"v" holds lists`:        "testdata/list.parquet",
		"not a readable Parquet": "userfile.go",
	} {
		if _, _, err := ReadColumns(path, 17); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
