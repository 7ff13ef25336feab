package docs_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	// varying matches what differs between machines and runs: a time, a count of passes, a gap, and the
	// mean nonzeros of folds, some of whose weights are 0 only to within the tolerance.
	varying = regexp.MustCompile(`[\d.]+ m?s\b|\d+ pass(es)?\b|(at most|about) \d\.\de[-+]\d+|with [\d.]+ nonzero`)
	decimal = regexp.MustCompile(`\d+\.\d+(?:e[-+]\d+)?`)
	spaces  = regexp.MustCompile(`[ \t]+`)
)

// agreement is how closely a decimal must match. A solve to six digits in the objective leaves
// about three in the weights.
const agreement = 0.01

// shows reports whether the output has the line that a page quotes.
func shows(printed, line string) bool {
	steady := func(text string) string { return spaces.ReplaceAllString(varying.ReplaceAllString(text, "…"), " ") }
	line = steady(strings.TrimSpace(line))
	words, quoted := decimal.Split(line, -1), decimal.FindAllString(line, -1)
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	pattern := regexp.MustCompile(strings.Join(words, "("+decimal.String()+")"))
	for _, match := range pattern.FindAllStringSubmatch(steady(printed), -1) {
		if slices.EqualFunc(quoted, match[1:], near) {
			return true
		}
	}
	return false
}

func near(quoted, printed string) bool {
	want, _ := strconv.ParseFloat(quoted, 64)
	got, _ := strconv.ParseFloat(printed, 64)
	return math.Abs(got-want) <= agreement*want
}

func TestQuotedOutputMayDifferOnlyInWhatVaries(t *testing.T) {
	const printed = "status     converged after 1 pass in 0.349 ms\nweights    5 of 10 nonzero\nlargest    sex  -4.31949\n"
	for line, want := range map[string]bool{
		"status  converged after 3 passes in 2 s":     true,
		"status  max_passes after 1 pass in 0.349 ms": false,
		"weights 6 of 10 nonzero":                     false,
		"sex -4.32":                                   true,
		"sex -4.2":                                    false,
		"sex 4.31949":                                 false,
	} {
		if shows(printed, line) != want {
			t.Errorf("shows(%q) is not %v", line, want)
		}
	}
}
