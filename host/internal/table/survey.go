package table

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/admmhost/admmhost/host/internal/format"
)

// survey gathers, as the blocks pass, all about a file that is not a plain number.
type survey struct {
	lexicon
	// hasText says that some feature's column may hold no numbers at all.
	hasText bool
	// typed says that the file tells text from numbers and nulls, so a word is taken as it is.
	typed bool
	// predicting says that a row of weight 0 counts too.
	predicting bool
	// coded lists the features that the data themselves say are categorical.
	coded []int32
	// places gives each feature's column in the file, from 0, where messages count otherwise than the Schema.
	places []int

	tallies []tally // by word
	// rows counts those that were parsed, and passed the broken and the empty ones too.
	rows, passed int
	// excused counts each column's missing cells in training rows of weight 0, which became zeros.
	excused map[int32]int
	ids     []*idColumn
	broken  brokenRows
	empty   []int32 // rows without any cell, in a file to predict from
	byLine  bool    // a tally's place is a line of text, not a row
	sample  block   // the entries of the first block with a word

	// columns holds those that have words or are declared categorical, once the file has been read.
	columns map[int32]*surveyed
}

func newSurvey(predicting bool) *survey {
	return &survey{predicting: predicting, excused: map[int32]int{}}
}

// tally counts a word's cells, and says where the first is.
type tally struct{ count, first int }

// surveyed is what one column holds besides numbers.
type surveyed struct {
	// words and gaps list numbers in the lexicon, in the order in which the file first has them.
	words, gaps         []int
	wordCells, gapCells int
	numberCells         int
	declared, isID      bool
}

// isCategorical holds for a column that has passed the checks.
func (c *surveyed) isCategorical() bool { return !c.isID && (c.declared || c.wordCells > 0) }

// add looks at a block. With excuse, the missing cells of its rows of weight 0 become zeros.
func (s *survey) add(b *block, excuse bool) error {
	if b.hasNaN {
		s.boxNaNs(b)
	}
	if b.hasWords {
		if s.sample.index == nil {
			s.sample.index, s.sample.value = slices.Clone(b.index), slices.Clone(b.value)
		}
		s.count(b, excuse && b.cells.weights != nil)
	}
	for _, id := range s.ids {
		id.add(b)
	}
	for _, i := range b.empty {
		s.empty = append(s.empty, int32(s.passed)+i)
	}
	s.rows, s.passed = s.rows+len(b.ends)-len(b.broken)-len(b.empty), s.passed+len(b.ends)
	return s.broken.add(b.broken)
}

// boxNaNs makes words of the NaNs in an array.
func (s *survey) boxNaNs(b *block) {
	for k, v := range b.value {
		if math.IsNaN(v) {
			b.value[k], _ = s.value(word{column: b.index[k]})
		}
	}
	b.hasWords = true
}

func (s *survey) count(b *block, excuse bool) {
	s.byLine = b.lineOf != nil
	for i, end := range b.ends {
		absent, place := excuse && b.cells.weights.values[i] == 0, 0
		for k := b.start(i); k < end; k++ {
			code, isWord := unbox(b.value[k])
			if !isWord {
				continue
			}
			if absent && format.IsMissing([]byte(s.text(code))) {
				b.value[k] = 0
				s.excused[b.index[k]]++
				continue
			}
			if code >= len(s.tallies) {
				s.tallies = append(s.tallies, make([]tally, code+1-len(s.tallies))...)
			}
			t := &s.tallies[code]
			if t.count++; t.count == 1 {
				if place == 0 {
					place = b.place(i, s.passed)
				}
				t.first = place
			}
		}
	}
	if excuse {
		b.dropZeros()
	}
}

// finish sorts each column's words from its gaps. Trained is nil for a training file.
func (s *survey) finish(declared []int32, trained *Schema) {
	s.columns = map[int32]*surveyed{}
	for _, j := range declared {
		s.column(j).declared = true
	}
	for _, j := range s.coded {
		s.column(j).declared = s.column(j).declared || trained == nil
	}
	var codes []int
	for code, t := range s.tallies {
		if t.count > 0 {
			codes = append(codes, code)
		}
	}
	slices.SortFunc(codes, func(a, b int) int { return cmp.Compare(s.tallies[a].first, s.tallies[b].first) })
	isGap := s.gapTest(declared, trained)
	for _, code := range codes {
		w, count := s.words[code], s.tallies[code].count
		if c := s.column(w.column); isGap(w) {
			c.gaps, c.gapCells = append(c.gaps, code), c.gapCells+count
		} else {
			c.words, c.wordCells = append(c.words, code), c.wordCells+count
		}
	}
	for j, c := range s.columns {
		c.numberCells = s.rows - c.wordCells - c.gapCells - s.excused[j]
	}
}

// gapTest tells the words that stand for no value. A dash is a level where a plus is one too.
func (s *survey) gapTest(declared []int32, trained *Schema) func(word) bool {
	return func(w word) bool {
		switch {
		case w.text == "" || !format.IsMissing([]byte(w.text)):
			return w.text == ""
		case trained != nil:
			k, isCategorical := slices.BinarySearch(declared, w.column)
			return !isCategorical || !slices.Contains(trained.Categorical[k].Levels, w.text)
		}
		_, hasPlus := s.codes[word{w.column, "+"}]
		return !s.typed && (w.text != "-" || !hasPlus)
	}
}

func (s *survey) column(j int32) *surveyed {
	if s.columns[j] == nil {
		s.columns[j] = &surveyed{}
	}
	return s.columns[j]
}

// where lists in order the columns that pass a test.
func (s *survey) where(test func(*surveyed) bool) []int32 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.columns)), func(j int32) bool { return !test(s.columns[j]) })
}

// withGaps lists the features' columns that have missing cells.
func (s *survey) withGaps() []int32 {
	return s.where(func(c *surveyed) bool { return c.gapCells > 0 && !c.isID })
}

// changesColumns reports whether some column is not a feature as it is.
func (s *survey) changesColumns() bool {
	return len(s.where(func(c *surveyed) bool { return c.isID || c.isCategorical() || c.gapCells > 0 })) > 0
}
