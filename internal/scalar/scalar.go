// Package scalar reads the truth values and numbers of settings, so that keys and params take the same spellings.
package scalar

import (
	"strconv"
	"strings"
)

// Bool reads true, yes or on, and false, no or off, in any case.
func Bool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// Whole reads digits in base 10, or in the base that 0x, 0o or 0b names. As in YAML 1.2, 010 is ten.
func Whole(text string) (n uint64, ok bool) {
	base := 10
	if len(text) > 2 && text[0] == '0' && strings.ContainsAny(text[1:2], "xXoObB") {
		base = 0
	}
	n, err := strconv.ParseUint(text, base, 64)
	return n, err == nil
}

// Number reads a decimal number, or a Whole.
func Number(text string) (x float64, ok bool) {
	if n, ok := Whole(text); ok {
		return float64(n), true
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}
