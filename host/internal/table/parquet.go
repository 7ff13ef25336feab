package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/admmhost/admmhost/host/internal/format"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/stream"
)

const formatParquet = "parquet"

// parquetReader turns a Parquet file's columns into rows, a batch at a time.
type parquetReader struct {
	request
	name     string
	file     *format.Parquet
	layout   layout
	order    []int // the file's column of each feature
	declared []int32
	words    wordCache

	block block
	first int // the block's first row
	// cells holds the block's features, row by row.
	cells []float64
}

func (r request) openParquet(f *stream.File) (*reader, error) {
	file, err := format.OpenParquet(f, r.held.add)
	if err != nil {
		return nil, err
	}
	h := heading{file: f.Name, width: len(file.Columns), table: true, names: []string{}}
	for _, c := range file.Columns {
		h.names = append(h.names, c.Name)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(h.names)))) < h.width {
		return nil, fault.Input("%s has two columns with one name among %s; rename one", f.Name, fault.List(h.names))
	}
	l, err := r.arrange(h)
	if err != nil {
		return nil, err
	}
	l.notes = append(file.Notes, l.notes...)
	p := &parquetReader{request: r, name: f.Name, file: file, layout: l, order: l.featureColumns(h.width), words: wordCache{lexicon: &r.survey.lexicon}}
	if p.declared, err = r.declared(f.Name, l.source()); err != nil {
		return nil, err
	}
	r.survey.typed, r.survey.places = true, p.order
	for feature, j := range p.order {
		c := file.Columns[j]
		if r.survey.hasText = r.survey.hasText || c.IsText || c.IsCategory; c.IsCategory && !r.isMatrix() {
			r.survey.coded = append(r.survey.coded, int32(feature))
		}
	}
	return &reader{format: formatParquet, layout: l, each: p.each}, p.checkTypes()
}

func (p *parquetReader) checkTypes() error {
	var faults []string
	used := slices.Clone(p.order)
	for _, c := range p.layout.others {
		if c.Role != RoleIgnore {
			used = append(used, c.Number-1)
		}
		if c.Role.isNumeric() && p.file.Columns[c.Number-1].IsText {
			faults = append(faults, fmt.Sprintf("%s: %q holds text, and %s needs numbers", p.name, c.Name, c.Role.key()))
		}
	}
	for _, j := range used {
		if c := p.file.Columns[j]; c.Unreadable != "" {
			faults = append(faults, fmt.Sprintf("%s: %q holds %s; save it as plain numbers or text, or leave it out with %s",
				p.name, c.Name, c.Unreadable, extended("data.ignore", p.opts.Ignore, c.Name)))
		}
	}
	return refusal(faults, "")
}

func (p *parquetReader) each(ctx context.Context, emit func(*block) error) error {
	// A batch stays in the cache, unless it would have too few rows to pay for a call a column.
	const fewestRows = 64
	b, width := &p.block, len(p.order)
	batch := make(format.ParquetBatch, max(fewestRows, 2*blockEntries/(width+1)))
	b.cells, b.width, p.cells = newCells(p.layout.others), width, make([]float64, min(len(batch), max(p.file.Rows, 0))*width)
	for ; p.first < p.file.Rows; p.first += len(batch) {
		batch = batch[:min(len(batch), p.file.Rows-p.first)]
		b.reset()
		for feature := range p.order {
			if err := p.readFeature(int32(feature), batch); err != nil {
				return err
			}
		}
		for k, home := range b.cells.homes(p.layout.others) {
			if home == nil {
				continue
			}
			if err := p.readCells(home, p.layout.others[k].Number-1, batch); err != nil {
				return err
			}
		}
		for i := range batch {
			b.addDense(0, p.cells[i*width:][:width])
			b.endRow()
		}
		b.done = float64(p.first+len(batch)) / float64(p.file.Rows)
		if err := cmp.Or(ctx.Err(), emit(b)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parquetReader) where(i, j int) string {
	return fmt.Sprintf("%s: row %d, column %d (%.40q)", p.name, p.first+i+1, j+1, p.file.Columns[j].Name)
}

// check gives the fault of a cell in row i and the file's column j, or nil.
func (p *parquetReader) check(i, j int, v float64, text []byte) error {
	switch {
	case isInfinite(v):
		return fault.Input("%s is infinite; correct it, or remove the row", p.where(i, j))
	case !utf8.Valid(text):
		return fault.Input("%s holds bytes that are not UTF-8 text; leave the column out with data.ignore", p.where(i, j))
	}
	return nil
}

func (p *parquetReader) readFeature(feature int32, batch format.ParquetBatch) (faulty error) {
	j, width := p.order[feature], len(p.order)
	_, isDeclared := slices.BinarySearch(p.declared, feature)
	isDeclared = isDeclared || p.file.Columns[j].IsCategory
	err := p.file.Columns[j].Read(batch, func(i int, v float64, text []byte) {
		if text != nil || !(math.Abs(v) <= math.MaxFloat64) {
			faulty = cmp.Or(faulty, p.check(i, j, v, text))
			isLongCode := isDeclared && math.Abs(v) > 1 && text != nil
			if isLongCode || math.IsNaN(v) && (len(text) > 0 || !p.isMatrix()) {
				v, p.block.hasWords = p.words.value(feature, text), true
			}
		}
		p.cells[i*width+int(feature)] = v
	})
	return cmp.Or(err, faulty)
}

func (p *parquetReader) readCells(home *column, j int, batch format.ParquetBatch) (faulty error) {
	err := p.file.Columns[j].Read(batch, func(i int, v float64, text []byte) {
		switch faulty = cmp.Or(faulty, p.check(i, j, v, text)); {
		case math.IsNaN(v):
			home.addText(text, isEmpty, func() string { return p.where(i, j) })
		case text != nil:
			home.addWord(v, text)
		default:
			home.addValue(v)
		}
	})
	return cmp.Or(err, faulty)
}
