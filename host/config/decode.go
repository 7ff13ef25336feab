package config

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/admmhost/admmhost/internal/scalar"
	"github.com/admmhost/admmhost/internal/wire"
)

// maxExact is where a float64 stops holding every whole number.
const maxExact = 1 << 53

// badValue carries our own message through the decoder's wrapping.
type badValue struct{ error }

// decodeValue is the one strict decoder: it turns a Value into its field's type, or refuses it.
func decodeValue(_, to reflect.Type, data any) (any, error) {
	v, ok := data.(Value)
	if !ok || to == reflect.TypeFor[Value]() || to.Kind() == reflect.Pointer {
		return data, nil // for a pointer the decoder comes back with the type pointed to
	}
	decoded, err := v.as(to)
	if err != nil {
		return nil, badValue{err}
	}
	return decoded, nil
}

func (v Value) as(to reflect.Type) (any, error) {
	switch kind := to.Kind(); {
	case to == reflect.TypeFor[time.Duration]():
		return v.duration()
	case v.Key == "data.class_weights" && v.Shape == Table:
		return v.pairs()
	case kind == reflect.Slice:
		return v.list(), nil
	case v.Shape == List && strings.HasPrefix(v.Key, paramsSection+"."):
		texts, err := v.texts()
		return wire.JoinList(texts), err
	case v.Shape == Table && strings.HasPrefix(v.Key, paramsSection+"."):
		pairs, err := v.pairs()
		return wire.JoinList(pairs), err
	case kind == reflect.Bool:
		return v.boolean()
	case kind == reflect.Int:
		whole, err := v.whole(math.MaxInt)
		return int(whole), err
	case kind == reflect.Uint64:
		return v.whole(math.MaxUint64)
	case kind == reflect.Float64:
		return v.number()
	}
	return v.text()
}

func (v Value) mustBe(what string) error {
	return v.Origin.Errorf("%s must be %s, not %s", v.Key, what, v.describe())
}

// list lets one item stand for a list of one.
func (v Value) list() []Value {
	if v.Shape == List || v.Shape == Null {
		return v.Items
	}
	return []Value{v}
}

func (v Value) text() (string, error) {
	if v.Shape != Scalar {
		return "", v.mustBe("a single value")
	}
	return v.Text, nil
}

func (v Value) texts() ([]string, error) {
	var texts []string
	for _, item := range v.list() {
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// pairs gives a table as a list of name=value.
func (v Value) pairs() (pairs []string, err error) {
	for _, item := range v.Items {
		pair := v.nameOf(item) // all of it, where no space follows the colon
		if item.Shape != Null {
			if _, err := item.text(); err != nil {
				return nil, err
			}
			pair += "=" + item.Text
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func (v Value) boolean() (bool, error) {
	if truth, ok := scalar.Bool(v.Text); ok {
		return truth, nil
	}
	return false, v.mustBe("true or false")
}

// number reads a finite number.
func (v Value) number() (float64, error) {
	x, ok := scalar.Number(v.Text)
	if !ok || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, v.mustBe("a finite number")
	}
	return x, nil
}

// whole reads an integer from 0 to limit. It takes 1e6, but nothing that would be rounded.
func (v Value) whole(limit uint64) (uint64, error) {
	if n, ok := scalar.Whole(v.Text); ok && n <= limit {
		return n, nil
	}
	x, err := v.number()
	if err != nil || x < 0 || x >= maxExact || x != math.Trunc(x) || uint64(x) > limit {
		return 0, v.mustBe("a whole number from 0 up")
	}
	return uint64(x), nil
}

// duration reads 90s or 2h30m, and a bare number as seconds.
func (v Value) duration() (time.Duration, error) {
	text := v.Text
	if seconds, err := v.number(); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, v.mustBe("a time such as 90s, 10m or 2h")
	}
	return d, nil
}
