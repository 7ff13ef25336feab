package loss

import (
	"context"

	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

// Decode is for the host: it rebuilds a Loss from its Spec.
func Decode(atom spec.Atom) (Loss, error) {
	r := &spec.Reader{Atom: atom}
	var l Loss
	switch e, listed := lookUp(atom.Name); {
	case listed:
		args := make([]float64, len(e.defaults))
		for k := range args {
			args[k] = r.Number(k)
		}
		if atom.Name == "quantile" && len(atom.Text) > 0 { // an older SDK marks a width that the user left out
			args[1] = 0
		}
		l = e.build(args)
	case atom.Name == "named":
		l = Named(r.Word(0))
	case atom.Name == "formula":
		params := Params{}
		for k, value := range r.Vector(0) {
			params[r.Word(k+1)] = value
		}
		targets := Targets(r.Size(0))
		r.Require(targets == Numbers || targets == TwoClasses)
		l = newFormula(r.Word(0), targets, []Params{params})
	case atom.Name == "custom":
		l = newCustom(r.Callback(), r.Number(0), Targets(r.Size(0)), r.Size(1) != 0).withConjugate()
	default:
		return nil, r.Unknown("loss")
	}
	return l, r.Err("loss")
}

// DecodeSum is for the host: it rebuilds a Sum from its Spec.
func DecodeSum(atom spec.Atom) (Sum, error) {
	r := &spec.Reader{Atom: atom}
	if atom.Name != "custom-sum" {
		return nil, r.Unknown("sum")
	}
	s := newCustomSum(r.Callback(), r.Size(0), r.Size(1), r.Size(2), r.Number(0))
	return s, r.Err("sum")
}

// DecodeSmooth is for the host: it rebuilds a Smooth from its Spec.
func DecodeSmooth(atom spec.Atom) (Smooth, error) {
	r := &spec.Reader{Atom: atom}
	var s Smooth
	switch atom.Name {
	case "quadratic":
		s = Quadratic(r.Number(0))
	case "quadratic-form":
		var matrix linop.Operator
		if len(atom.Parts) > 0 {
			var err error
			if matrix, err = linop.Decode(context.Background(), atom.Parts[0], nil); err != nil {
				return nil, err
			}
		}
		s = QuadraticForm(matrix, r.Vector(0))
	case "custom-smooth":
		s = &customSmooth{newCallback(smoothKind, r.Callback(), r.Number(0))}
	default:
		return nil, r.Unknown(smoothKind)
	}
	return s, r.Err(smoothKind)
}
