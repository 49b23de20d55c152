// Package wire is the binary encoding of the store's own records.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// Writer appends values to itself.
type Writer []byte

// Uint writes an unsigned LEB128 number.
func (w *Writer) Uint(v uint64) { *w = binary.AppendUvarint(*w, v) }

// Int writes a number that is seldom negative.
func (w *Writer) Int(v int64) { w.Uint(uint64(v)) }

// Len writes a length or a position.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

// Float writes the bytes of a double in reverse, which makes round values short.
func (w *Writer) Float(v float64) { w.Uint(bits.ReverseBytes64(math.Float64bits(v))) }

// Bytes writes a length and the bytes.
func (w *Writer) Bytes(data []byte) {
	w.Len(len(data))
	*w = append(*w, data...)
}

// Text writes a length and the text.
func (w *Writer) Text(text string) {
	w.Len(len(text))
	*w = append(*w, text...)
}

// Reader reads what a [Writer] wrote. After an error it gives zeros.
type Reader struct {
	Data []byte
	Err  error
}

// Fail marks the data as malformed.
func (r *Reader) Fail() { r.Data, r.Err = nil, errors.New("a record is malformed") }

// Uint reads what [Writer.Uint] wrote.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.Data)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// Int reads what [Writer.Int] wrote.
func (r *Reader) Int() int64 { return int64(r.Uint()) }

// Len reads the length of a list whose entries follow, each at least a byte long.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(len(r.Data)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Float reads what [Writer.Float] wrote.
func (r *Reader) Float() float64 { return math.Float64frombits(bits.ReverseBytes64(r.Uint())) }

// Bytes reads what [Writer.Bytes] wrote, without copying it.
func (r *Reader) Bytes() (data []byte) {
	n := r.Len()
	data, r.Data = r.Data[:n:n], r.Data[n:]
	return data
}

// Text reads what [Writer.Text] wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }
