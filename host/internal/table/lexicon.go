package table

import (
	"math"
	"sync"
)

// A reader gives each column of the file one column of the matrix. A cell that is no number is
// stored as a NaN that holds the number of its word, until the whole file shows what the word is:
// a level, a missing value or a fault. So numbers pay nothing for the others.
const boxTag = 0x7ffc0000

func box(code int) float64 { return math.Float64frombits(boxTag<<32 | uint64(code)) }

func unbox(v float64) (code int, isWord bool) {
	bits := math.Float64bits(v)
	return int(uint32(bits)), bits>>32 == boxTag
}

// word is a distinct text of one column.
type word struct {
	column int32
	text   string
}

// surplus stands for a column's words past MaxLevels. No cell has it, as it is not UTF-8.
const surplus = "\xff"

// lexicon numbers the words of a file. It is safe for concurrent use, so the numbers depend on the
// threads, and no result may depend on them.
type lexicon struct {
	mu    sync.Mutex
	words []word
	codes map[word]int
	sizes map[int32]int // the words of each column
}

// value gives what the matrix holds for a word, and whether that stands for this word alone.
func (l *lexicon) value(w word) (v float64, own bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.codes == nil {
		l.codes, l.sizes = map[word]int{}, map[int32]int{}
	}
	code, known := l.codes[w]
	if !known && l.sizes[w.column] >= MaxLevels {
		w.text = surplus
		code, known = l.codes[w]
	}
	if !known {
		code = len(l.words)
		l.words, l.codes[w] = append(l.words, w), code
		l.sizes[w.column]++
	}
	return box(code), w.text != surplus
}

func (l *lexicon) text(code int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.words[code].text
}

// wordCache spares one thread the lexicon's lock.
type wordCache struct {
	lexicon *lexicon
	columns []map[string]float64
}

func (c *wordCache) known(column int32, text []byte) (v float64, ok bool) {
	if int(column) < len(c.columns) {
		v, ok = c.columns[column][string(text)]
	}
	return v, ok
}

func (c *wordCache) value(column int32, text []byte) float64 {
	if v, ok := c.known(column, text); ok {
		return v
	}
	w := word{column, string(text)}
	v, own := c.lexicon.value(w)
	if own {
		c.columns = append(c.columns, make([]map[string]float64, max(0, int(column)+1-len(c.columns)))...)
		if c.columns[column] == nil {
			c.columns[column] = map[string]float64{}
		}
		c.columns[column][w.text] = v
	}
	return v
}
