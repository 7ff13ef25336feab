package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mtx"
	"github.com/admmhost/admmhost/internal/stream"
)

// openText tells MatrixMarket, LIBSVM and a delimited table apart.
func (r request) openText(f *stream.File) (*reader, error) {
	if page, err := htmlindex.Get(r.opts.Encoding); err == nil { // it is unset, if not
		f.Decoder = page.NewDecoder()
	}
	text, err := f.Text(r.opts.Skip)
	if errors.Is(err, stream.ErrNotText) {
		return nil, fault.Input("%w, nor npy, npz, Parquet, IDX or PNG; save it as CSV", err)
	} else if err != nil {
		return nil, err
	}
	text.LastLine = r.opts.LastLine
	head := text.Head()
	if mtx.Is(head) {
		x, err := mtx.Read(text.Rest(), text.Name)
		if err != nil {
			return nil, err
		}
		return r.openMatrix(formatMTX, matrixRows(text.Name, x))
	}
	// Rows with only a label look like a table of one column.
	onlyLabels := r.Schema != nil && r.Schema.Format == formatLIBSVM && filepath.Ext(r.Path) != ".csv" && !bytes.ContainsAny(head, ",;|\t ")
	if r.opts.Format == formatLIBSVM || r.opts.Format != formatCSV && !r.labelsOnly && (onlyLabels || looksLikeLIBSVM(head)) {
		return r.openLIBSVM(text)
	}
	return r.openCSV(text)
}

// textParser is what the parsers of LIBSVM and CSV share.
type textParser struct {
	file  string
	chunk stream.Chunk
	block block
}

func (p *textParser) begin(chunk stream.Chunk) {
	p.chunk = chunk
	p.block.reset()
}

func (p *textParser) lineAt(at int) int {
	return p.chunk.Line + bytes.Count(p.chunk.Text[:at], []byte{'\n'})
}

func (p *textParser) errorAt(at int, format string, args ...any) error {
	return fault.Input("%s:%d: %s", p.file, p.lineAt(at), fmt.Sprintf(format, args...))
}

// addLabel adds a target or a task id, which has the value v if it is a number.
func (p *textParser) addLabel(to *column, cell []byte, v float64, isNumber bool, at int, where string) error {
	switch {
	case isNumber:
		to.addNumber(v, cell)
	case string(cell) == "-": // a label if there is a plus too
		if to.firstDash == "" {
			to.firstDash = p.errorAt(at, "%s: %s", where, describeMissing(cell)).Error()
		}
		to.addWord(math.NaN(), cell)
	case format.IsMissing(cell):
		p.addGap(to, cell, at, where)
	case format.IsInfinite(cell):
		return p.errorAt(at, "%s: %q is infinite; correct it, or remove the row", where, cell)
	case !utf8.Valid(cell):
		return p.notUTF8(cell, at, where)
	default:
		if v, isTruth := format.Truth(cell); isTruth {
			to.addWord(v, cell)
			break
		}
		if to.firstWord == "" {
			to.firstWord = p.errorAt(at, "%s: %.40q", where, cell).Error()
		}
		to.addWord(math.NaN(), cell)
	}
	return nil
}

func (p *textParser) addGap(to *column, cell []byte, at int, where string) {
	to.addMissing(func() string { return p.errorAt(at, "%s: %s", where, describeMissing(cell)).Error() })
}

func (p *textParser) notUTF8(cell []byte, at int, where string) error {
	return p.errorAt(at, "%s: %.40q is not UTF-8; %s", where, cell, encodingAdvice)
}

const encodingAdvice = "name the file's code page in data.encoding, or save it as UTF-8"

func describeMissing(cell []byte) string {
	if len(cell) == 0 {
		return "the value is missing"
	}
	return fmt.Sprintf("%q is a missing value", cell)
}
