package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// rowsWithGaps lists the rows of the source matrix that lack a feature.
func (s *survey) rowsWithGaps(x kernel.Matrix) (rows []int32) {
	columns := s.withGaps()
	if len(columns) == 0 {
		return nil
	}
	isGap := make([]bool, len(s.words))
	for _, j := range columns {
		for _, code := range s.columns[j].gaps {
			isGap[code] = true
		}
	}
	cells := newCellReader(x, nil)
	for i := range cells.rows {
		if _, values := cells.row(i); slices.ContainsFunc(values, func(v float64) bool {
			code, isWord := unbox(v)
			return isWord && isGap[code]
		}) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// dropRows removes the cells of a training table's incomplete rows, given those that lack a feature.
func (t *Table) dropRows(lacking []int32, counts []gapCount) error {
	others, otherCounts := t.cellGaps(anyColumn)
	lacking, counts = union(lacking, others), append(counts, otherCounts...)
	switch len(lacking) {
	case 0:
		return nil
	case t.Rows:
		return noCompleteRow(t.Name, counts)
	}
	t.noteRows(len(lacking), "have missing values, and are dropped", counts)
	t.kept = slices.DeleteFunc(kernel.RowNumbers(t.Rows), func(i int32) bool {
		_, dropped := slices.BinarySearch(lacking, i)
		return dropped
	})
	t.Rows, t.TotalRows = len(t.kept), len(t.kept)
	t.setCells(t.cells.pick(t.kept))
	return checkWeights(t.Name, t.Weights)
}

// census is what the rows that count have of each level and number.
type census struct {
	words   []int                     // rows, by word
	numbers map[int32]map[float64]int // rows, by categorical column and value
	means   meanSums                  // nil unless gaps are filled
}

func (r request) takeCensus(t *Table, x kernel.Matrix, categorical []int32) census {
	c := census{words: make([]int, len(r.survey.words)), numbers: map[int32]map[float64]int{}}
	if r.missing() == MissingMean {
		c.means = make(meanSums, t.Schema.Features)
	} else if len(categorical) == 0 {
		return c
	}
	numbers := make([]map[float64]int, t.Schema.Features)
	for _, j := range categorical {
		numbers[j] = map[float64]int{}
		c.numbers[j] = numbers[j]
	}
	cells, total := newCellReader(x, categorical), 0.0
	for i := range t.Rows {
		weight := t.weight(i)
		if weight == 0 {
			continue
		}
		total += weight
		index, values := cells.row(t.FileRow(i))
		for k, j := range index {
			code, isWord := unbox(values[k])
			switch {
			case isWord:
				if c.words[code]++; c.means != nil {
					c.means.addGap(j, weight)
				}
			case numbers[j] != nil:
				numbers[j][values[k]]++
			case c.means != nil:
				c.means.add(j, weight, values[k])
			}
		}
	}
	c.means.finish(total)
	return c
}

// fitSchema gives the Schema of a training table's features, from that of its source matrix.
func (r request) fitSchema(t *Table, x kernel.Matrix) (Schema, error) {
	s, source := r.survey, t.Schema
	found := r.takeCensus(t, x, s.where((*surveyed).isCategorical))
	schema, name, number := source, source.FeatureNamer(), source.featureNumberer()
	schema.Features, schema.Others = 0, slices.Clone(source.Others)
	var columns, described []string
	for j := range source.Features {
		c, own := s.columns[int32(j)], ""
		if source.Names != nil {
			own = source.Names[j]
		}
		features, mean := 1, 0.0
		switch {
		case c != nil && c.isID:
			schema.Others = append(schema.Others, Column{Name: own, Number: number(j), Role: RoleIgnore})
			continue
		case c != nil && c.isCategorical():
			column, merged := s.levelsOf(int32(j), found)
			column.Name, column.First, features = own, schema.Features, column.features()
			if features == 0 {
				return schema, fault.Input("%s: %q has no level in the rows that have weight", t.Name, name(j))
			}
			if merged != nil {
				t.Notes = append(t.Notes, fmt.Sprintf("%s: in %q, different spellings such as %s are taken as one level", t.Name, name(j), fault.List(merged)))
			}
			schema.Categorical, described = append(schema.Categorical, column), append(described, name(j))
		case found.means != nil:
			mean = found.means[j].sum
		}
		if schema.Features += features; schema.Features > MaxFeatures {
			return schema, fault.Input("%s: its levels give more than the limit of %d features", t.Name, MaxFeatures)
		}
		if found.means != nil {
			schema.Means = append(schema.Means, slices.Repeat([]float64{mean}, features)...)
		}
		if source.Names != nil {
			columns = append(columns, own)
		}
	}
	if firstNotFinite(schema.Means) >= 0 {
		return schema, fault.Input("%s: a column's mean overflows; scale its values down", t.Name)
	}
	if source.Names != nil {
		schema.Names = schema.expand(columns, levelName)
	}
	if described != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: each level of these columns is a feature: %s", t.Name, fault.List(described)))
	}
	return schema, nil
}

// levelsOf gives the levels of a categorical column, and any two spellings that it has of one.
func (s *survey) levelsOf(j int32, found census) (column Categorical, merged []string) {
	var spellings []spelling
	for _, code := range s.columns[j].words {
		if rows := found.words[code]; rows > 0 {
			spellings = append(spellings, spelling{s.words[code].text, rows})
		}
	}
	for v, rows := range found.numbers[j] {
		spellings = append(spellings, spelling{spellNumber(v), rows})
	}
	column.Levels, merged = sortLevels(spellings, !s.typed)
	column.Missing = slices.ContainsFunc(s.columns[j].gaps, func(code int) bool { return found.words[code] > 0 })
	return column, merged
}

// meanSums finds the weighted means of the cells that are there. Zeros need not be added.
type meanSums []meanSum

type meanSum struct {
	// sum becomes the mean. Its rounding is kept, so that a constant column stays so once it is filled.
	sum, rounding float64
	absent        float64 // the weight of the gaps
}

func (m meanSums) add(j int32, weight, v float64) {
	c, term := &m[j], float64(weight*v) // not fused with the sums below
	sum := c.sum + term
	part := sum - c.sum
	c.sum, c.rounding = sum, c.rounding+(c.sum-(sum-part))+(term-part)
}

func (m meanSums) addGap(j int32, weight float64) { m[j].absent += weight }

// finish takes the weight of all the rows. A column without values gets the mean 0.
func (m meanSums) finish(total float64) {
	for j, c := range m {
		m[j].sum = (c.sum + c.rounding) / math.Max(total-c.absent, math.SmallestNonzeroFloat64)
	}
}
