package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
)

// brokenRow is a row that could not be parsed. Those with one cause share a line of the message.
type brokenRow struct {
	// cause is the file's column, from 0, or one of those below.
	cause int
	err   error
}

const (
	wholeRow = -1 - iota
	lastOfRows
)

// brokenRows keeps the first row of each cause, and counts the others.
type brokenRows struct {
	first []brokenRow
	more  map[int]int
	total int
}

// add refuses a file once so many rows are broken that the rest would tell nothing new.
func (r *brokenRows) add(rows []brokenRow) error {
	const hopeless = 1000
	for _, row := range rows {
		if r.more == nil {
			r.more = map[int]int{}
		}
		if _, known := r.more[row.cause]; known {
			r.more[row.cause]++
		} else {
			r.first, r.more[row.cause] = append(r.first, row), 0
		}
	}
	if r.total += len(rows); r.total > hopeless {
		return refusal(r.lines(), "reading stopped there")
	}
	return nil
}

func (r *brokenRows) lines() (lines []string) {
	for _, row := range r.first {
		line := row.err.Error()
		if more := r.more[row.cause]; more > 0 {
			line += fmt.Sprintf(" (and %d more such)", more)
		}
		lines = append(lines, line)
	}
	return lines
}

// mostFaults are listed, and the rest counted.
const mostFaults = 40

// refusal makes one message of a file's faults: one line, or an indented one for each and a last
// remark. It is nil without faults.
func refusal(faults []string, remark string) error {
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return fault.Input("%s", faults[0])
	}
	lines := slices.Clone(faults[:min(mostFaults, len(faults))])
	if len(faults) > mostFaults {
		lines = append(lines, fmt.Sprintf("and %d more", len(faults)-mostFaults))
	}
	if remark != "" {
		lines = append(lines, remark)
	}
	return fault.Input("the data have %d faults:\n  %s", len(faults), strings.Join(lines, "\n  "))
}

// checkFile reports every fault of a file that has been read.
func (r request) checkFile(t *Table) error {
	s := r.survey
	faults := s.broken.lines()
	var unusable []string
	source := r.sourceSchema(t)
	review := columnReview{request: r, file: t.Name, name: source.FeatureNamer(), number: source.featureNumberer(), named: source.Names != nil}
	for _, j := range s.where(func(c *surveyed) bool { return !c.isID }) {
		if line := review.fault(j); line != "" {
			faults, unusable = append(faults, line), append(unusable, review.name(int(j)))
			delete(s.columns, j) // its gaps are beside the point
		}
	}
	if line := review.gapFault(t); line != "" {
		faults = append(faults, line)
	}
	if len(unusable) < 2 || len(unusable) > mostFaults || r.Schema != nil {
		return refusal(faults, "")
	}
	return refusal(faults, extended("data.ignore", r.opts.Ignore, unusable...)+" leaves out all the columns at fault")
}

// extended spells a list setting with more items, so that following it undoes nothing.
func extended(key string, given []string, more ...string) string {
	var items []string
	for _, item := range slices.Concat(given, more) {
		items = append(items, fmt.Sprintf("%q", item))
	}
	return key + "=[" + strings.Join(items, ",") + "]"
}
