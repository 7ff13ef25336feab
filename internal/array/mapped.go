package array

import (
	"io"
	"os"
)

// Transpose has an array in Fortran order read in C order. That needs all of it at once: mapped if
// plain is its file, and otherwise in memory.
func (a *Array) Transpose(plain *os.File) (release func() error, err error) {
	release = func() error { return nil }
	var items []byte
	if plain != nil {
		var mapping *Mapping
		if items, mapping, err = a.mapItems(plain); err == nil {
			release = mapping.Close
		}
	} else if items, err = io.ReadAll(a.source); err == nil {
		err = a.checkLength(len(items))
	}
	rows, cols := a.Dims()
	a.source = &transposed{items: items, rows: rows, cols: cols, size: a.size}
	return release, err
}

// transposed reads column-major items by rows, into buffers that hold whole items.
type transposed struct {
	items            []byte
	rows, cols, size int
	i, j             int
}

func (t *transposed) Read(p []byte) (n int, err error) {
	if t.i == t.rows || t.cols == 0 {
		return 0, io.EOF
	}
	for n < len(p) && t.i < t.rows {
		n += copy(p[n:], t.items[(t.j*t.rows+t.i)*t.size:][:t.size])
		if t.j++; t.j == t.cols {
			t.i, t.j = t.i+1, 0
		}
	}
	return n, nil
}

func (a *Array) checkLength(bytes int) error {
	if bytes/a.size < a.Len() {
		return a.cutShort()
	}
	if bytes != a.size*a.Len() {
		return a.tooLong()
	}
	return nil
}

func (a *Array) mapItems(plain *os.File) ([]byte, *Mapping, error) {
	info, err := plain.Stat()
	if err == nil {
		err = a.checkLength(int(info.Size()) - a.offset)
	}
	if err != nil {
		return nil, nil, err
	}
	mapping, err := newMapping(a.Name, plain, info)
	if err != nil {
		return nil, nil, err
	}
	return mapping.bytes[a.offset:], mapping, nil
}

// Stored is a type of the arrays that are written and mapped.
type Stored interface {
	int32 | int | float32 | float64
}

// typeOf returns T's kind and size, as NumPy gives them.
func typeOf[T Stored]() (kind byte, size int) {
	kind = 'i'
	if one := T(1); one/2 != 0 {
		kind = 'f'
	}
	return kind, len(Bytes(make([]T, 1)))
}

// Holds reports whether an npy file's items are the bytes of a []T in C order.
func Holds[T Stored](a *Array) bool {
	kind, size := typeOf[T]()
	return a.kind == kind && a.size == size && !a.bigEndian && !a.Fortran
}

// Mappable reports whether the items are also aligned as a []T is in memory.
func Mappable[T Stored](a *Array) bool { return Holds[T](a) && a.offset%a.size == 0 }

// Map returns the items, read-only, of a Mappable array whose file is plain.
func Map[T Stored](a *Array, plain *os.File) ([]T, *Mapping, error) {
	raw, mapping, err := a.mapItems(plain)
	return view[T](raw), mapping, err
}
