package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/host/internal/memory"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

const formatPNG = "png"

// Matrix is the shape of a file that was read whole as the signal, by data.matrix or as a picture.
type Matrix struct {
	Rows int `json:"rows"`
	Cols int `json:"cols"`
	// Channels counts the numbers in a cell: 3 in a colour picture, or the length of an array's last axis.
	Channels int `json:"channels"`
	// Picture says that the values are brightnesses, from 0 to 1.
	Picture bool `json:"picture,omitempty"`
	// Header says that the file named the columns.
	Header bool `json:"header,omitempty"`
}

// Size counts the matrix's numbers.
func (m Matrix) Size() int { return m.Rows * m.Cols * m.Channels }

// ChannelNames names the numbers in a cell.
func (m Matrix) ChannelNames() []string {
	if m.Picture && m.Channels == 3 {
		return []string{"red", "green", "blue"}
	}
	return numberedNames("value", m.Channels)
}

// checkMatrix refuses the settings that a matrix has no use for.
func (r request) checkMatrix(name string) error {
	const whole = "%s is read whole as the signal, so %s; %s"
	switch {
	case r.Schema != nil || r.labelsOnly:
		return fault.Input("%s is a picture, which can only be the training data", name)
	case r.Labels != "":
		return fault.Input(whole, name, "it takes no labels", "remove data.labels")
	case len(r.opts.Target) > 0:
		return fault.Input(whole, name, "it has no target column", "remove data.target, and leave columns out with data.ignore")
	case r.opts.Task != "" || r.opts.Offset != "":
		return fault.Input(whole, name, "it has no tasks or offsets", "remove data.task and data.offset")
	case r.Split != "" || len(r.opts.ClassWeights) > 0:
		return fault.Input(whole, name, "its rows have no classes or groups", "remove data.class_weights and cv.column")
	case len(r.opts.Categorical) > 0 || r.missing() != MissingRefuse:
		return fault.Input(whole, name, "it has no levels, and its missing cells are unobserved", "remove data.categorical and data.missing")
	case r.opts.Test != "":
		return fault.Input(whole, name, "there is no model to test", "remove data.test")
	case r.opts.Normalize == NormalizeRows || r.opts.Standardize:
		return fault.Input(whole, name, "it has no features to scale", "remove data.normalize and data.standardize")
	}
	return nil
}

// isMatrix reports whether the file is read whole as the signal.
func (r request) isMatrix() bool { return r.opts.Matrix && r.Schema == nil && !r.labelsOnly }

// arrangeMatrix leaves the matrix in the features' place until it has been read.
func (r request) arrangeMatrix(h heading) (layout, error) {
	if err := r.checkMatrix(h.file); err != nil {
		return layout{}, err
	}
	others, err := h.resolve(r.chosen())
	if err == nil && len(others) == h.width {
		err = fault.Input("%s has no column left; check data.ignore", h.file)
	}
	l := h.rest(others)
	if h.sparse {
		l.notes = []string{h.file + ": the entries that it does not list are 0, and count as observed"}
	}
	return l, err
}

func (r request) openPNG(f *stream.File) (*reader, error) {
	if err := r.checkMatrix(f.Name); err != nil {
		return nil, err
	}
	if chosen := r.chosen(); chosen != nil {
		return nil, fault.Input("%s is a picture, so %s cannot name a column of it", f.Name, chosen[0].Role.key())
	}
	p, err := format.ReadPNG(f.Name, f)
	if err != nil {
		return nil, err
	}
	width := p.Cols * p.Channels
	rows := rowSource{name: f.Name, rows: p.Rows, cols: width, channels: p.Channels, gaps: true, row: func(b *block, i int) error {
		b.addDense(0, p.Values[i*width:][:width])
		return nil
	}}
	l := layout{features: width}
	if p.Translucent > 0 {
		l.notes = []string{fmt.Sprintf("%s: %d pixels are partly transparent, and count as opaque", f.Name, p.Translucent)}
	}
	return rows.reader(formatPNG, l, width), nil
}

// matrixSink keeps every cell of the rows, with NaN for one that is missing.
type matrixSink struct {
	name   string
	width  int
	values []float64
}

func (s *matrixSink) add(b *block) error {
	first, more := len(s.values), len(b.ends)*s.width
	if err := memory.CheckFits(s.name, "all its cells", 3*8*(first+more)); err != nil {
		return err
	}
	s.values = append(s.values, make([]float64, more)...)
	for i, end := range b.ends {
		for k := b.start(i); k < end; k++ {
			s.values[first+i*s.width+int(b.index[k])] = b.value[k]
		}
	}
	return nil
}

// shift is never called, as only a LIBSVM file needs it.
func (s *matrixSink) shift() error { return nil }

// loadMatrix makes a signal of all the columns.
func (r request) loadMatrix(ctx context.Context, in *reader) (*Table, error) {
	if in.format == formatLIBSVM || in.converted {
		return nil, fault.Input("%s holds features and targets, so data.matrix does not apply; save the matrix as CSV, npy or MatrixMarket", in.name)
	}
	sink := &matrixSink{name: in.name, width: in.layout.features}
	t, err := r.scan(ctx, in, sink)
	if err != nil {
		return nil, err
	}
	channels := cmp.Or(in.channels, 1)
	if len(t.Schema.Others) > 0 { // what is left of the columns may not be whole cells
		channels = 1
	}
	if !r.opts.KeepIDs {
		sink.values = t.takeIDs(sink.values)
	}
	if in.format == formatCSV {
		t.noteEmptyRows(sink.values)
	}
	return t, t.setSignal(sink.values, channels)
}

// noteEmptyRows points out what may only be the spacing of a sheet.
func (t *Table) noteEmptyRows(values []float64) {
	empty := 0
	for row := range slices.Chunk(values, t.Schema.Features) {
		if !slices.ContainsFunc(row, func(v float64) bool { return !math.IsNaN(v) }) {
			empty++
		}
	}
	if empty > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: rows without any value are kept, as rows that were not observed: %d", t.Name, empty))
	}
}

// setSignal makes targets of the values, which the Schema has so far described as features.
func (t *Table) setSignal(values []float64, channels int) (err error) {
	if t.Observed, err = fillGaps(t.Name, values); err != nil {
		return err
	}
	s := &t.Schema
	s.Matrix = &Matrix{Rows: t.Rows, Cols: s.Features / channels, Channels: channels, Picture: s.Format == formatPNG, Header: s.Names != nil}
	t.cells.targets = splitColumns(values, s.Features)
	s.Targets, s.Features, s.Names, s.Others = s.FeatureNames(), 0, nil, nil
	return nil
}

// fillGaps replaces each NaN with a value that was observed, which is valid for any loss. It says
// which values were there, or gives nil if all were.
func fillGaps(name string, values []float64) (observed []bool, err error) {
	if !slices.ContainsFunc(values, math.IsNaN) {
		return nil, nil
	}
	first := slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) })
	if first < 0 {
		return nil, fault.Input("%s: every cell is missing", name)
	}
	observed = make([]bool, len(values))
	for k, v := range values {
		if observed[k] = !math.IsNaN(v); !observed[k] {
			values[k] = values[first]
		}
	}
	return observed, nil
}
