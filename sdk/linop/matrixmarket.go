package linop

import (
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/mtx"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/stream"
)

// MatrixMarket is the matrix in a MatrixMarket file, which is read at once. It may be compressed, as
// data may. A relative path is from the working directory; a File parameter gives one that the host
// has resolved.
func MatrixMarket(path string) Operator {
	file, err := stream.Open(path, strings.NewReader("")) // standard input is not the objective's to read
	if err != nil {
		return unreadable(err.Error())
	}
	defer file.Close()
	text, err := file.Text(0)
	if err != nil {
		return unreadable(err.Error())
	}
	m, err := mtx.Read(text.Rest(), path)
	if err != nil {
		return unreadable(err.Error())
	}
	rows, cols := make([]int, len(m.Index)), make([]int, len(m.Index))
	for i := range m.Rows {
		for k := m.Start[i]; k < m.Start[i+1]; k++ {
			rows[k], cols[k] = i, int(m.Index[k])
		}
	}
	return Sparse(m.Rows, m.Cols, rows, cols, m.Value)
}

// unreadable is the operator whose Check says, in any process, why its file could not be read.
func unreadable(reason string) Operator {
	atom := spec.Atom{Name: "unreadable", Text: []string{reason}}
	return newSparse(base{atom: atom, err: fault.Input("linop.MatrixMarket: %s", reason)}, nil)
}
