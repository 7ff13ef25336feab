package format

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	const month = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\.?`
	return regexp.MustCompile(`(?i)^([a-z]+, )?(` + strings.Join([]string{
		`\d{4}[-/.]\d\d?[-/.]\d\d?`, `\d\d?[-/.] ?\d\d?[-/.] ?\d\d(\d\d)?\b`, `\d{8}T\d`, `\d{4}年`,
		`(19|20)\d\d[-/](0[1-9]|1[0-2])$`, `(0?[1-9]|1[0-2])/(19|20)\d\d$`,
		`\d\d?\.?[- /]?` + month + `[- /,]*\d\d`, month + `[- /]\d\d?`,
		`(\d+ days? )?\d+:[0-5]\d\b`,
	}, "|") + `)`)
})

// IsDate reports whether a cell starts as a date or a time is usually written.
func IsDate(cell string) bool { return datePattern().MatchString(cell) }

// Unit reports whether a cell is one number with only signs around it or a unit after it, such as
// $5, (3.2), 5% or 12 kg, and returns what follows the number.
func Unit(cell string) (unit string, isAmount bool) {
	rest := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune("(+-−~' ", r) })
	end := strings.LastIndexFunc(rest, func(r rune) bool { return '0' <= r && r <= '9' }) + 1
	if end == 0 || !IsNumber([]byte(rest[:end])) {
		return "", false
	}
	return strings.TrimSpace(rest[end:]), true
}
