package array

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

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
	a := &Array{Name: name, source: r, offset: headerLength(start)}
	header, err := r.Peek(min(a.offset, maxHeader))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	descr, ok := a.parseHeader(header)
	if !ok || len(header) < a.offset {
		return nil, fault.Input("%s: the npy header is damaged, or describes more than a plain array", name)
	}
	if _, err := r.Discard(a.offset); err != nil {
		return nil, err
	}
	if !a.setType(strings.Trim(descr, `'"`)) {
		return nil, fault.Input("%s holds items of type %.60s; save it as numbers, with astype(float), or as labels, with astype(str)", name, descr)
	}
	if a.Fortran && len(a.Shape) > 2 {
		return nil, fault.Input("%s has %d axes in Fortran order; save it in C order, with numpy.ascontiguousarray", name, len(a.Shape))
	}
	return a, a.checkShape()
}

// headerLength gives where the items start, from a file's first 12 bytes, or 0 if they do not say.
func headerLength(start []byte) int {
	if len(start) < 12 || !bytes.HasPrefix(start, []byte(NPYMagic)) {
		return 0
	}
	switch major := start[len(NPYMagic)]; major {
	case 1:
		return 10 + int(binary.LittleEndian.Uint16(start[8:]))
	case 2, 3:
		return 12 + int(binary.LittleEndian.Uint32(start[8:]))
	}
	return 0
}

// headerEntry matches a key of the header's Python dictionary, and its value.
var headerEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](\w+)['"]\s*:\s*('[^']*'|"[^"]*"|\[.*\]|\([^)]*\)|\w+)`)
})

// parseHeader sets the shape and the order, and returns the type. The format allows any order of
// keys and any spacing.
func (a *Array) parseHeader(header []byte) (descr string, ok bool) {
	entries := map[string]string{}
	for _, entry := range headerEntry().FindAllStringSubmatch(string(header), -1) {
		entries[entry[1]] = entry[2]
	}
	descr, order, shape := entries["descr"], entries["fortran_order"], entries["shape"]
	if descr == "" || order != "True" && order != "False" || !strings.HasPrefix(shape, "(") {
		return "", false
	}
	for size := range strings.FieldsFuncSeq(shape, func(c rune) bool { return strings.ContainsRune("(), ", c) }) {
		n, err := strconv.Atoi(strings.TrimSuffix(size, "L")) // Python 2 marks a long integer
		if err != nil {
			return "", false
		}
		a.Shape = append(a.Shape, n)
	}
	a.Fortran = order == "True" && len(a.Shape) > 1
	return descr, bytes.HasSuffix(header, []byte{'\n'})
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
