package columnar

import (
	"bytes"
	"cmp"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// pages frames the pages of a row group in memory.
type pages struct {
	out    sink
	writer file.PageWriter
	// body is a buffer for the columns to encode a page in.
	body   []byte
	floats floatDictionary
	column ColumnChunk
	err    error
}

type sink struct{ bytes.Buffer }

func (s *sink) Tell() int64 { return int64(s.Len()) }

func (p *pages) encode(columns []column) ([]ColumnChunk, error) {
	p.out.Reset()
	if p.writer == nil {
		p.writer, p.err = file.NewPageWriter(&p.out, compress.Codecs.Uncompressed, 0, nil, -1, -1, memory.DefaultAllocator, false, nil, nil)
	}
	chunks := make([]ColumnChunk, len(columns))
	for i := 0; i < len(columns) && p.err == nil; i++ {
		p.column = ColumnChunk{}
		columns[i].encode(p)
		chunks[i] = p.column
	}
	return chunks, p.err
}

func (p *pages) dictionary(entries int, body []byte) {
	page := file.NewDictionaryPage(memory.NewBufferBytes(body), int32(entries), parquet.Encodings.Plain)
	defer page.Release()
	size, err := p.writer.WriteDictionaryPage(page)
	p.column.Size, p.column.DictionarySize, p.err = size, size, cmp.Or(p.err, err)
}

func (p *pages) data(values int, encoding parquet.Encoding, body []byte) {
	rle := parquet.Encodings.RLE
	page := file.NewDataPageV1(memory.NewBufferBytes(body), int32(values), encoding, rle, rle, int32(len(body)))
	defer page.Release()
	size, err := p.writer.WriteDataPage(page)
	p.body, p.err = body, cmp.Or(p.err, err)
	p.column.Size += size
	p.column.Values += int64(values)
	p.column.Pages++
	p.column.Encoding = int64(encoding)
}

// integers writes a page of levels, already encoded, and their values.
func (p *pages) integers(levels int, body []byte, values []int64) {
	if len(values) == 0 {
		p.data(levels, parquet.Encodings.Plain, body)
		return
	}
	p.data(levels, parquet.Encodings.DeltaBinaryPacked, appendDeltas(body, values))
}
