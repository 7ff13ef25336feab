package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
)

// cells holds what goes with each row besides its features.
type cells struct {
	targets                      []column
	weights, task, offset, split *column
}

// singleRoles are those that at most one column has, in the order of all.
var singleRoles = [...]Role{RoleWeights, RoleTask, RoleOffset, RoleSplit}

// single returns where the column of one of the singleRoles is kept, and nil for another role.
func (c *cells) single(role Role) **column {
	if k := slices.Index(singleRoles[:], role); k >= 0 {
		return [...]**column{&c.weights, &c.task, &c.offset, &c.split}[k]
	}
	return nil
}

// newCells makes an empty column for each of these that is not ignored.
func newCells(columns []Column) cells {
	var c cells
	for _, col := range columns {
		if col.Role == RoleTarget {
			c.targets = append(c.targets, column{})
		} else if home := c.single(col.Role); home != nil {
			*home = &column{}
		}
	}
	return c
}

// homes returns where each of the columns given to newCells is kept; nil for an ignored one.
func (c *cells) homes(columns []Column) []*column {
	homes := make([]*column, len(columns))
	target := 0
	for k, col := range columns {
		if col.Role == RoleTarget {
			homes[k] = &c.targets[target]
			target++
		} else if home := c.single(col.Role); home != nil {
			homes[k] = *home
		}
	}
	return homes
}

func (c *cells) all() []*column {
	var all []*column
	for k := range c.targets {
		all = append(all, &c.targets[k])
	}
	for _, role := range singleRoles {
		if col := *c.single(role); col != nil {
			all = append(all, col)
		}
	}
	return all
}

func (c *cells) pick(rows []int32) cells {
	picked := cells{targets: slices.Clone(c.targets)}
	for _, role := range singleRoles {
		if col := *c.single(role); col != nil {
			*picked.single(role) = new(*col)
		}
	}
	for _, col := range picked.all() {
		col.values, col.word, col.gaps = Pick(col.values, 1, rows), Pick(col.word, 1, rows), nil
	}
	return picked
}

func (c *cells) rowWeights() []float64 { return c.weights.numbers() }

// column holds one cell a row, each a number or a word.
type column struct {
	values []float64 // NaN for a word that is no number
	// word is 0 for a number and k for words[k-1]. It is nil until there is a word.
	word   []int32
	words  []string
	wordOf map[string]int32
	// spelling keeps how the file wrote some numbers, such as +1 and 1.0.
	spelling map[float64]string
	spelt    [256]bool // the small integers in spelling, which saves most rows a lookup

	// gaps lists the rows without a value, until the file has been read.
	gaps []int32
	// firstWord, firstMissing and firstDash say where the first such cell is, for messages.
	firstWord, firstMissing, firstDash string
}

// A column with more distinct numbers than this holds measurements, not labels.
const maxSpellings = 256

// numbers gives the values of a column that may be absent.
func (c *column) numbers() []float64 {
	if c == nil {
		return nil
	}
	return c.values
}

func (c *column) addValue(v float64) {
	c.values = append(c.values, v)
	if c.word != nil {
		c.word = append(c.word, 0)
	}
}

// addNumber adds a number and remembers how it was written.
func (c *column) addNumber(v float64, text []byte) {
	if math.Abs(v) >= 1<<53 && len(bytes.Trim(text, "0123456789")) == 0 {
		c.addWord(v, text) // long ids differ in digits that a float64 loses
		return
	}
	c.addValue(v)
	if small := int8(v); float64(small) == v {
		if c.spelt[uint8(small)] {
			return
		}
		c.spelt[uint8(small)] = true
	}
	if len(text) > 0 && len(c.spelling) < maxSpellings {
		if _, known := c.spelling[v]; !known {
			c.setSpelling(v, string(text))
		}
	}
}

func (c *column) setSpelling(v float64, text string) {
	if c.spelling == nil {
		c.spelling = map[float64]string{}
	}
	c.spelling[v] = text
}

func (c *column) addWord(v float64, text []byte) {
	code, known := c.wordOf[string(text)]
	if !known {
		code = c.wordCode(string(text))
	}
	c.allowWords()
	c.values, c.word = append(c.values, v), append(c.word, code)
}

// addText adds a cell of an array of strings; where names it for a message.
func (c *column) addText(text []byte, isMissing func([]byte) bool, where func() string) {
	switch v, isNumber := labelValue(string(text)); {
	case isNumber:
		c.addNumber(v, text)
	case string(text) == "-" && isMissing(text):
		if c.firstDash == "" {
			c.firstDash = where() + ": " + describeMissing(text)
		}
		c.addWord(math.NaN(), text)
	case isMissing(text):
		c.addMissing(func() string { return where() + ": " + describeMissing(text) })
	default:
		if c.firstWord == "" {
			c.firstWord = where() + ": " + strconv.Quote(string(text))
		}
		c.addWord(math.NaN(), text)
	}
}

func (c *column) allowWords() {
	if c.word == nil {
		c.word = make([]int32, len(c.values), len(c.values)+1)
	}
}

func (c *column) wordCode(text string) int32 {
	if c.wordOf == nil {
		c.wordOf = map[string]int32{}
	}
	if c.wordOf[text] == 0 {
		c.words = append(c.words, text)
		c.wordOf[text] = int32(len(c.words))
	}
	return c.wordOf[text]
}

// addMissing adds a cell without a value; complaint is asked for only the first.
func (c *column) addMissing(complaint func() string) {
	if c.gaps = append(c.gaps, int32(len(c.values))); len(c.gaps) == 1 {
		c.firstMissing = complaint()
	}
	c.addValue(0)
}

// take moves the cells of part, which has words of its own, to the end of c.
func (c *column) take(part *column) {
	if part.word != nil || c.word != nil {
		c.allowWords()
		part.allowWords()
		codes := make([]int32, len(part.words)+1)
		for k, text := range part.words {
			codes[k+1] = c.wordCode(text)
		}
		for _, k := range part.word {
			c.word = append(c.word, codes[k])
		}
	}
	if len(c.gaps) == 0 && len(part.gaps) > 0 {
		c.firstMissing = part.firstMissing
	}
	for _, i := range part.gaps {
		c.gaps = append(c.gaps, int32(len(c.values))+i)
	}
	c.values = append(c.values, part.values...)
	if len(c.spelling) < 16*maxSpellings {
		for v, text := range part.spelling {
			if _, known := c.spelling[v]; !known {
				c.setSpelling(v, text)
			}
		}
	}
	c.firstWord, c.firstDash = cmp.Or(c.firstWord, part.firstWord), cmp.Or(c.firstDash, part.firstDash)
	// The spellings stay, so that later blocks need not record them again.
	*part = column{values: part.values[:0], spelling: part.spelling, spelt: part.spelt}
}

func (c *column) isMostlyNumbers() bool {
	words := 0
	for _, v := range c.values {
		if math.IsNaN(v) {
			words++
		}
	}
	return 2*words < len(c.values)
}

// spell writes a number as the file did.
func (c *column) spell(v float64) string {
	if text, known := c.spelling[v]; known {
		return text
	}
	return spellNumber(v)
}

func spellNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func isEmpty(cell []byte) bool { return len(cell) == 0 }
