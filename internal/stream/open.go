// Package stream opens a data file, undoes its compression, and cuts its text into lines and cells.
package stream

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/admmhost/admmhost/internal/fault"
)

// Compressed data may grow to freeExpansion bytes, and past that to maxExpansion times its size.
const (
	freeExpansion = 256 << 20
	maxExpansion  = 500
	bufferSize    = 64 << 10
)

// File is the content of a data file.
type File struct {
	*bufio.Reader
	Name string
	// Size is that of the file on disk, or 0 for a pipe.
	Size int64
	// Plain is the file on disk if it is a regular one and not compressed.
	Plain *os.File
	// Decoder, if set before Text, turns a code page into UTF-8.
	Decoder transform.Transformer

	expanded *expansion
	closers  []io.Closer
}

// Open opens path, or for "-" reads stdin. The compression is told from the first bytes.
func Open(path string, stdin io.Reader) (*File, error) {
	f := &File{Name: path}
	raw := stdin
	if path == "-" {
		f.Name = "standard input"
		if raw == nil {
			raw = os.Stdin
		}
	} else {
		disk, err := os.Open(path)
		if err != nil {
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				err = cause.Err
			}
			return nil, fault.Input("%s: %w", path, err)
		}
		raw, f.closers = disk, []io.Closer{disk}
		if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
			f.Plain, f.Size = disk, info.Size()
		}
	}
	if err := f.decompress(raw); err != nil {
		_ = f.Close() // the first error matters
		return nil, err
	}
	return f, nil
}

// Close releases the file and its decompressor.
func (f *File) Close() error {
	var first error
	for _, c := range f.closers {
		first = cmp.Or(first, c.Close())
	}
	return first
}

// Whole gives the content for a format that is read from its end. Unless the file is Plain, it is
// then held in memory.
func (f *File) Whole() (content io.ReaderAt, size int64, err error) {
	if f.Plain != nil {
		return f.Plain, f.Size, nil
	}
	whole, err := io.ReadAll(f)
	return bytes.NewReader(whole), int64(len(whole)), err
}

// hasPrefix reports whether the unread content starts with magic.
func (f *File) hasPrefix(magic string) bool {
	start, _ := f.Peek(len(magic)) // an error comes again at the next read
	return bytes.HasPrefix(start, []byte(magic))
}

// isBzip2 looks as far as the first block, since a text too can start with "BZh".
func (f *File) isBzip2() bool {
	start, _ := f.Peek(10)
	block := string(start[min(4, len(start)):])
	return f.hasPrefix("BZh") && (strings.HasPrefix("1AY&SY", block) || strings.HasPrefix("\x17rE8P\x90", block))
}

func (f *File) decompress(raw io.Reader) error {
	packed := &counter{Reader: raw}
	f.Reader = bufio.NewReaderSize(packed, bufferSize)
	var (
		content io.Reader
		err     error
	)
	switch {
	case f.hasPrefix("\x1f\x8b"):
		content, err = newGzip(f.Reader)
	case f.isBzip2():
		content = bzip2.NewReader(f.Reader)
	case f.hasPrefix("\xfd7zXZ\x00"):
		content, err = newXZ(f.Reader)
	case f.hasPrefix("\x28\xb5\x2f\xfd"), f.hasPrefix("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(f.Reader, zstd.WithDecoderConcurrency(1)); err == nil {
			content, f.closers = decoder, append(f.closers, decoder.IOReadCloser())
		}
	default:
		return nil
	}
	if err != nil {
		return damaged(f.Name, err)
	}
	buffered := f.Reader
	f.expanded = &expansion{name: f.Name, content: content, packed: func() int64 { return packed.n - int64(buffered.Buffered()) }}
	f.Reader, f.Plain = bufio.NewReaderSize(f.expanded, bufferSize), nil
	return nil
}

// estimatedSize returns about how many bytes the content has, or 0 if that is unknown.
func (f *File) estimatedSize() float64 {
	if f.expanded == nil {
		return float64(f.Size)
	}
	return float64(f.Size) * float64(f.expanded.total) / float64(max(1, f.expanded.packed()))
}

// Guard applies the limit on decompressed size to content that was packed into so many bytes.
func Guard(name string, content io.Reader, packed int64) io.Reader {
	return &expansion{name: name, content: content, packed: func() int64 { return packed }}
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// expansion reads decompressed content, within the limit, and blames its errors on the file.
type expansion struct {
	name    string
	content io.Reader
	packed  func() int64 // the compressed bytes used so far
	total   int64
	err     error
}

func (e *expansion) Read(p []byte) (int, error) {
	if e.err != nil {
		return 0, e.err
	}
	n, err := e.content.Read(p)
	e.total += int64(n)
	switch {
	case e.total > freeExpansion && e.total/maxExpansion > e.packed():
		err = fault.Input("%s: %d compressed bytes expand to over %d; the limit is %d MiB or %d times the compressed size; if the file is sound, decompress it first",
			e.name, e.packed(), e.total, freeExpansion>>20, maxExpansion)
	case err != nil && !errors.Is(err, io.EOF):
		err = damaged(e.name, err)
	}
	e.err = err
	return n, err
}

func damaged(name string, err error) error {
	if _, isIO := errors.AsType[*fs.PathError](err); isIO {
		return fmt.Errorf("%s: %w", name, err)
	}
	// Not %w: readers further up take an unexpected EOF for the end of the content.
	return fault.Input("%s: the compressed file is damaged or cut short (%s)", name, err.Error())
}
