package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/admmhost/admmhost/internal/fault"
)

// Categorical is a column that gives a feature for each of its levels: 1 in the rows that have the
// level, and 0 in the others.
type Categorical struct {
	// Name is the column's, or empty where the file gave none.
	Name string `json:"name,omitempty"`
	// First is the feature of the first level, from 0. Those of the others follow it.
	First  int      `json:"first"`
	Levels []string `json:"levels"`
	// Missing says that one more feature stands for a missing cell.
	Missing bool `json:"missing,omitempty"`
}

const missingLevel = "(missing)"

func (c Categorical) features() int {
	if c.Missing {
		return len(c.Levels) + 1
	}
	return len(c.Levels)
}

func (c Categorical) isLike(other Categorical) bool {
	return c.First == other.First && c.Missing == other.Missing && slices.Equal(c.Levels, other.Levels)
}

// categoricalColumns gives the place of each of the Categorical among the source's features.
func (s Schema) categoricalColumns() []int32 {
	columns, extra := make([]int32, len(s.Categorical)), 0
	for k, c := range s.Categorical {
		columns[k], extra = int32(c.First-extra), extra+c.features()-1
	}
	return columns
}

// source describes the file's own columns: each categorical one is a single feature.
func (s Schema) source() Schema {
	source, next := s, 0
	source.Categorical, source.Means = nil, nil
	if s.Names != nil && s.Categorical != nil {
		source.Names = []string{}
		for _, c := range s.Categorical {
			source.Names, next = append(append(source.Names, s.Names[next:c.First]...), c.Name), c.First+c.features()
		}
		source.Names = append(source.Names, s.Names[next:]...)
	}
	for _, c := range s.Categorical {
		source.Features -= c.features() - 1
	}
	return source
}

// SourceNames returns for every feature the name of the column that it came from.
func (s Schema) SourceNames() []string {
	return s.expand(s.source().FeatureNames(), func(column, _ string) string { return column })
}

func levelName(column, level string) string { return column + "=" + level }

// expand turns the names of the source's features into one for each feature.
func (s Schema) expand(columns []string, name func(column, level string) string) []string {
	if s.Categorical == nil {
		return columns
	}
	names, next := make([]string, 0, s.Features), int32(0)
	for k, j := range s.categoricalColumns() {
		names, next = append(names, columns[next:j]...), j+1
		for _, level := range s.Categorical[k].Levels {
			names = append(names, name(columns[j], level))
		}
		if s.Categorical[k].Missing {
			names = append(names, name(columns[j], missingLevel))
		}
	}
	return append(names, columns[next:]...)
}

func (s Schema) hasSoundLevels() bool {
	next := 0
	for _, c := range s.Categorical {
		if c.First < next || c.First > s.Features || c.features() == 0 {
			return false
		}
		next = c.First + c.features()
	}
	return next <= s.Features && (s.Means == nil || len(s.Means) == s.Features) && slices.Contains([]string{"", MissingDrop, MissingMean}, s.Missing)
}

// declared lists in order the source's features that are categorical whatever they hold: those of the
// training file, or those that data.categorical names.
func (r request) declared(file string, source Schema) ([]int32, error) {
	if r.trained != nil {
		return r.trained.categoricalColumns(), nil
	}
	var features []int32
	named, taken := newFinder(nil), takenNumbers(source.Others)
	if len(r.opts.Categorical) > 0 {
		named = newFinder(source.Names)
	}
	for _, name := range r.opts.Categorical {
		j := named.find(name)
		if number, err := strconv.Atoi(name); j == notFound && err == nil {
			if before, isOther := slices.BinarySearch(taken, number); !isOther {
				j = number - source.IndexBase - before
			}
		}
		if j < 0 || j >= source.Features {
			return nil, fault.Input("data.categorical: %q is not among the features of %s, which are %s", name, file, fault.List(source.FeatureNames()))
		}
		features = append(features, int32(j))
	}
	return union(features, nil), nil
}

// spelling is one way in which a column writes a level.
type spelling struct {
	text string
	rows int
}

// sortLevels orders a column's levels as labels are. With merge, the spellings of one label are one
// level, spelt as in most rows, and a pair of them is returned too.
func sortLevels(spellings []spelling, merge bool) (levels, merged []string) {
	slices.SortFunc(spellings, func(a, b spelling) int { return cmp.Or(cmp.Compare(b.rows, a.rows), cmp.Compare(a.text, b.text)) })
	var found labelled
	first := map[string]string{}
	for _, s := range spellings {
		l, key := label{text: s.text, value: math.NaN(), present: true}, s.text
		if v, isNumber := labelValue(s.text); isNumber {
			l.value = v
			if merge {
				key = spellNumber(v)
			}
		} else if merge {
			key = mergeKey(s.text)
		}
		if usual, known := first[key]; !known {
			first[key], found.labels = s.text, append(found.labels, l)
		} else if merged == nil && math.IsNaN(l.value) {
			merged = []string{usual, s.text}
		}
	}
	return texts(found.sorted()), merged
}
