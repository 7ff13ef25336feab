// Package wire is the protocol between the host and an objective: its plain messages, the two
// ends that exchange them, and the shared-memory mailbox and gRPC streams that carry them.
package wire

import (
	"strconv"

	"github.com/admmhost/admmhost/internal/problem"
)

// Objective is what a Server serves.
type Objective struct {
	Description
	Define func(Input) (problem.Spec, error)
}

// Description is what an objective says of itself before it sees any data.
type Description struct {
	Name, Doc string
	Params    []Param // sorted by name
}

// Kind is the type of a parameter.
type Kind int

// The kinds of parameter.
const (
	Float Kind = iota
	Int
	Bool
	String
	File
	List
)

func (k Kind) String() string {
	return [...]string{"float", "int", "bool", "string", "file", "list"}[k]
}

// Param declares a parameter.
type Param struct {
	Name, Doc string
	// Default also gives the kind. Its value counts unless Required or Follows is set.
	Default  Value
	Required bool
	// Follows names the parameter whose value this one takes when it is not given.
	Follows string
	// Min and Max bound a number, and may be infinite. Strict excludes Min itself.
	Min, Max float64
	Strict   bool
	// Choices are all the values of a String, if any are listed, or the keywords of a File.
	Choices []string
}

// Value is a parameter's value: Number for a Float, an Int or a Bool (0 or 1), otherwise Text.
type Value struct {
	Kind   Kind
	Number float64
	Text   string
}

// String writes the value as a user would, without loss.
func (v Value) String() string {
	switch v.Kind {
	case Float:
		return strconv.FormatFloat(v.Number, 'g', -1, 64)
	case Int:
		return strconv.FormatFloat(v.Number, 'f', -1, 64)
	case Bool:
		return strconv.FormatBool(v.Number != 0)
	}
	return v.Text
}

// Shape is the size of a data set.
type Shape struct{ Rows, Features, Outputs, Classes int }

// Input is the argument of one Define call.
type Input struct {
	Shape
	Params map[string]Value
	// Dataset is the number by which Source knows the data.
	Dataset int
	Source  Source
}

func putValue(e *encoder, v Value) {
	e.int(int(v.Kind))
	e.float(v.Number)
	e.text(v.Text)
}

func getValue(d *decoder) Value {
	return Value{Kind: Kind(d.upTo(int(List))), Number: d.float(), Text: d.text()}
}

func putParams(e *encoder, params map[string]Value) {
	e.int(len(params))
	for name, value := range params {
		e.text(name)
		putValue(e, value)
	}
}

func getParams(d *decoder) map[string]Value {
	params := map[string]Value{}
	for n := d.upTo(len(d.words)); n > 0 && !d.failed; n-- {
		name := d.text()
		params[name] = getValue(d)
	}
	return params
}

func putDescription(e *encoder, description Description) {
	e.text(description.Name)
	e.text(description.Doc)
	putList(e, description.Params, func(e *encoder, p Param) {
		e.text(p.Name)
		e.text(p.Doc)
		putValue(e, p.Default)
		e.bool(p.Required)
		e.text(p.Follows)
		e.float(p.Min)
		e.float(p.Max)
		e.bool(p.Strict)
		putList(e, p.Choices, (*encoder).text)
	})
}

func getDescription(d *decoder) Description {
	return Description{Name: d.text(), Doc: d.text(), Params: getList(d, func(d *decoder) Param {
		return Param{
			Name: d.text(), Doc: d.text(), Default: getValue(d), Required: d.bool(), Follows: d.text(),
			Min: d.float(), Max: d.float(), Strict: d.bool(), Choices: getList(d, (*decoder).text),
		}
	})}
}
