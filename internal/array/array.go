// Package array reads and writes the binary arrays of npy and IDX files.
package array

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/admmhost/admmhost/internal/fault"
)

// Array is a file's array, of which the header has been read.
type Array struct {
	Name  string
	Shape []int
	// Fortran says that the first index runs fastest.
	Fortran bool

	kind      byte // as in NumPy: f, i, u, b, U or S
	size      int  // of an item, in bytes
	bigEndian bool
	offset    int // of the items in the file
	source    io.Reader
	buf       []byte
}

// maxItems keeps sizes in bytes from overflowing.
const maxItems = 1 << 48

// Dims returns the length of the first axis, and the items under each of its entries.
func (a *Array) Dims() (rows, cols int) {
	if len(a.Shape) == 0 {
		return 1, 1
	}
	cols = 1
	for _, n := range a.Shape[1:] {
		cols *= n
	}
	return a.Shape[0], cols
}

// Len counts the items.
func (a *Array) Len() int {
	rows, cols := a.Dims()
	return rows * cols
}

// IsText reports whether the items are strings.
func (a *Array) IsText() bool { return a.kind == 'U' || a.kind == 'S' }

func (a *Array) checkShape() error {
	items := 1.0
	for _, n := range a.Shape {
		if items *= float64(max(n, 1)); n < 0 || items > maxItems {
			return fault.Input("%s: the shape %v is impossible, or over the limit of %d items", a.Name, a.Shape, maxItems)
		}
	}
	return nil
}

// next returns the bytes of n more items, in little-endian order.
func (a *Array) next(n int) ([]byte, error) {
	if cap(a.buf) < n*a.size {
		a.buf = Bytes(make([]uint64, n*a.size/8+1)) // aligned for every type of item
	}
	a.buf = a.buf[:n*a.size]
	if _, err := io.ReadFull(a.source, a.buf); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, a.cutShort()
	} else if err != nil {
		return nil, err
	}
	unit := a.size
	if a.kind == 'U' {
		unit = 4
	}
	if a.bigEndian && unit > 1 {
		for item := range slices.Chunk(a.buf, unit) {
			slices.Reverse(item)
		}
	}
	return a.buf, nil
}

func (a *Array) cutShort() error {
	return fault.Input("%s is cut short: it holds fewer items than its shape %v", a.Name, a.Shape)
}

func (a *Array) tooLong() error {
	return fault.Input("%s holds more than the items of its shape %v", a.Name, a.Shape)
}

// End checks that nothing follows the items, which also has a decompressor verify its checksum.
func (a *Array) End() error {
	n, err := io.ReadFull(a.source, make([]byte, 1))
	if n > 0 {
		return a.tooLong()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Item is a type that an array's bytes can be viewed as.
type Item interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Bytes views items as their bytes. Every supported processor is little-endian.
func Bytes[T Item](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

func view[T Item](raw []byte) []T {
	var item T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(item)))
}

func widen[T Item](dst []float64, raw []byte) {
	for k, v := range view[T](raw)[:len(dst)] {
		dst[k] = float64(v)
	}
}

func widenHalves(dst []float64, raw []byte) {
	for k, h := range view[uint16](raw) {
		dst[k] = Half(h)
	}
}

// Half is the number with these bits in half precision.
func Half(h uint16) float64 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	v := math.Ldexp(fraction+float64(1024*min(exponent, 1)), max(exponent, 1)-25)
	if exponent == 31 && fraction == 0 {
		v = math.Inf(1)
	} else if exponent == 31 {
		v = math.NaN()
	}
	return v * float64(1-2*int(h>>15))
}

// decoder returns the function that turns the items into numbers, or nil.
func (a *Array) decoder() func([]float64, []byte) {
	switch string([]byte{a.kind, byte('0' + min(a.size, 9))}) {
	case "u1", "b1":
		return widen[uint8]
	case "u2":
		return widen[uint16]
	case "u4":
		return widen[uint32]
	case "u8":
		return widen[uint64]
	case "i1":
		return widen[int8]
	case "i2":
		return widen[int16]
	case "i4":
		return widen[int32]
	case "i8":
		return widen[int64]
	case "f2":
		return widenHalves
	case "f4":
		return widen[float32]
	case "f8":
		return widen[float64]
	}
	return nil
}

// Numbers reads the next len(dst) items.
func (a *Array) Numbers(dst []float64) error {
	if a.IsText() {
		return fault.Input("%s holds text where numbers are needed", a.Name)
	}
	raw, err := a.next(len(dst))
	if err == nil {
		a.decoder()(dst, raw)
	}
	return err
}

// AllNumbers reads every item, a few at a time, so that nothing is allocated on the header's word.
func (a *Array) AllNumbers() ([]float64, error) {
	var values []float64
	var scratch [512]float64
	for len(values) < a.Len() {
		part := scratch[:min(len(scratch), a.Len()-len(values))]
		if err := a.Numbers(part); err != nil {
			return nil, err
		}
		values = append(values, part...)
	}
	return values, nil
}

// Text reads the next item of an array of strings.
func (a *Array) Text() (string, error) {
	raw, err := a.next(1)
	if a.kind == 'U' {
		return strings.TrimRight(string(view[int32](raw)), "\x00"), err
	}
	return strings.TrimRight(string(raw), "\x00"), err
}

// idxTypes are the item types of IDX, by their code.
const idxTypes = "\x08u1\x09i1\x0bi2\x0ci4\x0df4\x0ef8"

// IsIDX reports whether a file that starts with these bytes is IDX.
func IsIDX(start []byte) bool {
	return len(start) >= 4 && start[0] == 0 && start[1] == 0 && start[2] < '0' && strings.IndexByte(idxTypes, start[2]) >= 0 && start[3] > 0
}

// OpenIDX reads the header of a file for which IsIDX holds.
func OpenIDX(name string, r io.Reader) (*Array, error) {
	a := &Array{Name: name, source: r, size: 4}
	magic, err := a.next(1)
	if err != nil {
		return nil, err
	}
	itemType := idxTypes[strings.IndexByte(idxTypes, magic[2])+1:]
	sizes, err := a.next(int(magic[3]))
	if err != nil {
		return nil, err
	}
	for size := range slices.Chunk(sizes, 4) {
		a.Shape = append(a.Shape, int(binary.BigEndian.Uint32(size)))
	}
	a.kind, a.size, a.bigEndian = itemType[0], int(itemType[1]-'0'), true
	return a, a.checkShape()
}
