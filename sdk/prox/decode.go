package prox

import (
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// Decode is for the host: it rebuilds a Function from its Spec.
func Decode(atom spec.Atom) (Function, error) {
	r := &spec.Reader{Atom: atom}
	if atom.Name == "composed" {
		return nil, fault.Input("the %s has an operator, which H1 and H2 cannot take; list it in Penalties", r.Word(0))
	}
	f := rebuild(r).Function
	if f == nil {
		return nil, r.Unknown("prox")
	}
	if err := r.Err("prox"); err != nil {
		return nil, err
	}
	return f, nil
}

func rebuild(r *spec.Reader) Penalty {
	switch r.Name {
	case "l1":
		return L1(r.Number(0))
	case "squared-l2":
		return SquaredL2(r.Number(0))
	case "elastic-net":
		return ElasticNet(r.Number(0), r.Number(1))
	case "weighted-l1":
		return WeightedL1(r.Number(0), r.Vector(1))
	case "entry-weighted-l1":
		return EntryWeightedL1(r.Number(0), r.Vector(1))
	case "l2":
		return L2(r.Number(0))
	case "linf":
		return LInf(r.Number(0))
	case "l21":
		return L21(r.Number(0))
	case "nuclear":
		return Nuclear(r.Number(0))
	case "group-lasso":
		f := newGroups("prox.GroupLasso", r.Number(0), r.Size(0), r.Indices(1), r.Indices(2), r.Vector(1))
		r.Require(!f.overlap)
		return Penalty{Function: f}
	case "sorted-l1":
		return SortedL1(r.Number(0), r.Vector(1))
	case "tv1d":
		return TV1D(r.Number(0))
	case "box":
		return Box(r.Number(0), r.Number(1))
	case "between":
		return Between(r.Vector(0), r.Vector(1))
	case "equal":
		return Equal(r.Vector(0))
	case "simplex":
		return Simplex(r.Number(0))
	case "l1-ball":
		return L1Ball(r.Number(0))
	case "l2-ball":
		return L2Ball(r.Number(0))
	case "custom":
		traits := Traits{Constraint: r.Size(0) != 0, LowRank: r.Size(1) != 0, Ties: r.Size(2) != 0}
		return Penalty{Function: newCustom(r.Callback(), traits)}
	}
	return Penalty{}
}
