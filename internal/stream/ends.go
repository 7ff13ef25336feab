package stream

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"
)

// gzipMembers reads a gzip file as the gzip command does, which passes over the zeros that tapes and
// block devices add.
type gzipMembers struct {
	member *gzip.Reader
	packed *bufio.Reader
}

func newGzip(packed *bufio.Reader) (io.Reader, error) {
	member, err := gzip.NewReader(packed)
	if err == nil {
		member.Multistream(false)
	}
	return gzipMembers{member, packed}, err
}

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for next := byte(0); next == 0; {
		if next, err = g.packed.ReadByte(); err != nil {
			return n, err
		}
	}
	_ = g.packed.UnreadByte() // one was just read
	err = g.member.Reset(g.packed)
	g.member.Multistream(false)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// wholeXZ insists on the footer, since the library takes a file that is cut between blocks for a whole one.
type wholeXZ struct {
	content io.Reader
	packed  *lastBytes
}

func newXZ(packed io.Reader) (io.Reader, error) {
	last := &lastBytes{Reader: packed}
	content, err := xz.NewReader(bufio.NewReader(last))
	return wholeXZ{content, last}, err
}

func (x wholeXZ) Read(p []byte) (int, error) {
	n, err := x.content.Read(p)
	if errors.Is(err, io.EOF) && string(x.packed.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// lastBytes remembers the last two bytes before any padding of zeros.
type lastBytes struct {
	io.Reader
	last [2]byte
}

func (r *lastBytes) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	read := bytes.TrimRight(p[:n], "\x00")
	for _, c := range read[max(0, len(read)-2):] {
		r.last = [2]byte{r.last[1], c}
	}
	return n, err
}
