package network

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

const (
	cacheLine  = 64
	arenaPiece = 8 << 20
	// largeBlock is the size from which huge pages pay for their faults, which
	// in a virtual machine can cost several times as much as those of small pages.
	largeBlock = 64 << 20
)

// Arena is one block of memory that serves one network after another, so that
// a sweep leaves no large garbage behind.
type Arena struct {
	memory []byte
	used   atomic.Int64
}

// Reset takes back all that was handed out, and makes room for so many bytes.
// The caller must then [Arena.Clear] each of the pieces; touching gigabytes
// for the first time is a job to share among cores and to stop halfway.
func (a *Arena) Reset(bytes int64) (pieces int) {
	a.used.Store(0)
	if bytes > int64(cap(a.memory)) {
		a.grow(bytes)
	}
	a.memory = a.memory[:bytes]
	return ceilDiv(len(a.memory), arenaPiece)
}

// Clear zeroes one piece.
func (a *Arena) Clear(piece int) {
	clear(a.memory[piece*arenaPiece : min((piece+1)*arenaPiece, len(a.memory))])
}

func (a *Arena) grow(bytes int64) {
	if cap(a.memory) > largeBlock { // never hold two large blocks
		a.memory = nil
		runtime.GC()
	}
	if a.memory = make([]byte, (bytes+4095)&^4095); bytes >= largeBlock {
		preferHugePages(a.memory)
	}
}

// Take hands out n zeroed values, which must hold no pointers, on cache lines
// of their own. It is safe for concurrent use, and allocates if the arena is full.
func (a *Arena) Take[T any](n int) []T {
	size := (int64(n)*int64(unsafe.Sizeof(*new(T))) + cacheLine - 1) &^ (cacheLine - 1)
	end := a.used.Add(size)
	if n == 0 || end > int64(len(a.memory)) {
		return make([]T, n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&a.memory[end-size])), n)
}
