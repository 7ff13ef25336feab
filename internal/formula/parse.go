package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxLength = 2000

// reader builds the graph of a parsed expression.
type reader struct {
	*graph
	parameters map[string]float64
}

func parse(g *graph, text string, parameters map[string]float64) (term, error) {
	if len(text) > maxLength {
		return term{}, fmt.Errorf("it is longer than %d characters", maxLength)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if name == "z" || name == "y" || !token.IsIdentifier(name) {
			return term{}, fmt.Errorf("%q cannot be a parameter's name", name)
		}
		if v := parameters[name]; !finite(v) {
			return term{}, fmt.Errorf("the parameter %s must be finite, not %v", name, v)
		}
	}
	expression, err := parser.ParseExpr(strings.Join(strings.Fields(text), " "))
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		err = fmt.Errorf("at character %d, %s", list[0].Pos.Column, list[0].Msg)
	}
	if err != nil {
		return term{}, err
	}
	return reader{g, parameters}.read(expression)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func (r reader) read(e ast.Expr) (term, error) {
	t, err := r.dispatch(e)
	if err == nil && !finite(t.scale) {
		err = fmt.Errorf("%s is not a finite number", types.ExprString(e))
	}
	return t, err
}

func (r reader) dispatch(e ast.Expr) (term, error) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.read(e.X)
	case *ast.BasicLit:
		if v, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return r.number(v), nil
		}
	case *ast.Ident, *ast.SelectorExpr:
		return r.variable(e)
	case *ast.UnaryExpr:
		if e.Op == token.ADD || e.Op == token.SUB {
			return r.binary(&ast.BinaryExpr{X: &ast.BasicLit{Value: "0"}, Op: e.Op, Y: e.X})
		}
	case *ast.BinaryExpr:
		return r.binary(e)
	case *ast.StarExpr:
		return term{}, errors.New("** is not a power in Go; write pow(a, b)")
	case *ast.CallExpr:
		return r.call(e)
	}
	return term{}, fmt.Errorf("%s cannot be part of a formula", types.ExprString(e))
}

// nameOf reads math.Exp as exp.
func nameOf(e ast.Expr) string {
	name := types.ExprString(e)
	if rest, ok := strings.CutPrefix(name, "math."); ok {
		return strings.ToLower(rest)
	}
	return name
}

func (r reader) variable(e ast.Expr) (term, error) {
	name := nameOf(e)
	if v, ok := r.parameters[name]; ok {
		return r.number(v), nil
	}
	switch name {
	case "z":
		return r.z, nil
	case "y":
		return r.y, nil
	case "pi":
		return r.number(math.Pi), nil
	}
	names := append([]string{"z (the prediction)", "y (the target)"}, slices.Sorted(maps.Keys(r.parameters))...)
	return term{}, fmt.Errorf("unknown name %s; the names are %s", types.ExprString(e), strings.Join(names, ", "))
}

func (r reader) readAll(list ...ast.Expr) (terms []term, err error) {
	terms = make([]term, len(list))
	for k := 0; k < len(list) && err == nil; k++ {
		terms[k], err = r.read(list[k])
	}
	return terms, err
}

func (r reader) binary(e *ast.BinaryExpr) (term, error) {
	sides, err := r.readAll(e.X, e.Y)
	if err != nil {
		return term{}, err
	}
	switch a, b := sides[0], sides[1]; e.Op {
	case token.ADD:
		return r.add(a, b), nil
	case token.SUB:
		return r.sub(a, b), nil
	case token.MUL:
		return r.mul(a, b), nil
	case token.QUO:
		return r.div(a, b), nil
	case token.XOR:
		return term{}, errors.New("^ is not a power in Go; write pow(a, b)")
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return term{}, errors.New("a comparison can only be the first argument of where(test, a, b)")
	}
	return term{}, fmt.Errorf("the operator %s cannot be part of a formula", e.Op)
}

func (r reader) call(e *ast.CallExpr) (term, error) {
	name := nameOf(e.Fun)
	if name == "where" {
		return r.choice(e.Args)
	}
	all := r.functions()
	f, ok := all[name]
	if !ok {
		return term{}, fmt.Errorf("unknown function %s; the functions are %s and where",
			types.ExprString(e.Fun), strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	}
	if len(e.Args) != f.arguments {
		return term{}, fmt.Errorf("%s takes %s, not %d", name, [...]string{1: "one argument", 2: "two arguments"}[f.arguments], len(e.Args))
	}
	args, err := r.readAll(e.Args...)
	if err != nil {
		return term{}, err
	}
	return f.build(args[0], args[len(args)-1]), nil
}

type function struct {
	arguments int
	build     func(a, b term) term
}

func (g *graph) functions() map[string]function {
	unary := func(op operation) function { return function{1, func(a, _ term) term { return g.apply(op, a) }} }
	return map[string]function{
		"abs": unary(opAbs), "atan": unary(opAtan), "cosh": unary(opCosh), "exp": unary(opExp),
		"expm1": unary(opExpm1), "log": unary(opLog), "log1p": unary(opLog1p), "sigmoid": unary(opSigmoid),
		"sinh": unary(opSinh), "softplus": unary(opSoftplus), "sqrt": unary(opSqrt), "tanh": unary(opTanh),
		"max": {2, g.max}, "min": {2, g.min}, "pow": {2, g.pow},
		"hypot": {2, func(a, b term) term { return g.apply(opSqrt, g.add(g.mul(a, a), g.mul(b, b))) }},
	}
}

// choice reads the arguments of where(left < right, a, b).
func (r reader) choice(args []ast.Expr) (term, error) {
	usage := errors.New("where takes a comparison by <, <=, > or >=, and two values: where(z < y, a, b)")
	if len(args) != 3 {
		return term{}, usage
	}
	test, ok := ast.Unparen(args[0]).(*ast.BinaryExpr)
	if !ok || !slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, test.Op) {
		return term{}, usage
	}
	parts, err := r.readAll(test.X, test.Y, args[1], args[2])
	if err != nil {
		return term{}, err
	}
	left, right, then, otherwise := parts[0], parts[1], parts[2], parts[3]
	if test.Op == token.LSS || test.Op == token.GEQ {
		left, right = right, left
	}
	if test.Op == token.LEQ || test.Op == token.GEQ {
		then, otherwise = otherwise, then
	}
	return r.where(r.sub(left, right), then, otherwise), nil
}
