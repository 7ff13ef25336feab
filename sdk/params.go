package sdk

import (
	"math"

	"github.com/admmhost/admmhost/internal/wire"
)

// Params declares an objective's parameters by name. A user sets one with --set params.NAME=VALUE,
// and the host checks the value before Define sees it.
type Params map[string]Param

// Param declares one parameter. Its methods return a changed copy, so they chain:
//
//	sdk.Float(0, "strength of the penalty").Required().AtLeast(0)
type Param struct{ declared wire.Param }

func declare(value wire.Value, doc string, choices []string) Param {
	return Param{wire.Param{Default: value, Doc: doc, Choices: choices, Min: math.Inf(-1), Max: math.Inf(1)}}
}

// Float is a finite number, with a default.
func Float(value float64, doc string) Param {
	return declare(wire.Value{Kind: wire.Float, Number: value}, doc, nil)
}

// Int is a whole number, with a default.
func Int(value int, doc string) Param {
	return declare(wire.Value{Kind: wire.Int, Number: float64(value)}, doc, nil)
}

// Bool is true or false, with a default.
func Bool(value bool, doc string) Param {
	stored := wire.Value{Kind: wire.Bool}
	if value {
		stored.Number = 1
	}
	return declare(stored, doc, nil)
}

// String is any text, with a default.
func String(value, doc string) Param {
	return declare(wire.Value{Kind: wire.String, Text: value}, doc, nil)
}

// Choice is one of the listed words, with a default. Input.String reads it.
func Choice(value, doc string, choices ...string) Param {
	return declare(wire.Value{Kind: wire.String, Text: value}, doc, choices)
}

// File is the path of a file, or one of the keywords. The host checks that the file exists and
// makes its path absolute. A keyword such as "grid:RxC" takes anything after its colon. An empty
// default stands for no file.
func File(value, doc string, keywords ...string) Param {
	return declare(wire.Value{Kind: wire.File, Text: value}, doc, keywords)
}

// AnyNumber is the keyword that lets a File be a number, which may be infinite.
const AnyNumber = wire.AnyNumber

// AnyList is the keyword that lets a File be a list with a value for each column, such as [1,1,2], or a
// table of some columns, such as {age: 1}. Input.Groups reads either in place of a file.
const AnyList = wire.AnyList

// List is a list of texts, such as [age,sex], and is empty by default. One text is a list of one.
func List(doc string) Param { return declare(wire.Value{Kind: wire.List}, doc, nil) }

// Required drops the default, so that a run must give a value.
func (p Param) Required() Param {
	p.declared.Required, p.declared.Follows = true, ""
	return p
}

// Follows makes the default the value of another parameter of the same kind.
func (p Param) Follows(name string) Param {
	p.declared.Required, p.declared.Follows = false, name
	return p
}

// AtLeast refuses numbers below least.
func (p Param) AtLeast(least float64) Param {
	p.declared.Min, p.declared.Strict = least, false
	return p
}

// Above refuses numbers up to and including bound.
func (p Param) Above(bound float64) Param {
	p.declared.Min, p.declared.Strict = bound, true
	return p
}

// AtMost refuses numbers above most.
func (p Param) AtMost(most float64) Param {
	p.declared.Max = most
	return p
}
