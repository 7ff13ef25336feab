package stream

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/admmhost/admmhost/internal/fault"
)

const (
	maxLine = 128 << 20
	// A chunk and what is parsed from it stay in the second-level cache.
	chunkSize    = 64 << 10
	headRows     = 8
	maxHeadLines = 1 << 20
)

// ErrNotText is the error of a file whose first chunk has a zero byte.
var ErrNotText = errors.New("not text (UTF-8, or UTF-16 with a byte order mark)")

// Text hands out a file's lines, many at a time.
type Text struct {
	Name string
	// Line is the number of the next line.
	Line int
	// LastLine, unless 0, is where reading stops.
	LastLine int

	source  io.Reader
	pending []byte
	offset  int64
	size    func() float64
	ended   bool
	// bareCR says that lines end in a carriage return alone, as Excel for the Mac writes them.
	bareCR bool
}

// Chunk is some whole lines, each ending in a line feed.
type Chunk struct {
	Text []byte
	Line int
	// Done is the part of the file read so far, or 0 if that is unknown.
	Done float64
}

// Text reads the file from line skip+1: as a byte order mark says, or else through the Decoder or as UTF-8.
func (f *File) Text(skip int) (*Text, error) {
	if f.Decoder == nil {
		f.Decoder = transform.Nop
	}
	t := &Text{Name: f.Name, Line: 1, size: f.estimatedSize, source: transform.NewReader(f, unicode.BOMOverride(f.Decoder))}
	var err error
	for !t.ended && !hasLineEnd(t.pending) {
		if t.pending, err = t.fill(t.pending); err != nil {
			return nil, err
		}
	}
	if t.bareCR = hasBareCR(t.pending); t.bareCR {
		replaceCR(t.pending)
	}
	for {
		t.Skip(lineEnd(t.pending, skip+1-t.Line))
		if t.ended || t.Line > skip && (hasHead(t.pending) || LastLineEnd(t.pending) >= maxLine) {
			return t, nil
		}
		if t.pending, err = t.fill(t.pending); err != nil {
			return nil, err
		}
	}
}

// hasBareCR goes by the count, unless the only line feed is the one that fill ends a short file with.
func hasBareCR(text []byte) bool {
	if inner := bytes.TrimRight(text, "\r\n"); bytes.IndexByte(inner, '\n') < 0 && bytes.IndexByte(inner, '\r') >= 0 {
		return true
	}
	return bytes.Count(text, []byte{'\r'}) > 2*bytes.Count(text, []byte{'\n'})
}

// hasLineEnd does not count a carriage return at the very end, which a line feed may follow.
func hasLineEnd(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text[:max(0, len(text)-1)], '\r') >= 0
}

// hasHead reports whether text has enough whole lines that are neither blank nor comments to judge
// the file by, or so many others that it has none.
func hasHead(text []byte) bool {
	rows, lines := 0, 0
	for line := range bytes.Lines(text[:LastLineEnd(text)]) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			rows++
		}
		if lines++; rows == headRows || lines == maxHeadLines {
			return true
		}
	}
	return false
}

// Head returns the first lines without consuming them.
func (t *Text) Head() []byte { return t.limit(t.pending[:LastLineEnd(t.pending)]) }

// Skip consumes the first n bytes of the Head.
func (t *Text) Skip(n int) {
	t.Line += bytes.Count(t.pending[:n], []byte{'\n'})
	t.pending = t.pending[n:]
}

// Rest returns the unread text, for a parser that finds its own lines.
func (t *Text) Rest() io.Reader { return io.MultiReader(bytes.NewReader(t.pending), t.source) }

// Next reads the next chunk into buf, or returns io.EOF. cut returns the end of the last whole
// record of its argument, or 0.
func (t *Text) Next(buf []byte, cut func([]byte) int) (Chunk, error) {
	buf = append(buf[:0], t.pending...)
	end := 0
	for end == 0 && !t.ended {
		if len(buf) > maxLine {
			return Chunk{}, t.tooLong()
		}
		var err error
		if buf, err = t.fill(buf); err != nil {
			return Chunk{}, err
		}
		end = cut(buf)
	}
	if t.ended {
		end = len(buf)
	}
	t.pending = append(t.pending[:0], buf[end:]...)
	chunk := Chunk{Text: t.limit(buf[:end]), Line: t.Line}
	if len(chunk.Text) == 0 {
		return chunk, io.EOF
	}
	t.Line += bytes.Count(chunk.Text, []byte{'\n'})
	if t.offset += int64(end); t.ended {
		chunk.Done = 1
	} else if size := t.size(); float64(t.offset) < size {
		chunk.Done = float64(t.offset) / size
	}
	return chunk, nil
}

// limit cuts text, which starts at t.Line, after LastLine.
func (t *Text) limit(text []byte) []byte {
	if t.LastLine == 0 {
		return text
	}
	return text[:lineEnd(text, t.LastLine+1-t.Line)]
}

// fill appends a chunk's worth to buf, or more to a long line, and ends the file with a line feed.
func (t *Text) fill(buf []byte) ([]byte, error) {
	old := len(buf)
	if old > maxLine && old-LastLineEnd(buf) > maxLine {
		return nil, t.tooLong()
	}
	want := old + max(chunkSize, old/2)
	buf = slices.Grow(buf, want+1-old)
	for len(buf) < want && !t.ended {
		n, err := t.source.Read(buf[len(buf):want])
		if err != nil && err != io.EOF {
			return nil, err
		}
		buf, t.ended = buf[:len(buf)+n], err != nil
	}
	if t.bareCR {
		replaceCR(buf[old:])
	}
	if old == 0 && t.offset == 0 && bytes.IndexByte(buf, 0) >= 0 {
		return nil, fault.Input("%s is %w", t.Name, ErrNotText)
	}
	if t.ended {
		// DOS programs end a file with Ctrl-Z.
		if buf = bytes.TrimSuffix(buf, []byte{0x1a}); len(buf) > 0 && buf[len(buf)-1] != '\n' {
			buf = append(buf, '\n')
		}
	}
	return buf, nil
}

func (t *Text) tooLong() error {
	return fault.Input("%s:%d: the line is longer than the limit of %d MiB, or opens a quote that is never closed", t.Name, t.Line, maxLine>>20)
}

func replaceCR(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}

// LastLineEnd returns the length of the whole lines of text.
func LastLineEnd(text []byte) int {
	const window = 512 // IndexByte is vectorised and LastIndexByte is not, which tells on long lines
	for len(text) > window && bytes.IndexByte(text[len(text)-window:], '\n') < 0 {
		text = text[:len(text)-window]
	}
	return bytes.LastIndexByte(text, '\n') + 1
}

// lineEnd returns the length of the first n whole lines of text, or of all that it has.
func lineEnd(text []byte, n int) int {
	end := 0
	for ; n > 0; n-- {
		i := bytes.IndexByte(text[end:], '\n')
		if i < 0 {
			break
		}
		end += i + 1
	}
	return end
}
