package array

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/admmhost/admmhost/internal/fault"
)

// NPYMagic starts every npy file.
const NPYMagic = "\x93NUMPY"

const (
	maxHeader   = 4000
	maxTextItem = 1 << 16
)

// OpenNPY reads the header of an npy file.
func OpenNPY(name string, r *bufio.Reader) (*Array, error) {
	start, err := r.Peek(12)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	a := &Array{Name: name, source: r}
	if len(start) == 12 {
		if a.offset = 10 + int(binary.LittleEndian.Uint16(start[8:])); start[6] > 1 {
			a.offset = 12 + int(binary.LittleEndian.Uint32(start[8:]))
		}
	}
	raw, _ := r.Peek(min(a.offset, maxHeader)) // what is missing fails to parse
	header, ok := parseHeader(raw)
	if !ok || len(raw) < a.offset {
		return nil, fault.Input("%s: the npy header is damaged, or describes more than a plain array", name)
	}
	if _, err := r.Discard(a.offset); err != nil {
		return nil, err
	}
	a.Shape, a.Fortran = header.Descr.Shape, header.Descr.Fortran && len(header.Descr.Shape) > 1
	if !a.setType(strings.Trim(header.Descr.Type, `'"`)) {
		return nil, fault.Input("%s holds items of type %.60s; save it as numbers, with astype(float), or as labels, with astype(str)", name, header.Descr.Type)
	}
	if a.Fortran && len(a.Shape) > 2 {
		return nil, fault.Input("%s has %d axes in Fortran order; save it in C order, with numpy.ascontiguousarray", name, len(a.Shape))
	}
	return a, a.checkShape()
}

func parseHeader(raw []byte) (header npy.Header, ok bool) {
	defer func() { _ = recover() }() // npyio slices a damaged header out of range
	if len(raw) < 12 || len(raw) == maxHeader {
		return header, false
	}
	r, err := npy.NewReader(bytes.NewReader(raw))
	if err != nil {
		return header, false
	}
	return r.Header, true
}

func (a *Array) setType(descr string) bool {
	if len(descr) < 3 {
		return false
	}
	size, err := strconv.Atoi(descr[2:])
	if err != nil || size < 1 || size > maxTextItem {
		return false
	}
	a.kind, a.size, a.bigEndian = descr[1], size, descr[0] == '>' && descr[1] != 'S'
	if a.kind == 'U' {
		a.size *= 4
	}
	return a.IsText() || a.decoder() != nil
}

// Transpose has an array in Fortran order read in C order. That needs all of it at once: mapped if
// plain is its file, and otherwise in memory.
func (a *Array) Transpose(plain *os.File) (release func() error, err error) {
	release = func() error { return nil }
	var items []byte
	if plain != nil {
		items, release, err = a.mapItems(plain)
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

func (a *Array) mapItems(plain *os.File) ([]byte, func() error, error) {
	info, err := plain.Stat()
	if err == nil {
		err = a.checkLength(int(info.Size()) - a.offset)
	}
	if err != nil {
		return nil, nil, err
	}
	whole, release, err := mapFile(plain, int(info.Size()))
	if err != nil {
		return nil, nil, &os.PathError{Op: "map", Path: a.Name, Err: err}
	}
	return whole[a.offset:], release, nil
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

// Mappable reports whether an npy file's items lie in it as a []T does in memory.
func Mappable[T Stored](a *Array) bool {
	kind, size := typeOf[T]()
	return a.kind == kind && a.size == size && !a.bigEndian && !a.Fortran && a.offset%size == 0
}

// Map returns the items, read-only, of a Mappable array whose file is plain.
func Map[T Stored](a *Array, plain *os.File) (items []T, release func() error, err error) {
	raw, release, err := a.mapItems(plain)
	return view[T](raw), release, err
}
