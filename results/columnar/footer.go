package columnar

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

// describe builds the metadata of a file that starts with [Magic] and the groups.
func (l *Layout) describe(groups []Group, labels metadata.KeyValueMetadata) (*metadata.FileMetaData, error) {
	builder, offset := metadata.NewFileMetadataBuilder(l.parquetSchema(), nil, labels), int64(len(Magic))
	for ordinal, group := range groups {
		rows := builder.AppendRowGroup()
		rows.SetNumRows(int(group.Rows))
		for _, column := range group.Columns {
			if err := column.describe(rows.NextColumnChunk(), offset); err != nil {
				return nil, err
			}
			offset += column.Size
		}
		if err := rows.Finish(group.Size, int16(ordinal)); err != nil {
			return nil, err
		}
	}
	return builder.Finish()
}

func (c ColumnChunk) describe(builder *metadata.ColumnChunkMetaDataBuilder, offset int64) error {
	info := metadata.ChunkMetaInfo{NumValues: c.Values, IndexPageOffset: -1,
		DataPageOffset: offset + c.DictionarySize, CompressedSize: c.Size, UncompressedSize: c.Size}
	encodings := metadata.EncodingStats{DataEncodingStats: map[parquet.Encoding]int32{parquet.Encoding(c.Encoding): int32(c.Pages)}}
	if c.DictionarySize > 0 {
		info.DictPageOffset = offset
		encodings.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	}
	return builder.Finish(info, c.DictionarySize > 0, false, encodings)
}

// Footer ends a file that starts with [Magic] and the groups. Labels are keys
// and values in turn.
func (l *Layout) Footer(groups []Group, labels ...string) ([]byte, error) {
	var pairs metadata.KeyValueMetadata
	for i := 0; i < len(labels); i += 2 {
		if err := pairs.Append(labels[i], labels[i+1]); err != nil {
			return nil, err
		}
	}
	description, err := l.describe(groups, pairs)
	if err != nil {
		return nil, err
	}
	footer, err := description.Serialize(context.Background())
	return append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...), err
}

// WriteGroups starts a file with the chunks that produce yields, and returns
// the groups for its footer.
func (l *Layout) WriteGroups(w io.Writer, produce func(yield func(*Chunk) error) error) (groups []Group, err error) {
	builder := NewBuilder(l, func(group Group, data []byte) error {
		groups = append(groups, group)
		_, err := w.Write(data)
		return err
	})
	if _, err = io.WriteString(w, Magic); err != nil {
		return nil, err
	}
	if err = produce(builder.Append); err != nil {
		return nil, err
	}
	err = builder.Flush()
	return groups, err
}
