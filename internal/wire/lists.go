package wire

import (
	"strconv"
	"strings"
	"unicode"
)

// Keywords that let a File be a number, or a list.
const (
	AnyNumber = "a number"
	AnyList   = "a list"
)

// IsList reports whether the text is in brackets.
func IsList(text string) bool { return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") }

// JoinList gives the Text of a List, as --set takes it: [age,"weight, kg"].
func JoinList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	spelt := make([]string, len(items))
	for i, item := range items {
		plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.=", r) }
		if spelt[i] = item; item == "" || strings.TrimFunc(item, plain) != "" {
			spelt[i] = strconv.Quote(item)
		}
	}
	return "[" + strings.Join(spelt, ",") + "]"
}

// SplitList undoes JoinList. Text without brackets is a list of one.
func SplitList(text string) (items []string) {
	if text == "" {
		return nil
	}
	if !IsList(text) {
		return []string{text}
	}
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; rest = strings.TrimSpace(rest) {
		var item string
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && quoted[0] == '"' {
			item, _ = strconv.Unquote(quoted)
			_, rest, _ = strings.Cut(rest[len(quoted):], ",")
		} else {
			item, rest, _ = strings.Cut(rest, ",")
			item = strings.TrimSpace(item)
		}
		items = append(items, item)
	}
	return items
}
