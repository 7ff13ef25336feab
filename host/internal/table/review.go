package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/admmhost/admmhost/host/internal/format"
)

// columnReview judges the features' columns that hold more than numbers.
type columnReview struct {
	request
	file   string
	named  bool
	name   func(feature int) string
	number func(feature int) int
}

// at names the first cell with a word.
func (r columnReview) at(code int) string {
	s := r.survey
	j, place := int(s.words[code].column), s.tallies[code].first
	number := r.number(j)
	if s.places != nil {
		number = s.places[j] + 1
	}
	column := fmt.Sprintf("column %d", number)
	if r.named {
		column += fmt.Sprintf(" (%.40q)", r.name(j))
	}
	if s.byLine {
		return fmt.Sprintf("%s:%d: %s", r.file, place, column)
	}
	return fmt.Sprintf("%s: row %d, %s", r.file, place, column)
}

// fault says what is wrong with a column and what helps, or is empty.
func (r columnReview) fault(j int32) string {
	s := r.survey
	c, name := s.columns[j], r.name(int(j))
	leaveOut := "leave the column out with " + extended("data.ignore", r.opts.Ignore, name)
	asLevels := "give each value a weight of its own with " + extended("data.categorical", r.opts.Categorical, name)
	switch {
	case c.wordCells == 0 && c.numberCells == 0 && c.gapCells > 0 && r.Schema == nil && s.rows > 1:
		return fmt.Sprintf("%s has no value in any row; %s", r.at(c.gaps[0]), leaveOut)
	case c.wordCells == 0:
		return ""
	case c.declared && s.hasSurplus(j):
		return fmt.Sprintf("%s has more than the limit of %d levels", r.at(c.words[0]), MaxLevels)
	case c.declared:
		return ""
	case r.Schema != nil:
		return r.notNumber(c) + ", and the training data had numbers there; correct it"
	case r.isMatrix():
		return r.notNumber(c) + "; correct it, or " + leaveOut
	case c.numberCells > 0 && c.wordCells > c.numberCells && s.hasManyWords(c): // free text, which may hold any number
	case c.numberCells > 0 && c.wordCells > c.numberCells && r.textFault(c) == "":
		return fmt.Sprintf("%s has text such as %.40q, but a number in %d rows; correct those, %s, or %s", r.at(c.words[0]), s.words[c.words[0]].text, c.numberCells, asLevels, leaveOut)
	case c.numberCells > 0 && s.looksCoded(j) && !format.IsInfinite([]byte(s.words[c.words[0]].text)):
		return fmt.Sprintf("%s; correct it (an empty cell or NA is a missing value), %s if the numbers are codes, or %s", r.notNumber(c), asLevels, leaveOut)
	case c.numberCells > 0:
		return r.notNumber(c) + "; correct it, or " + leaveOut
	}
	cause := r.textFault(c)
	if cause == "" {
		return ""
	}
	if !s.hasManyWords(c) {
		cause += asLevels + ", "
	}
	return r.at(c.words[0]) + cause + "or " + leaveOut
}

func (r columnReview) notNumber(c *surveyed) string {
	text, what := r.survey.words[c.words[0]].text, "is not a number"
	if format.IsInfinite([]byte(text)) {
		what = "is infinite"
	}
	line := fmt.Sprintf("%s: %.40q %s", r.at(c.words[0]), text, what)
	if c.wordCells > 1 {
		line += fmt.Sprintf(" (one of %d such cells)", c.wordCells)
	}
	return line
}

// textFault says why a column's words may not be meant as levels, or is empty.
func (r columnReview) textFault(c *surveyed) string {
	s := r.survey
	judged := c.words[:min(len(c.words), 1000)]
	dates, units := 0, map[string]int{}
	for _, code := range judged {
		text := s.words[code].text
		if format.IsDate(text) {
			dates++
		} else if unit, isAmount := format.Unit(text); isAmount || format.IsInfinite([]byte(text)) && len(judged) == 1 {
			units[unit]++
		}
	}
	example := s.words[c.words[0]].text
	if 2*dates > len(judged) {
		return fmt.Sprintf(" holds dates or times such as %.40q; write them as numbers, ", example)
	}
	for unit, count := range units {
		// Two amounts, such as doses, fit alike as numbers and as levels.
		if 2*count > len(judged) && (count > 2 || !strings.ContainsFunc(unit, unicode.IsLetter)) {
			return fmt.Sprintf(" holds numbers as text, such as %.40q; write them as plain numbers, ", example)
		}
	}
	if s.hasManyWords(c) {
		return fmt.Sprintf(" has %d different texts in %d rows, such as %.40q, too many for levels; list it in data.categorical if they are levels all the same, ", len(c.words), c.wordCells, example)
	}
	return ""
}

// hasManyWords reports whether most of a column's words would be the level of one row or two.
func (s *survey) hasManyWords(c *surveyed) bool {
	const few, fewestRows = 20, 4
	words := len(c.words)
	return words == c.wordCells && words >= fewestRows || words > max(few, c.wordCells/2) || words > MaxLevels
}

// looksCoded reports whether a sample of a column's numbers are a few whole ones, and its words no slips
// of the hand: they come again, or have no digit.
func (s *survey) looksCoded(j int32) bool {
	const few = 20
	if c := s.columns[j]; c.wordCells == len(c.words) && strings.ContainsAny(s.words[c.words[0]].text, "0123456789") {
		return false
	}
	distinct := map[float64]bool{}
	for k, v := range s.sample.value {
		if s.sample.index[k] == j && !math.IsNaN(v) {
			distinct[v] = v == math.Trunc(v)
		}
	}
	return len(distinct) > 1 && len(distinct) <= min(few, s.rows/2) && !slices.Contains(slices.Collect(maps.Values(distinct)), false)
}

// gapCount is how many cells a column lacks.
type gapCount struct {
	name  string
	cells int
}

// listGaps names the columns with the most gaps.
func listGaps(counts []gapCount) string {
	const most = 6
	slices.SortStableFunc(counts, func(a, b gapCount) int { return cmp.Compare(b.cells, a.cells) })
	var items []string
	for _, c := range counts[:min(most, len(counts))] {
		items = append(items, fmt.Sprintf("%d in %.40q", c.cells, c.name))
	}
	if len(counts) > most {
		items = append(items, fmt.Sprintf("others in %d more columns", len(counts)-most))
	}
	return strings.Join(items, ", ")
}

// featureGaps counts the missing cells of each feature's column that has any.
func (s *survey) featureGaps(name func(feature int) string) (counts []gapCount) {
	for _, j := range s.withGaps() {
		counts = append(counts, gapCount{name(int(j)), s.columns[j].gapCells})
	}
	return counts
}

// gapFault describes the missing cells that the setting of data.missing does not allow, or is empty.
func (r columnReview) gapFault(t *Table) string {
	s, policy := r.survey, r.missing()
	var first string
	var counts []gapCount
	if columns := s.withGaps(); len(columns) > 0 && (policy == MissingRefuse || policy == MissingMean && r.trained != nil && r.trained.Means == nil) {
		j := slices.MinFunc(columns, func(a, b int32) int {
			return cmp.Compare(s.tallies[s.columns[a].gaps[0]].first, s.tallies[s.columns[b].gaps[0]].first)
		})
		code := s.columns[j].gaps[0]
		first, counts = r.at(code)+": "+describeMissing([]byte(s.words[code].text)), s.featureGaps(r.name)
	}
	remedy := "set data.missing=drop to leave out such rows"
	switch {
	case r.Predicting:
		remedy = "set data.missing=drop to leave the predictions of such rows empty, or train with data.missing=mean"
	case counts != nil && policy == MissingRefuse:
		remedy += ", or data.missing=mean to fill in the features"
	}
	for _, c := range t.namedCells() {
		if len(c.gaps) > 0 && policy == MissingRefuse && (!r.Predicting || c.neededToPredict()) {
			first, counts = cmp.Or(first, c.firstMissing), append(counts, gapCount{c.name, len(c.gaps)})
		}
	}
	switch {
	case counts == nil:
		return ""
	case len(counts) > 1 || counts[0].cells > 1:
		first += " (in all, " + listGaps(counts) + ")"
	}
	return first + "; fill in the values, or " + remedy
}
