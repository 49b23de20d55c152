package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/neurosweep/neurosweep/experiments"
	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/parquettest"
)

func exported(t *testing.T, name string) []byte {
	kind := &experiments.Kind{
		Params: []experiments.Param{{Name: "data", Type: experiments.File}, {Name: "tau", Type: experiments.Float, Unit: experiments.Millisecond}},
		Results: []experiments.Result{{Name: "ok", Type: experiments.Bool}, {Name: "n", Type: experiments.Int},
			{Name: "x", Type: experiments.Float}, {Name: "word", Type: experiments.Text}, {Name: "w", Type: experiments.IntList}},
	}
	var b experiments.Batch
	cell := &experiments.Cell{Kind: kind, ID: 9, Values: []any{&experiments.DataFile{Path: "=a.csv"}, 10.0}}
	b.Reset(t.Context(), nil, []experiments.Span{{Cell: cell, Seed: 5, Count: 3}})
	b.Columns[0].Bools[0], b.Columns[1].Ints[0], b.Columns[4].IntLists[0] = true, -3, []int64{1, -2}
	b.Columns[2].Floats, b.Columns[3].Texts = []float64{-1e-7, math.NaN(), 1}, []string{"a,\"b\"\n", "", "x"}
	b.Fail(2, errors.New(" @oops"))

	layout := columnar.RunsLayout(kind)
	write, err := For(name)
	var file bytes.Buffer
	if err == nil {
		err = write(&file, layout, func(yield func(*columnar.Chunk) error) error { return yield(columnar.ChunkOf(layout, &b)) })
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTextStaysTextInCSV(t *testing.T) {
	const want = `cell,seed,data,tau_ms,ok,n,x,word,w,error
9,5,'=a.csv,10.0,true,-3,-1e-07,"a,""b""
","[1,-2]",
9,6,'=a.csv,10.0,false,,,"",,
9,7,'=a.csv,10.0,,,,,,' @oops
`
	if got := string(exported(t, "runs.CSV")); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONLinesArrowAndParquetAgree(t *testing.T) {
	lines := string(exported(t, "runs.jsonl"))
	const first = `{"cell":9,"seed":5,"data":"=a.csv","tau_ms":10.0,"ok":true,"n":-3,"x":-1e-07,"word":"a,\"b\"\n","w":[1,-2],"error":null}` + "\n"
	if !strings.HasPrefix(lines, first) {
		t.Fatalf("got\n%s", lines)
	}
	reader, err := ipc.NewFileReader(bytes.NewReader(exported(t, "runs.arrow")))
	if err != nil {
		t.Fatal(err)
	}
	fromArrow, errArrow := reader.RecordBatch(0)
	fromJSON, _, errJSON := array.RecordFromJSON(memory.DefaultAllocator, reader.Schema(), strings.NewReader(lines), array.WithMultipleDocs())
	if err := errors.Join(errArrow, errJSON); err != nil {
		t.Fatal(err)
	}
	_, rows := parquettest.Read(t, exported(t, "runs.parquet"))
	for i, want := range fromJSON.Columns() {
		stored, _ := json.Marshal([]any{rows[0][i], rows[1][i], rows[2][i]})
		fromParquet, _, err := array.FromJSON(memory.DefaultAllocator, want.DataType(), bytes.NewReader(stored))
		if err != nil || fromArrow.Column(i).String() != want.String() || fromParquet.String() != want.String() {
			t.Errorf("column %s is %v and %v, want %v: %v", fromJSON.ColumnName(i), fromArrow.Column(i), fromParquet, want, err)
		}
	}
	if _, err := For("runs.xlsx"); err == nil {
		t.Error("an unknown extension passed")
	}
}
