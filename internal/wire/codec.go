package wire

import (
	"errors"
	"math"
	"slices"
	"unsafe"
)

// A message is a run of 64-bit words in the machine's own byte order. Both ends are on one
// machine, and whole words let arrays be used where they lie.

// maxMessage is the most words in a message: just under gRPC's limit of 2 GiB.
const maxMessage = 1<<28 - 16

var errMalformed = errors.New("a malformed message")

type element interface {
	byte | int32 | int | uint64 | float64
}

// wordsFor counts the words that hold n elements.
func wordsFor[T element](n int) int {
	var one T
	return (n*int(unsafe.Sizeof(one)) + 7) / 8
}

// view is the first n elements that lie in words. It is never nil.
func view[T element](words []uint64, n int) []T {
	if n == 0 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&words[:wordsFor[T](n)][0])), n)
}

func bytesOf(words []uint64) []byte { return view[byte](words, 8*len(words)) }

type encoder struct{ words []uint64 }

func (e *encoder) int(n int)       { e.words = append(e.words, uint64(n)) }
func (e *encoder) float(x float64) { e.words = append(e.words, math.Float64bits(x)) }
func (e *encoder) text(s string)   { putArray(e, []byte(s)) }

func (e *encoder) bool(b bool) {
	if b {
		e.int(1)
	} else {
		e.int(0)
	}
}

// extend adds an array of n zeros, for the caller to fill.
func extend[T element](e *encoder, n int) []T {
	e.int(n)
	start, words := len(e.words), wordsFor[T](n)
	if start+words > cap(e.words) { // with room for what follows, which would else move a large array
		e.words = slices.Grow(e.words, words+words/8)
	}
	e.words = append(e.words, make([]uint64, words)...)
	return view[T](e.words[start:], n)
}

func putArray[T element](e *encoder, values []T) { copy(extend[T](e, len(values)), values) }

func putList[T any](e *encoder, items []T, put func(*encoder, T)) {
	e.int(len(items))
	for _, item := range items {
		put(e, item)
	}
}

// A decoder gives zeros once it has failed, so that its caller checks only at the end.
type decoder struct {
	words  []uint64
	failed bool
}

func (d *decoder) fail() { d.words, d.failed = nil, true }

func (d *decoder) word() uint64 {
	if len(d.words) == 0 {
		d.fail()
		return 0
	}
	word := d.words[0]
	d.words = d.words[1:]
	return word
}

func (d *decoder) int() int       { return int(d.word()) }
func (d *decoder) bool() bool     { return d.word() != 0 }
func (d *decoder) float() float64 { return math.Float64frombits(d.word()) }
func (d *decoder) text() string   { return string(borrowArray[byte](d)) }

// upTo reads a number from 0 to most.
func (d *decoder) upTo(most int) int {
	n := d.int()
	if n < 0 || n > most {
		d.fail()
		return 0
	}
	return n
}

// finish reports a message that was too short or too long.
func (d *decoder) finish() error {
	if d.failed || len(d.words) > 0 {
		return errMalformed
	}
	return nil
}

// take returns the next n elements where they lie.
func take[T element](d *decoder, n int) []T {
	if n < 0 || n > 8*len(d.words) || wordsFor[T](n) > len(d.words) {
		d.fail()
		return nil
	}
	values := view[T](d.words, n)
	d.words = d.words[wordsFor[T](n):]
	return values
}

func borrowArray[T element](d *decoder) []T { return take[T](d, d.int()) }

// getArray copies an array out of the message. An empty one is nil.
func getArray[T element](d *decoder) []T { return append([]T(nil), borrowArray[T](d)...) }

// getList grows with the items that are really there, whatever count the message claims.
func getList[T any](d *decoder, get func(*decoder) T) []T {
	var items []T
	for n := d.upTo(len(d.words)); n > 0 && !d.failed; n-- {
		items = append(items, get(d))
	}
	return items
}
