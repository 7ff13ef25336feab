package format

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/admmhost/admmhost/internal/number"
)

// Number reads a cell as spreadsheets write numbers: with the dialect's decimal mark, a typographic
// minus, or separators between thousands.
func (d Dialect) Number(cell []byte) (float64, bool) {
	if v, ok := number.Parse(cell, d.Mark); ok {
		return v, true
	}
	var scratch [64]byte
	plain := scratch[:0]
	if rest, minus := bytes.CutPrefix(cell, []byte("−")); minus {
		plain, cell = append(plain, '-'), rest
	} else if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		plain, cell = append(plain, cell[0]), cell[1:]
	}
	if lead := countDigits(cell); 1 <= lead && lead <= 3 && cell[0] != '0' {
		separator, size := utf8.DecodeRune(cell[lead:])
		isMark := (separator == '.' || separator == ',') && byte(separator) != d.Mark
		if strings.ContainsRune(" '’\u00a0\u202f\u2009", separator) || isMark && (d.Grouped || bytes.IndexByte(cell, d.Mark) >= 0) {
			between := cell[lead : lead+size]
			plain, cell = append(plain, cell[:lead]...), cell[lead:]
			for bytes.HasPrefix(cell, between) && countDigits(cell[size:]) == 3 {
				plain, cell = append(plain, cell[size:size+3]...), cell[size+3:]
			}
		}
	}
	return number.Parse(append(plain, cell...), d.Mark)
}

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// readings says under which decimal marks a cell is a number, thousands separators allowed.
func readings(cell []byte) (point, comma bool) {
	_, point = Dialect{Mark: '.', Grouped: true}.Number(cell)
	_, comma = Dialect{Mark: ',', Grouped: true}.Number(cell)
	return point, comma && cell[len(cell)-1] != ','
}

// IsNumber reports whether a cell is a number in any dialect.
func IsNumber(cell []byte) bool {
	if _, ok := number.Parse(cell, '.'); ok {
		return true
	}
	point, comma := readings(cell)
	return point || comma
}

// Truth reads TRUE and FALSE, as spreadsheets and pandas write indicator columns.
func Truth(cell []byte) (float64, bool) {
	if bytes.EqualFold(cell, []byte("true")) {
		return 1, true
	}
	return 0, bytes.EqualFold(cell, []byte("false"))
}

var missingWords = [...]string{
	"", "?", ".", "-", "--", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", `\n`,
	"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#nv", "#n/d",
}

// IsMissing reports whether a cell is empty, or one of the usual words for no value. Na is sodium,
// and Nat a name.
func IsMissing(cell []byte) bool {
	return isAmong(cell, missingWords[:]) && string(cell) != "Na" || string(cell) == "NaT"
}

// IsInfinite reports whether a cell is one of the usual words for an infinite value.
func IsInfinite(cell []byte) bool {
	return isAmong(cell, []string{"inf", "-inf", "+inf", "infinity", "-infinity"})
}

func isAmong(cell []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(cell) && strings.EqualFold(word, string(cell))
	})
}
