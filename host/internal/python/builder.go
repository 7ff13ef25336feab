package python

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// builder calls the SDK's constructors as Python's atoms say.
type builder struct {
	payload *payload
	calls   *callbacks
	// operators are those that no Param changes, by their JSON, so that a path builds each once.
	operators map[string]linop.Operator

	in         sdk.Input
	factor     float64 // on the penalties' strengths
	paramsRead int
	err        error // the first of this Define
}

// begin starts on a Define.
func (b *builder) begin(in sdk.Input, factor float64) { b.in, b.factor, b.err = in, factor, nil }

func (b *builder) fail(err error) { b.err = cmp.Or(b.err, err) }

func (b *builder) failure() error { return cmp.Or(b.payload.err, b.err) }

// build gives nil after a failure.
func (b *builder) build(raw json.RawMessage) any {
	var atom struct {
		Name string            `json:"atom"`
		Args []json.RawMessage `json:"args"`
	}
	b.fail(json.Unmarshal(raw, &atom))
	a := arguments{b, atom.Name, atom.Args}
	var built any
	switch atom.Name {
	case "of":
		penalty, operator := a.penalty(0), a.operator(1)
		built = penalty.Of(operator)
	case "minus":
		built = a.penalty(0).Minus(a.floats(1))
	case "TwoBlock":
		built = twoBlock(a)
	default:
		if built = fromCatalogue(a); built == nil {
			built = withCallbacks(a)
		}
	}
	if built == nil {
		b.fail(fmt.Errorf("this admmhost has no atom %s", atom.Name))
	}
	return built
}

// part builds an atom that must be of one kind.
func part[T any](b *builder, raw json.RawMessage, role string) T {
	built, ok := b.build(raw).(T)
	if !ok {
		b.fail(fmt.Errorf("%s must be a %s", role, strings.TrimPrefix(fmt.Sprintf("%T", new(T)), "*")))
	}
	return built
}

// arguments are those of one atom. After a fault, which the builder keeps, a getter gives a harmless value.
type arguments struct {
	*builder
	name string
	args []json.RawMessage
}

func (a arguments) raw(i int) json.RawMessage {
	if i >= len(a.args) {
		return json.RawMessage("null")
	}
	return a.args[i]
}

func (a arguments) has(i int) bool { return string(a.raw(i)) != "null" }

func (a arguments) role(i int) string { return fmt.Sprintf("argument %d of %s", i+1, a.name) }

// plain decodes a whole number, a bool, a text or a list of those.
func plain[T any](a arguments, i int) (value T) {
	if err := json.Unmarshal(a.raw(i), &value); err != nil {
		a.fail(fmt.Errorf("%s: %w", a.role(i), err))
	}
	return value
}

// number is a constant, or a multiple of a param. It is text, since JSON has no infinity.
type number struct {
	Value string `json:"value"`
	Param string `json:"param"`
}

func (b *builder) evaluate(n number) float64 {
	value, err := strconv.ParseFloat(n.Value, 64)
	if b.fail(err); n.Param != "" {
		b.paramsRead++
		value *= b.in.Float(n.Param)
	}
	return value
}

func (a arguments) float(i int) float64 { return a.evaluate(plain[number](a, i)) }

// strength is a float that a penalty is proportional to.
func (a arguments) strength(i int) float64 { return a.factor * a.float(i) }

func (a arguments) floats(i int) []float64 { return view[float64](a.payload, plain[*array](a, i)) }
func (a arguments) ints(i int) []int       { return view[int](a.payload, plain[*array](a, i)) }
func (a arguments) bools(i int) []bool     { return view[bool](a.payload, plain[*array](a, i)) }

func (a arguments) params(i int) loss.Params {
	params := loss.Params{}
	for name, n := range plain[map[string]number](a, i) {
		params[name] = a.evaluate(n)
	}
	return params
}

// edges reads rows of two nodes, and perhaps a weight.
func (a arguments) edges(i int) (edges []linop.Edge) {
	values := a.floats(i)
	if len(values) == 0 {
		return nil
	}
	shape := plain[array](a, i).Shape
	if len(shape) != 2 || shape[1] != 2 && shape[1] != 3 {
		a.fail(fmt.Errorf("%s: the edges have the shape %s; each must be two nodes, and perhaps a weight", a.name, tuple(shape)))
		return nil
	}
	for ; len(values) > 0; values = values[shape[1]:] {
		edge := linop.Edge{From: int(values[0]), To: int(values[1]), Weight: 1}
		if shape[1] == 3 {
			edge.Weight = values[2]
		}
		if values[0] != math.Trunc(values[0]) || values[1] != math.Trunc(values[1]) {
			a.fail(fmt.Errorf("%s: the edge from %g to %g does not join whole numbers", a.name, values[0], values[1]))
		}
		edges = append(edges, edge)
	}
	return edges
}

func (a arguments) penalty(i int) prox.Penalty {
	return part[prox.Penalty](a.builder, a.raw(i), a.role(i))
}

func (a arguments) operator(i int) linop.Operator {
	key, read := string(a.raw(i)), a.paramsRead
	if operator, ok := a.operators[key]; ok {
		return operator
	}
	operator := part[linop.Operator](a.builder, a.raw(i), a.role(i))
	if a.failure() != nil {
		return linop.Identity(1)
	}
	if a.paramsRead == read {
		a.operators[key] = operator
	}
	return operator
}

// operatorsFrom reads all the remaining arguments.
func (a arguments) operatorsFrom(i int) (operators []linop.Operator) {
	for ; i < len(a.args); i++ {
		operators = append(operators, a.operator(i))
	}
	return operators
}

// tuple writes a shape as NumPy does.
func tuple(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}
