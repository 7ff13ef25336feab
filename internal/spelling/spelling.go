// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const separators = "-_ "

// Meant gives the known name of which typed is a likely slip: another letter case or separator, a wrong,
// missing, extra or swapped letter (two in a long name), or a word cut short or spelt out.
func Meant(typed string, known []string) (meant string, found bool) {
	fewest := 0
	for _, name := range known {
		if count, likely := slips(typed, name); likely && (!found || count < fewest) {
			meant, fewest, found = name, count, true
		}
	}
	return meant, found
}

// Ending closes a sentence about an unknown name: with a question if it is a likely slip, and else with a full stop.
func Ending(typed string, known []string) string {
	if meant, found := Meant(typed, known); found {
		return "; did you mean " + meant + "?"
	}
	return "."
}

func slips(typed, name string) (count int, likely bool) {
	const (
		long = 8 // letters, from which two slips leave a name recognisable
		stem = 3 // letters, below which a shared start is chance
	)
	a, b := letters(typed), letters(name)
	count = levenshtein.ComputeDistance(string(a), string(b))
	if count == 2 && isSwap(a, b) {
		count = 1
	}
	shorter := min(len(a), len(b))
	switch {
	case count == 0, count == 1 && max(len(a), len(b)) > 1, count == 2 && shorter >= long:
		return count, true
	case shorter < stem || !slices.Equal(a[:shorter], b[:shorter]):
		return count, false
	}
	// A further word makes another name: tolerance is tol, but test_size is not test.
	return count, len(a) < len(b) || !strings.ContainsAny(typed, separators)
}

func letters(name string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(name)), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// isSwap reports whether a and b, which differ, do so only in the order of two neighbours.
func isSwap(a, b []rune) bool {
	if len(a) != len(b) {
		return false
	}
	i := 0
	for a[i] == b[i] {
		i++
	}
	return i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && slices.Equal(a[i+2:], b[i+2:])
}
