package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/neurosweep/neurosweep/results/columnar"
	"github.com/neurosweep/neurosweep/results/internal/wire"
)

// part is an open file of the store. A live writer may replace the name by a
// longer file at any moment, so all that must agree is read through one part.
type part struct {
	path     string
	file     *os.File
	size     int64
	header   header
	sections [sections]stretch
	footer   stretch
	// origin is set once a folder has matched the header with its kind.
	origin *origin
}

// stretch is some bytes of a file, and their hash.
type stretch struct {
	offset, size int64
	hash         uint64
}

// damageError is a file that is not as it was written.
type damageError struct{ path, what string }

func (e *damageError) Error() string {
	return fmt.Sprintf("%s is damaged: %s; %s", e.path, e.what, repairAdvice)
}

const repairAdvice = "`neurosweep verify --repair` keeps what is sound, and `neurosweep run` then recomputes the rest"

// noIndex is the damage of a file that was cut short, or never was the store's.
const noIndex = "it is cut short, or its index is gone"

func isForeign(err error) bool {
	damage, ok := errors.AsType[*damageError](err)
	return ok && damage.what == noIndex
}

func (p *part) damaged(format string, args ...any) error {
	return &damageError{p.path, fmt.Sprintf(format, args...)}
}

// withPart opens a file for the length of a call.
func withPart(path string, use func(*part) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	p := &part{path: path, file: file, size: info.Size()}
	if err := p.readTrailer(); err != nil {
		return err
	}
	if err := p.readHeader(); err != nil {
		return err
	}
	return use(p)
}

// readable says why a file is not one of the store's, if it is not.
func readable(path string) error { return withPart(path, func(*part) error { return nil }) }

func (p *part) readTrailer() error {
	var end [8]byte
	var trailer [trailerSize]byte
	if p.size < int64(len(end)+trailerSize) {
		return p.damaged(noIndex)
	}
	if _, err := p.file.ReadAt(end[:], p.size-8); err != nil {
		return err
	}
	p.footer.size = int64(binary.LittleEndian.Uint32(end[:])) + 8
	p.footer.offset = p.size - p.footer.size
	offset := p.footer.offset - int64(trailerSize)
	if offset < 0 {
		return p.damaged(noIndex)
	}
	if _, err := p.file.ReadAt(trailer[:], offset); err != nil {
		return err
	}
	if string(trailer[16*sections+8:]) != trailerMark {
		return p.damaged(noIndex)
	}
	p.footer.hash = binary.LittleEndian.Uint64(trailer[16*sections:])
	for i := sections - 1; i >= 0; i-- {
		size := binary.LittleEndian.Uint64(trailer[16*i:])
		if size > uint64(offset) {
			return p.damaged("its index is longer than the file")
		}
		offset -= int64(size)
		p.sections[i] = stretch{offset, int64(size), binary.LittleEndian.Uint64(trailer[16*i+8:])}
	}
	return nil
}

func (p *part) readHeader() error {
	data, err := p.read(p.sections[headerSection], "its index", nil)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, &p.header)
	if p.header.Format > formatVersion {
		return refuse("%s has store format %d, and this build reads up to %d; use a later neurosweep", p.path, p.header.Format, formatVersion)
	}
	if err != nil {
		return p.damaged("%v", err)
	}
	return nil
}

// read gives a stretch of the file, if it is sound, reusing the buffer.
func (p *part) read(s stretch, name string, buffer []byte) ([]byte, error) {
	if int64(cap(buffer)) < s.size {
		buffer = make([]byte, s.size)
	}
	buffer = buffer[:s.size]
	if _, err := p.file.ReadAt(buffer, s.offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if xxh3.Hash(buffer) != s.hash {
		return nil, p.damaged("the checksum of %s is wrong", name)
	}
	return buffer, nil
}

// eachPiece visits the pieces through one reused value.
func (p *part) eachPiece(visit func(*storedPiece) error) error {
	data, err := p.read(p.sections[piecesSection], "its index", nil)
	var piece storedPiece
	for r := (wire.Reader{Data: data}); len(r.Data) > 0 && err == nil; {
		if piece.read(&r); r.Err != nil {
			return p.damaged("%v", r.Err)
		}
		err = visit(&piece)
	}
	return err
}

// placedGroup is a row group and where it starts in its file.
type placedGroup struct {
	columnar.Group
	offset int64
}

func place(groups []columnar.Group) []placedGroup {
	placed, offset := make([]placedGroup, len(groups)), int64(len(columnar.Magic))
	for i, group := range groups {
		placed[i] = placedGroup{group, offset}
		offset += group.Size
	}
	return placed
}

func (p *part) groups() ([]placedGroup, error) {
	data, err := p.read(p.sections[groupsSection], "its index", nil)
	if err != nil {
		return nil, err
	}
	groups, err := readGroups(data)
	if err != nil {
		return nil, p.damaged("%v", err)
	}
	size := int64(len(columnar.Magic))
	for _, group := range groups {
		size += group.Size
	}
	if size != p.sections[headerSection].offset {
		return nil, p.damaged("bytes were added or removed")
	}
	return place(groups), nil
}

func (p *part) readGroup(g placedGroup, buffer []byte) ([]byte, error) {
	return p.read(stretch{g.offset, g.Size, g.Hash}, fmt.Sprintf("the %d rows at byte %d", g.Rows, g.offset), buffer)
}

// check reads every byte of the file.
func (p *part) check() error {
	groups, err := p.groups()
	if err != nil {
		return err
	}
	var buffer []byte
	for _, group := range groups {
		if buffer, err = p.readGroup(group, buffer); err != nil {
			return err
		}
	}
	if _, err := p.read(stretch{0, int64(len(columnar.Magic)), xxh3.HashString(columnar.Magic)}, "its first bytes", nil); err != nil {
		return err
	}
	if _, err := p.read(p.footer, "its footer", nil); err != nil {
		return err
	}
	_, err = p.read(p.sections[piecesSection], "its index", nil)
	return err
}
