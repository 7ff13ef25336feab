package format

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	logical "github.com/parquet-go/parquet-go/format"
	"github.com/admmhost/admmhost/internal/array"
)

// decoder gives a cell's number, or NaN, and its text where the number does not say all.
type decoder func(parquet.Value) (v float64, text []byte)

// decoderOf reads a type as a CSV file would have it. Otherwise it says what the type is.
func decoderOf(t parquet.Type, meaning logical.LogicalTypeValue) (decode decoder, isText bool, unreadable string) {
	switch m := meaning.(type) {
	case *logical.DecimalType:
		return decimals(t.Kind(), m.Scale), false, ""
	case *logical.Float16Type:
		return func(v parquet.Value) (float64, []byte) {
			return array.Half(binary.LittleEndian.Uint16(v.ByteArray())), nil
		}, false, ""
	case *logical.NullType: // as pyarrow writes a column of None
		return func(parquet.Value) (float64, []byte) { return math.NaN(), nil }, false, ""
	case *logical.DateType:
		return times(time.DateOnly, func(v parquet.Value) time.Time { return time.Unix(int64(v.Int32())*secondsADay, 0) }), true, ""
	case *logical.TimestampType:
		return times(isoTime, since1970(t.Kind(), m.Unit)), true, ""
	case *logical.TimeType:
		return times("15:04:05.999999999", since1970(t.Kind(), m.Unit)), true, ""
	case *logical.UUIDType:
		return func(v parquet.Value) (float64, []byte) { return math.NaN(), hex.AppendEncode(nil, v.ByteArray()) }, true, ""
	case *logical.IntType:
		if !m.IsSigned {
			return unsigned(t.Kind()), false, ""
		}
	}
	return physical(t.Kind())
}

func physical(kind parquet.Kind) (decode decoder, isText bool, unreadable string) {
	switch kind {
	case parquet.Boolean:
		no, yes := []byte("False"), []byte("True")
		return func(v parquet.Value) (float64, []byte) {
			if v.Boolean() {
				return 1, yes
			}
			return 0, no
		}, false, ""
	case parquet.Int32, parquet.Int64:
		return func(v parquet.Value) (float64, []byte) {
			n := integer(kind, v)
			if n <= -exactIntegers || n >= exactIntegers {
				return float64(n), strconv.AppendInt(nil, n, 10)
			}
			return float64(n), nil
		}, false, ""
	case parquet.Float:
		return func(v parquet.Value) (float64, []byte) { return float64(v.Float()), nil }, false, ""
	case parquet.Double:
		return func(v parquet.Value) (float64, []byte) { return v.Double(), nil }, false, ""
	case parquet.ByteArray:
		return func(v parquet.Value) (float64, []byte) { return math.NaN(), v.ByteArray() }, true, ""
	case parquet.Int96: // Spark's timestamps: nanoseconds, and then a Julian day
		const julian1970 = 2440588
		return times(isoTime, func(v parquet.Value) time.Time {
			parts := v.Int96()
			return time.Unix((int64(parts[2])-julian1970)*secondsADay, int64(parts[1])<<32|int64(parts[0]))
		}), true, ""
	}
	return nil, false, "raw bytes"
}

const (
	secondsADay   = 24 * 60 * 60
	isoTime       = "2006-01-02 15:04:05.999999999"
	exactIntegers = 1 << 53
)

func integer(kind parquet.Kind, v parquet.Value) int64 {
	if kind == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsigned(kind parquet.Kind) decoder {
	return func(v parquet.Value) (float64, []byte) {
		switch n := v.Uint64(); {
		case kind == parquet.Int32:
			return float64(v.Uint32()), nil
		case n >= exactIntegers:
			return float64(n), strconv.AppendUint(nil, n, 10)
		default:
			return float64(n), nil
		}
	}
}

// decimals go through their digits, so that they round as those of a text file do.
func decimals(kind parquet.Kind, scale int32) decoder {
	exponent := "e" + strconv.Itoa(-int(scale))
	return func(v parquet.Value) (float64, []byte) {
		var digits big.Int
		if kind == parquet.Int32 || kind == parquet.Int64 {
			digits.SetInt64(integer(kind, v))
		} else if raw := v.ByteArray(); len(raw) > 0 { // big-endian two's complement
			if digits.SetBytes(raw); raw[0] >= 0x80 {
				digits.Sub(&digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
			}
		}
		number, _ := strconv.ParseFloat(digits.String()+exponent, 64) // too large a one is infinite, and refused
		return number, nil
	}
}

func since1970(kind parquet.Kind, unit logical.TimeUnit) func(parquet.Value) time.Time {
	tick := unit.Value.Duration()
	aSecond := int64(time.Second / tick)
	return func(v parquet.Value) time.Time {
		ticks := integer(kind, v)
		return time.Unix(ticks/aSecond, ticks%aSecond*int64(tick))
	}
}

// times are written so that their text sorts in order.
func times(layout string, at func(parquet.Value) time.Time) decoder {
	var text []byte
	return func(v parquet.Value) (float64, []byte) {
		text = at(v).UTC().AppendFormat(text[:0], layout)
		return math.NaN(), text
	}
}
