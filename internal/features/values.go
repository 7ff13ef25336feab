package features

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Numbers reads a file or list that gives some features a number, which accept may refuse. The others get
// the default. A level's own line goes before its column's.
func Numbers(path, heading string, names *Names, otherwise float64, accept func(float64) error) ([]float64, error) {
	entries, err := Read(path, heading, names)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return (b.End - b.First) - (a.End - a.First) })
	numbers, given := slices.Repeat([]float64{otherwise}, len(names.names)), map[Span]float64{}
	for _, e := range entries {
		if e.IsBlank() && math.IsInf(otherwise, 0) { // no bound
			continue
		}
		x, err := e.Number()
		if err != nil {
			return nil, err
		}
		if earlier, twice := given[e.Span]; twice && earlier != x {
			return nil, fmt.Errorf("%s: %s is listed twice, with %v and %v", e.Where, e.Name, earlier, x)
		}
		if err := accept(x); err != nil {
			return nil, fmt.Errorf("%s: %s has %v; %w", e.Where, e.Name, x, err)
		}
		given[e.Span] = x
		for j := e.First; j < e.End; j++ {
			numbers[j] = x
		}
	}
	return numbers, nil
}

// Groups reads a file of feature,group or a list, unless path is empty. The features of a column that it
// leaves out form a group of their own. A feature may be in several groups.
func Groups(path string, names func() *Names, columns []Span) (groups [][]int, err error) {
	var entries []Entry
	if path != "" {
		if entries, err = Read(path, "group", names()); err != nil {
			return nil, err
		}
	}
	places, spellings, listed := map[string]int{}, map[string]string{}, map[int]bool{}
	for _, e := range entries {
		if e.IsBlank() {
			return nil, fmt.Errorf("%s: %s has no group; give it one, or remove the line", e.Where, e.Name)
		}
		label := norm.NFC.String(e.Value)
		if x, err := strconv.ParseFloat(label, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
			label = strconv.FormatFloat(x, 'f', -1, 64) // 1 and 1.0 are one group
		}
		if _, known := places[label]; !known {
			// In the shortest labels case carries meaning, as in the data's own.
			plain := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(label)), ".")
			if other, alike := spellings[plain]; alike && len(plain) > 2 {
				return nil, fmt.Errorf("%s: the groups %q and %q may be meant as one; spell them alike, or name them apart", e.Where, other, label)
			}
			spellings[plain] = label
			places[label], groups = len(groups), append(groups, nil)
		}
		for j := e.First; j < e.End; j++ {
			groups[places[label]], listed[j] = append(groups[places[label]], j), true
		}
	}
	for k, group := range groups {
		slices.Sort(group)
		groups[k] = slices.Compact(group)
	}
	for _, column := range columns {
		var group []int
		for j := column.First; j < column.End; j++ {
			if !listed[j] {
				group = append(group, j)
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups, nil
}
