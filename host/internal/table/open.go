package table

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/array"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/stream"
)

// reader is an opened file whose columns have been given their roles.
type reader struct {
	name, format string
	layout       layout
	// numbering is set where the blocks still hold every column of the file.
	numbering *numbering
	// each passes on the blocks in order. A block is valid only during the call.
	each func(ctx context.Context, emit func(*block) error) error
	// complete, if set, adds to the table what the file holds apart from its matrix, and checks the whole.
	complete func(*Table) error
	// view is the matrix as it lies in the file, where that can be used in place of the blocks.
	view kernel.Matrix
	// converted says that the values were checked when Convert wrote them.
	converted bool
	// channels is the length of an array's third axis, or 0.
	channels int
}

// open tells the format from the content. What it opens goes into r.held.
func (r request) open() (in *reader, err error) {
	name := r.Path
	if info, statErr := os.Stat(r.Path); statErr == nil && info.IsDir() && r.Path != "-" {
		if r.labelsOnly {
			return nil, fault.Input("%s is a folder, not a file of labels", r.Path)
		}
		in, err = r.openFolder()
	} else {
		var f *stream.File
		if f, err = stream.Open(r.Path, r.Stdin); err != nil {
			return nil, err
		}
		r.held.add(f.Close)
		name = f.Name
		in, err = r.openFile(f)
	}
	if err != nil {
		return nil, err
	}
	in.name = name
	r.watchIDs(in.layout)
	return in, nil
}

func (r request) openFile(f *stream.File) (*reader, error) {
	start, _ := f.Peek(len(array.NPYMagic)) // an error comes again at the next read
	switch {
	case string(start) == array.NPYMagic:
		return r.openNPY(f)
	case strings.HasPrefix(string(start), zipMagic):
		return r.openNPZ(f)
	case strings.HasPrefix(string(start), format.PNGMagic):
		return r.openPNG(f)
	case strings.HasPrefix(string(start), format.ParquetMagic) && isBinary(f):
		return r.openParquet(f)
	case array.IsIDX(start):
		a, err := array.OpenIDX(f.Name, f)
		if err != nil {
			return nil, err
		}
		return r.openMatrix(formatIDX, arrayRows(a))
	}
	return r.openText(f)
}

// isBinary tells a Parquet file from a table whose first column is named PAR1 or PAR10.
func isBinary(f *stream.File) bool {
	start, _ := f.Peek(16) // an error comes again at the next read
	return slices.ContainsFunc(start, func(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' })
}
