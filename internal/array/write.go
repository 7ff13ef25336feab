package array

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
)

// headerSize leaves room for any shape, which is known only once the items are written. The format
// asks for a multiple of 64.
const headerSize = 128

// header starts a file of so many items: a matrix with cols columns, or for 0 a vector. With several
// channels it has a third axis for them.
func header[T Stored](items, cols, channels int) []byte {
	shape := strconv.Itoa(items) + ","
	if channels > 1 {
		shape = fmt.Sprintf("%d, %d, %d", items/cols/channels, cols, channels)
	} else if cols > 0 {
		shape = fmt.Sprintf("%d, %d", items/cols, cols)
	}
	kind, size := typeOf[T]()
	description := fmt.Sprintf("{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }", kind, size, shape)
	return fmt.Appendf(nil, "%s\x01\x00%c\x00%-*s\n", NPYMagic, headerSize-10, headerSize-11, description)
}

// WriteMatrix writes row-major items as an npy file.
func WriteMatrix[T Stored](out io.Writer, items []T, cols int) error {
	return WriteCells(out, items, cols, 1)
}

// WriteCells is WriteMatrix for a matrix with so many items in each cell.
func WriteCells[T Stored](out io.Writer, items []T, cols, channels int) error {
	_, err := out.Write(header[T](len(items), cols, channels))
	if err == nil {
		_, err = out.Write(Bytes(items))
	}
	return err
}

// Writer writes an npy file a piece at a time. After an error it does nothing.
type Writer[T Stored] struct {
	file  *os.File
	items int
	err   error
}

// Create starts a file. Close must follow.
func Create[T Stored](path string) *Writer[T] {
	file, err := os.Create(path)
	return &Writer[T]{file: file, err: err}
}

// Append adds items, and returns the first error so far.
func (w *Writer[T]) Append(items []T) error {
	if w.err == nil {
		_, w.err = w.file.WriteAt(Bytes(items), w.offset(w.items))
		w.items += len(items)
	}
	return w.err
}

// Increment adds one to every item so far, and returns the first error so far.
func (w *Writer[T]) Increment() error {
	buf := make([]T, 1<<16)
	for first := 0; first < w.items && w.err == nil; first += len(buf) {
		part := buf[:min(len(buf), w.items-first)]
		if _, w.err = w.file.ReadAt(Bytes(part), w.offset(first)); w.err == nil {
			for k := range part {
				part[k]++
			}
			_, w.err = w.file.WriteAt(Bytes(part), w.offset(first))
		}
	}
	return w.err
}

func (w *Writer[T]) offset(item int) int64 {
	_, size := typeOf[T]()
	return int64(headerSize + item*size)
}

// Close completes the file on disk as a matrix with so many columns, or for 0 as a vector.
func (w *Writer[T]) Close(cols int) error {
	if w.file == nil {
		return w.err
	}
	_, err := w.file.WriteAt(header[T](w.items, cols, 1), 0)
	return cmp.Or(w.err, err, w.file.Sync(), w.file.Close())
}

// WriteVector writes a whole file.
func WriteVector[T Stored](path string, items []T) error {
	w := Create[T](path)
	return cmp.Or(w.Append(items), w.Close(0))
}
