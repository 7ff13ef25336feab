package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// idColumn is a feature whose name says that it may only number the rows.
type idColumn struct {
	feature int32
	// certain says that the name means nothing else, as "No" or "lipid" may.
	certain bool
	// values are the bits of its cells, until one is a fraction.
	values       []uint64
	hasFractions bool
}

// watchIDs has the survey keep the cells of a training file's columns that are named as ids.
func (r request) watchIDs(l layout) {
	if r.trained != nil || r.opts.KeepIDs || r.isMatrix() {
		return
	}
	names := slices.Clone(l.names)
	for _, c := range l.others {
		names = append(names, c.Name)
	}
	r.survey.ids = slices.DeleteFunc(findIDs(names), func(id *idColumn) bool { return int(id.feature) >= len(l.names) })
	if len(r.survey.ids) == 0 {
		r.survey.ids = nil
	}
}

// findIDs lists the columns that are named as ids.
func findIDs(names []string) (ids []*idColumn) {
	for j, name := range names {
		lower := strings.ToLower(name)
		stem, endsInID := strings.CutSuffix(lower, "id")
		before, _ := utf8.DecodeLastRuneInString(name[:max(0, len(name)-2)])
		certain := endsInID && (stem == "" || !unicode.IsLetter(before) || unicode.IsLower(before) && name[len(name)-2] == 'I')
		if endsInID || slices.Contains(rowNumberNames, lower) || isFromR(names, j) {
			ids = append(ids, &idColumn{feature: int32(j), certain: certain})
		}
	}
	return ids
}

var rowNumberNames = []string{"index", "idx", "row", "rownumber", "row_number", "rownum", "no", "no.", "nr", "obs", "sno", "s.no"}

// isFromR knows the X that read.csv calls the row names of write.csv, and X.1 when it happens again.
// Beside a Y or a Z it is likelier a variable.
func isFromR(names []string, j int) bool {
	twice := len(names) > 1 && names[0] == "X.1" && names[1] == "X"
	return (j == 0 && names[0] == "X" || j < 2 && twice) && !slices.Contains(names, "Y") && !slices.Contains(names, "Z")
}

func (id *idColumn) add(b *block) {
	for i := 0; i < len(b.ends) && !id.hasFractions; i++ {
		v, from := 0.0, b.start(i)
		if k, stored := slices.BinarySearch(b.index[from:b.ends[i]], id.feature); stored {
			v = b.value[from+k]
		}
		id.values = append(id.values, math.Float64bits(v))
		if id.hasFractions = math.Abs(v-math.Trunc(v)) > 0; id.hasFractions {
			id.values = nil
		}
	}
}

// counts reports whether the column runs 1, 2, 3 or 0, 1, 2.
func (id *idColumn) counts() bool {
	first := math.Float64frombits(id.values[0])
	for i, bits := range id.values {
		if math.Float64frombits(bits) != first+float64(i) {
			return false
		}
	}
	return first == 0 || first == 1
}

// isDistinct sorts the values.
func (id *idColumn) isDistinct() bool {
	slices.Sort(id.values)
	return len(slices.Compact(id.values)) == len(id.values)
}

// judgeIDs marks the columns that only number the rows, and returns notes on them and on doubtful ones.
// The last feature stays, whatever it holds.
func (s *survey) judgeIDs(t *Table) (notes []string) {
	const fewestRows = 3
	left := t.Schema.Features
	for _, id := range s.ids {
		c, name := s.column(id.feature), t.Schema.Names[id.feature]
		if id.hasFractions || len(id.values) < fewestRows || c.declared || left == 1 {
			continue
		}
		isText := c.wordCells > 0 && c.numberCells == 0
		counts := id.counts()
		switch distinct := counts || s.hasSurplus(id.feature) || id.isDistinct(); {
		case counts || distinct && (id.certain || isText):
			c.isID, left = true, left-1
			keep := "data.keep_ids=true"
			if c.wordCells > 0 {
				keep = fmt.Sprintf("data.categorical=[%q]", name)
			}
			notes = append(notes, fmt.Sprintf("%s: %q is a row id, and is left out; %s keeps it", t.Name, name, keep))
		case c.wordCells == 0 && (id.certain || distinct && !strings.HasSuffix(name, "id")):
			notes = append(notes, fmt.Sprintf("%s: %q looks like an id, but is fitted as a number; data.ignore leaves it out", t.Name, name))
		}
	}
	s.ids = nil
	return notes
}

func (s *survey) hasSurplus(column int32) bool {
	_, has := s.codes[word{column, surplus}]
	return has
}
