package sdk

import (
	"slices"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/wire"
)

// Input is what Define knows of a run: the shape of the data and the values of the parameters.
// Asking for a parameter that is not declared, or by the wrong kind, ends the run with an error.
type Input struct {
	// Rows and Features count the data's rows and feature columns. Features is 0 for a signal, and
	// both are 0 in a run without data.
	Rows, Features int
	// Outputs counts the target columns. With a loss over classes, such as softmax, the weights
	// have one column a class instead; the host decides that once it knows the loss.
	Outputs int
	// Classes counts the distinct labels. It is 0 where the targets are not labels.
	Classes int

	call   wire.Input
	graphs graphCache
	cache  *featureCache
}

func (in Input) value(name string, kinds ...wire.Kind) wire.Value {
	value, ok := in.call.Params[name]
	if !ok {
		panic(fault.Input("Define reads the parameter %q, which Params does not declare", name))
	}
	if !slices.Contains(kinds, value.Kind) {
		panic(fault.Input("Define reads the parameter %q as %s, but Params declares it as %s", name, kinds[0], value.Kind))
	}
	return value
}

// Float is the value of a Float or Int parameter.
func (in Input) Float(name string) float64 { return in.value(name, wire.Float, wire.Int).Number }

// Int is the value of an Int parameter.
func (in Input) Int(name string) int { return int(in.value(name, wire.Int).Number) }

// Bool is the value of a Bool parameter.
func (in Input) Bool(name string) bool { return in.value(name, wire.Bool).Number != 0 }

// String is the value of a String or Choice parameter.
func (in Input) String(name string) string { return in.value(name, wire.String, wire.File).Text }

// File is the value of a File parameter: an absolute path, a keyword, or "" for no file.
func (in Input) File(name string) string { return in.value(name, wire.File).Text }

// List is the value of a List parameter.
func (in Input) List(name string) []string { return wire.SplitList(in.value(name, wire.List).Text) }

// Columns gives the names of the features, in order. A categorical column gives one for each
// level, such as sex=F and sex=M.
func (in Input) Columns() []string { return in.names("Columns", wire.Source.Columns) }

// SourceColumns gives for each feature the name of the table's column that it came from: sex for
// both sex=F and sex=M. The features of one column are consecutive.
func (in Input) SourceColumns() []string { return in.names("SourceColumns", wire.Source.SourceColumns) }

func (in Input) names(method string, ask func(wire.Source, int) ([]string, error)) []string {
	if in.Features == 0 || in.call.Source == nil {
		return nil
	}
	names, err := ask(in.call.Source, in.call.Dataset)
	if err != nil {
		panic(fault.Input("Input.%s: %w", method, err))
	}
	return slices.Clone(names)
}

// Data gives a view of the data's values. They travel to the objective on the first request.
func (in Input) Data() Data {
	if in.Rows == 0 || in.call.Source == nil {
		panic(fault.Input("the objective reads the data's values, but the run has no data; give --data FILE"))
	}
	values, err := in.call.Source.Values(in.call.Dataset)
	if err != nil {
		panic(fault.Input("Input.Data: %w", err))
	}
	return Data{values: values, rows: in.Rows, features: in.Features}
}
