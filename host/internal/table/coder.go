package table

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/number"
)

// mayRecode reports, before any row is read, whether the features may differ from the file's columns.
func (r request) mayRecode(in *reader) bool {
	return r.fitsColumns(in) || r.survey.ids != nil || r.trained != nil && !in.converted && (r.trained.Categorical != nil || r.missing() != MissingRefuse)
}

// fitsColumns reports whether levels, means or the rows to drop may have to be found from all the rows.
func (r request) fitsColumns(in *reader) bool {
	return r.trained == nil && !in.converted && (r.survey.hasText || len(r.opts.Categorical) > 0 || r.missing() != MissingRefuse)
}

// coder turns the source matrix, which has the file's columns and words, into the features.
type coder struct {
	t       *Table
	survey  *survey
	source  Schema
	cells   *cellReader
	columns []codedColumn
	words   []codedWord
	// unseen lists each column's levels that have no feature.
	unseen map[int32]map[string]bool
}

type codedColumn struct {
	// feature is the column's first, or -1 if it is left out.
	feature int32
	// numbers gives the feature of each level that is a number. It is nil unless the column is categorical.
	numbers map[float64]int32
}

// codedWord is the entry that a word becomes.
type codedWord struct {
	feature int32 // -1 for none
	isGap   bool  // among numbers
}

// newCoder applies data.missing to the table, and gives it the Schema of its features. It returns
// nil where those are the source matrix x as it is.
func (r request) newCoder(t *Table, x kernel.Matrix) (*coder, error) {
	s, source := r.survey, r.sourceSchema(t)
	var lacking []int32
	counts := s.featureGaps(source.FeatureNamer())
	if r.missing() == MissingDrop {
		lacking = s.rowsWithGaps(x)
	} else if counts != nil {
		t.Notes, counts = append(t.Notes, fmt.Sprintf("%s: %s (%s)", t.Name, FilledNote, listGaps(counts))), nil
	}
	var err error
	if r.trained != nil || x == nil {
		err = r.setAside(t, lacking, counts)
	} else if err = t.dropRows(lacking, counts); err == nil && (s.changesColumns() || r.missing() == MissingMean) {
		t.Schema, err = r.fitSchema(t, x)
	}
	if r.trained != nil {
		t.Schema.Features, t.Schema.Categorical, t.Schema.Means = r.trained.Features, r.trained.Categorical, r.trained.Means
	} else if r.missing() != MissingRefuse {
		t.Schema.Missing = r.missing()
	}
	if err != nil || x == nil || t.kept == nil && !s.changesColumns() {
		return nil, err
	}
	c := &coder{t: t, survey: s, source: source, cells: newCellReader(x, s.where((*surveyed).isCategorical)), unseen: map[int32]map[string]bool{}}
	c.assignFeatures()
	if r.missing() == MissingMean && len(s.withGaps()) > 0 {
		t.gaps = &gaps{means: t.Schema.Means}
	}
	return c, nil
}

func (c *coder) assignFeatures() {
	s, categorical := c.survey, c.t.Schema.Categorical
	c.columns, c.words = make([]codedColumn, c.source.Features), slices.Repeat([]codedWord{{feature: -1}}, len(s.words))
	next := int32(0)
	for j := range c.columns {
		c.columns[j].feature = next
		switch found := s.columns[int32(j)]; {
		case found == nil:
			next++
		case found.isID:
			c.columns[j].feature = -1
		case found.isCategorical():
			c.assignLevels(j, found, categorical[0])
			next, categorical = next+int32(categorical[0].features()), categorical[1:]
		default:
			for _, code := range found.gaps {
				c.words[code] = codedWord{next, true}
			}
			next++
		}
	}
}

func (c *coder) assignLevels(j int, found *surveyed, column Categorical) {
	levels, numbers := newLabelFinder(column.Levels), map[float64]int32{}
	for k, level := range column.Levels {
		if v, isNumber := number.Parse([]byte(level), '.'); isNumber {
			numbers[v] = int32(column.First + k)
		}
	}
	c.columns[j].numbers = numbers
	for _, code := range found.words {
		text := c.survey.words[code].text
		k, exact := levels.exact[text]
		if !exact {
			k = levels.findLabel(text)
		}
		if k != notFound {
			c.words[code].feature = int32(column.First + k)
		}
	}
	for _, code := range found.gaps {
		if column.Missing {
			c.words[code].feature = int32(column.First + len(column.Levels))
		}
	}
}

// row adds the features of the table's row i to a block.
func (c *coder) row(b *block, i int) error {
	index, values := c.cells.row(c.t.FileRow(i))
	for k, j := range index {
		column, v := &c.columns[j], values[k]
		code, isWord := unbox(v)
		switch {
		case column.feature < 0:
		case isWord && c.words[code].isGap:
			if g := c.t.gaps; g != nil {
				g.cells = append(g.cells, i*len(g.means)+int(column.feature))
				b.add(column.feature, g.means[column.feature])
			}
		case isWord && c.words[code].feature >= 0:
			b.add(c.words[code].feature, 1)
		case isWord:
			c.addUnseen(i, j, c.survey.words[code].text)
		case column.numbers == nil:
			b.add(column.feature, v)
		default:
			if feature, known := column.numbers[v]; known {
				b.add(feature, 1)
			} else {
				c.addUnseen(i, j, spellNumber(v))
			}
		}
	}
	if g := c.t.gaps; g != nil {
		g.lengths = append(g.lengths, length(b.value[b.start(len(b.ends)):]))
	}
	return nil
}

func (c *coder) addUnseen(row int, j int32, level string) {
	if _, isEmpty := slices.BinarySearch(c.t.Unpredicted, int32(row)); isEmpty || c.t.weight(row) == 0 && !c.survey.predicting {
		return
	}
	if c.unseen[j] == nil {
		c.unseen[j] = map[string]bool{}
	}
	if level == "" {
		level = missingLevel
	}
	c.unseen[j][level] = true
}

// write passes the rows of features to a sink.
func (c *coder) write(ctx context.Context, to func(*block) error) error {
	rows, cols := c.cells.rows, c.t.Schema.Features
	if c.t.kept != nil {
		rows = len(c.t.kept)
	}
	err := rowSource{name: c.t.Name, rows: rows, cols: cols, row: c.row}.reader("", layout{}, cols).each(ctx, to)
	name := c.source.FeatureNamer()
	for _, j := range slices.Sorted(maps.Keys(c.unseen)) {
		c.t.Notes = append(c.t.Notes, fmt.Sprintf("%s: %q has levels that the training data lacked, which add nothing to a prediction: %s",
			c.t.Name, name(int(j)), fault.List(slices.Sorted(maps.Keys(c.unseen[j])))))
	}
	return err
}

// matrix gives the features in memory. The source matrix must not be used again.
func (c *coder) matrix(ctx context.Context) (kernel.Matrix, error) {
	dense, isDense := c.cells.x.(*kernel.Dense)
	if whole := c.t.kept == nil && len(c.survey.withGaps()) == 0; c.t.Schema.Categorical == nil && (whole || isDense) {
		x := withoutColumns(c.cells.x, c.survey.where(func(s *surveyed) bool { return s.isID }))
		if !whole {
			c.t.closeGaps(dense)
		}
		return x, nil
	}
	rows := newBuilder(c.t.Name, Share{Ranks: 1})
	if err := c.write(ctx, rows.add); err != nil {
		return nil, err
	}
	return rows.finish(c.t.Schema.Features)
}

// FilledNote is in the note on what data.missing=mean has filled in.
const FilledNote = "missing cells take the training mean, or a level of their own"
