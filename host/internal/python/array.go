package python

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"
)

// array refers to a row-major array in a message's payload.
type array struct {
	// Type is NumPy's name for that of the entries.
	Type  string `json:"$array"`
	Shape []int  `json:"shape"`
	At    int    `json:"at"` // in bytes
}

type entry interface {
	float64 | float32 | int | int32 | bool
}

func typeOf[T entry]() string {
	var zero T
	switch any(zero).(type) {
	case float64:
		return "float64"
	case float32:
		return "float32"
	case int:
		return "int64"
	case int32:
		return "int32"
	}
	return "bool"
}

// payload holds the arrays of a received message.
type payload struct {
	bytes   []byte
	release func()
	// err is the first fault that view found.
	err error
}

// view gives an array's entries without a copy, or nil for no array.
func view[T entry](p *payload, a *array) []T {
	if a == nil {
		return nil
	}
	size, count := int(unsafe.Sizeof(*new(T))), 1.0 // a float cannot wrap around
	for _, length := range a.Shape {
		count *= math.Abs(float64(length))
	}
	if a.Type != typeOf[T]() || a.At < 0 || a.At%size != 0 || count*float64(size) > float64(len(p.bytes)-a.At) {
		p.err = cmp.Or(p.err, fmt.Errorf("the message has a malformed array of %s", typeOf[T]()))
		return nil
	}
	if count == 0 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&p.bytes[a.At])), int(count))
}

func bytesOf[T entry](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// attachments are the arrays of a message to be sent.
type attachments [][]byte

func (parts attachments) size() (bytes int) {
	for _, part := range parts {
		bytes += len(part)
	}
	return bytes
}

// attach adds an array, which must not change until the message is sent. Entries of 8 bytes keep every
// array aligned.
func attach[T float64 | int](parts *attachments, values []T, shape ...int) *array {
	a := &array{Type: typeOf[T](), Shape: append([]int{}, shape...), At: parts.size()}
	*parts = append(*parts, bytesOf(values))
	return a
}
