package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/admmhost/admmhost/internal/number"
)

// label is a distinct value of a column. Two numbers are one label when they are equal.
type label struct {
	text  string
	value float64 // NaN for a word
	// present says that a row with weight has it.
	present bool
	folded  string // set only for sorting
}

// labelled is some columns as codes into their labels.
type labelled struct {
	labels []label
	codes  []int32 // row-major, one a cell
}

// findLabels lists the distinct values of the columns, which share their labels.
func findLabels(columns []column, weights []float64) labelled {
	width := len(columns)
	found := labelled{codes: make([]int32, width*len(columns[0].values))}
	numbers, words := map[float64]int32{}, map[string]int32{}
	add := func(text string, value float64) int32 {
		found.labels = append(found.labels, label{text: text, value: value})
		return int32(len(found.labels))
	}
	for j := range columns {
		c := &columns[j]
		// Both caches hold a code plus one, and spare most rows a map lookup.
		var ofSmall [256]int32
		ofWord := make([]int32, len(c.words)+1)
		for i, v := range c.values {
			var uncached int32
			code := &uncached
			isWord := c.word != nil && c.word[i] != 0
			if isWord {
				code = &ofWord[c.word[i]]
			} else if small := int8(v); float64(small) == v {
				code = &ofSmall[uint8(small)]
			}
			switch {
			case *code != 0:
			case isWord:
				text := c.words[c.word[i]-1]
				if words[text] == 0 {
					words[text] = add(text, v)
				}
				*code = words[text]
			default:
				if numbers[v] == 0 {
					numbers[v] = add(c.spell(v), v)
				}
				*code = numbers[v]
			}
			found.codes[i*width+j] = *code - 1
			if weights == nil || weights[i] > 0 {
				found.labels[*code-1].present = true
			}
		}
	}
	return found
}

// sorted returns the labels that are present: numbers by value, then words whatever their case.
func (l labelled) sorted() []label {
	present := slices.DeleteFunc(slices.Clone(l.labels), func(a label) bool { return !a.present })
	for k, a := range present {
		present[k].folded = fold(a.text)
	}
	rank := func(a label) float64 {
		if math.IsNaN(a.value) {
			return math.Inf(1)
		}
		return a.value
	}
	slices.SortFunc(present, func(a, b label) int {
		if order := cmp.Compare(rank(a), rank(b)); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.folded, b.folded), strings.Compare(a.text, b.text))
	})
	return present
}

func texts(labels []label) []string {
	out := make([]string, len(labels))
	for k, l := range labels {
		out[k] = l.text
	}
	return out
}

// fold drops what differs when one word is typed twice: letter case, the form of accents and of wide
// letters, and a full stop at the end.
func fold(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		text = cases.Fold().String(norm.NFKC.String(text))
	} else {
		text = strings.ToLower(text) // the same, and many times faster
	}
	return strings.TrimSuffix(text, ".")
}

// mergeKey is the same for the spellings of one label. In the shortest words case carries meaning,
// as in the genotypes Aa and aa.
func mergeKey(text string) string {
	if key := fold(text); len(key) >= 3 || key == "no" {
		return key
	}
	return text
}

// mergeSpellings makes one label of words that fold alike, and returns such a pair if there is one.
func (c *column) mergeSpellings() (example []string) {
	codes, first := make([]int32, len(c.words)+1), map[string]int32{}
	for k, text := range c.words {
		codes[k+1] = int32(k + 1)
		if key := mergeKey(text); first[key] == 0 {
			first[key] = codes[k+1]
		} else {
			codes[k+1], example = first[key], []string{c.words[first[key]-1], text}
		}
	}
	if example != nil {
		for i, k := range c.word {
			c.word[i] = codes[k]
		}
	}
	return example
}

// finder looks a name up in a list: as written, or else folded if only one fits.
type finder struct {
	exact  map[string]int
	folded func() map[string]int // made on request, since folding is slow and rarely needed
}

const notFound = -1

func newFinder(names []string) finder {
	f := finder{exact: make(map[string]int, len(names))}
	for k, name := range names {
		f.exact[name] = k
	}
	f.folded = sync.OnceValue(func() map[string]int {
		folded := make(map[string]int, len(names))
		for k, name := range names {
			lower := fold(name)
			if _, clash := folded[lower]; clash {
				k = notFound
			}
			folded[lower] = k
		}
		return folded
	})
	return f
}

func (f finder) find(name string) int {
	if k, found := f.exact[name]; found {
		return k
	}
	if k, found := f.folded()[fold(name)]; found {
		return k
	}
	return notFound
}

// labelFinder is a finder to which 1, +1 and 1.0 are the same.
type labelFinder struct {
	finder
	numbers map[float64]int
}

func newLabelFinder(spelt []string) labelFinder {
	f := labelFinder{newFinder(spelt), map[float64]int{}}
	for k, text := range spelt {
		if v, ok := labelValue(text); ok {
			f.numbers[v] = k
		}
	}
	return f
}

func (f labelFinder) findLabel(text string) int {
	if v, ok := labelValue(text); ok {
		if k, found := f.numbers[v]; found {
			return k
		}
	}
	return f.find(text)
}

// labelValue reads a label that is a number, unless a float64 would lose some of its digits.
func labelValue(text string) (float64, bool) {
	v, ok := number.Parse([]byte(text), '.')
	return v, ok && math.Abs(v) < 1<<53
}
