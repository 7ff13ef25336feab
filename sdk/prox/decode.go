package prox

import (
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Decode is for the host: it rebuilds a Function from its Spec.
func Decode(atom spec.Atom) (Function, error) {
	r := &spec.Reader{Atom: atom}
	if atom.Name == "composed" {
		return nil, fault.Input("the %s has an operator or an offset, which H1 and H2 cannot take; list it in Penalties", r.Word(0))
	}
	rebuild, listed := catalogue[atom.Name]
	if !listed {
		return nil, r.Unknown("prox")
	}
	f := rebuild(r).Function
	if err := r.Err("prox"); err != nil {
		return nil, err
	}
	return f, nil
}
