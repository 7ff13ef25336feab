package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"unicode/utf8"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mtx"
	"github.com/admmhost/admmhost/internal/stream"
)

// openText tells MatrixMarket, LIBSVM and a delimited table apart.
func (r request) openText(f *stream.File) (*reader, error) {
	text, err := f.Text(r.opts.Skip)
	if errors.Is(err, stream.ErrNotText) {
		return nil, fault.Input("%w, nor npy, npz, IDX or PNG; save it as CSV", err)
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
	case format.IsMissing(cell):
		to.addMissing(func() string {
			return p.errorAt(at, "%s: %s; fill it in, or remove the row", where, describeMissing(cell)).Error()
		})
	case !utf8.Valid(cell):
		return p.errorAt(at, "%s: %.40q is not UTF-8; save the file as UTF-8", where, cell)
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

func describeMissing(cell []byte) string {
	if len(cell) == 0 {
		return "the value is missing"
	}
	return fmt.Sprintf("%q is a missing or infinite value", cell)
}
