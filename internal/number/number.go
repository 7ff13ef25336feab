// Package number reads decimal numbers from bytes, correctly rounded and faster than strconv.
package number

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

var powersOf10 = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

var powersOf5 = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625,
	1220703125, 6103515625, 30517578125, 152587890625, 762939453125, 3814697265625,
	19073486328125, 95367431640625, 476837158203125, 2384185791015625, 11920928955078125,
	59604644775390625, 298023223876953125, 1490116119384765625, 7450580596923828125,
}

// Parse reads text that is one finite number and nothing else.
func Parse(text []byte, mark byte) (value float64, ok bool) {
	value, end := Scan(text, 0, mark)
	return value, end == len(text) && end > 0
}

// Scan reads the finite number that starts at text[start], with the given decimal mark, and returns
// where it ends. Where there is none, that is start.
func Scan(text []byte, start int, mark byte) (value float64, end int) {
	if start >= len(text) {
		return 0, start
	}
	// Signs come at random, so this is arithmetic where a branch would be mispredicted.
	negative := 0
	if text[start] == '-' {
		negative = 1
	}
	i, sign := start+negative, float64(1-2*negative)
	if text[start] == '+' {
		i++
	}
	first := i
	mantissa, i := digits(text, i, 0)
	count, exponent := i-first, 0
	if i < len(text) && text[i] == mark {
		fraction := i + 1
		mantissa, i = digits(text, fraction, mantissa)
		exponent = fraction - i
		count -= exponent
	}
	if count == 0 {
		return 0, start
	}
	if count > 19 {
		count -= leadingZeros(text[first:i], mark)
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		var power int
		power, i = scanExponent(text, i)
		exponent += power
	}
	switch {
	case count > 19:
	case mantissa < 1<<53 && -22 <= exponent && exponent <= 0:
		return sign * float64(int64(mantissa)) / powersOf10[-exponent], i // exact operands, one rounding
	case mantissa < 1<<53 && 0 < exponent && exponent <= 22:
		return sign * float64(int64(mantissa)) * powersOf10[exponent], i
	case mantissa != 0 && -len(powersOf5) < exponent && exponent <= 0:
		return sign * divide(mantissa, -exponent), i
	}
	value, err := strconv.ParseFloat(string(bytes.Replace(text[start:i], []byte{mark}, []byte{'.'}, 1)), 64)
	if err != nil {
		return 0, start
	}
	return value, i
}

// Leading returns the value and the number of the digits that start eight bytes of text, given as a
// little-endian word. It has no branch, so numbers of mixed lengths cost no mispredictions.
func Leading(word uint64) (value uint64, length int) {
	word ^= 0x3030303030303030
	length = bits.TrailingZeros64((word+0x7676767676767676|word)&0x8080808080808080) >> 3
	word <<= 64 - 8*uint(length)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, length
}

// digits appends the digits at text[i] to n, which wraps around after 19 of them.
func digits(text []byte, i int, n uint64) (uint64, int) {
	for ; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
		n = n*10 + uint64(text[i]-'0')
	}
	return n, i
}

func leadingZeros(text []byte, mark byte) int {
	zeros := 0
	for _, c := range text {
		if c == '0' {
			zeros++
		} else if c != mark {
			break
		}
	}
	return zeros
}

// scanExponent reads the exponent whose letter is at text[letter], if digits follow it.
func scanExponent(text []byte, letter int) (power, end int) {
	i, sign := letter+1, 1
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		sign = ',' - int(text[i]) // the comma lies between the two signs
		i++
	}
	n, end := digits(text, i, 0)
	switch {
	case end == i:
		return 0, letter
	case end-i > 9:
		return math.MaxInt32, end // beyond every fast path
	}
	return sign * int(n), end
}

// divide returns mantissa / 10^k. The quotient by 5^k has ten bits more than a float64 and a last
// one that marks a remainder, so rounding it rounds the true value.
func divide(mantissa uint64, k int) float64 {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(powersOf5[k])
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>2, mantissa<<62, powersOf5[k]<<down)
	if remainder != 0 {
		quotient |= 1
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023+down-up-62-k)<<52)
}
