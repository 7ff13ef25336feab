package prox

import "github.com/admmhost/admmhost/internal/spec"

// catalogue registers how Decode rebuilds each function. A key is the name in the function's Spec,
// which plugin binaries carry, so it never changes.
var catalogue = map[string]decoder{
	"l1":                  ofNumber(L1),
	"squared-l2":          ofNumber(SquaredL2),
	"elastic-net":         ofTwoNumbers(ElasticNet),
	"bounded-elastic-net": decodeBoundedElasticNet,
	"weighted-l1":         ofNumberAndList(WeightedL1),
	"entry-weighted-l1":   ofNumberAndList(EntryWeightedL1),
	"l2":                  ofNumber(L2),
	"linf":                ofNumber(LInf),
	"l21":                 ofNumber(L21),
	"nuclear":             ofNumber(Nuclear),
	"group-lasso":         decodeGroups,
	"sorted-l1":           ofNumberAndList(SortedL1),
	"tv1d":                ofNumber(TV1D),
	"paired-l2":           ofNumber(pairedL2),
	"linear":              ofNumberAndList(Linear),
	"log-det":             ofNumber(NegLogDet),
	"psd":                 func(*spec.Reader) Penalty { return PSD() },
	"box":                 ofTwoNumbers(Box),
	"between":             func(r *spec.Reader) Penalty { return Between(r.Vector(0), r.Vector(1)) },
	"equal":               func(r *spec.Reader) Penalty { return Equal(r.Vector(0)) },
	"simplex":             ofNumber(Simplex),
	"l1-ball":             ofNumber(L1Ball),
	"l2-ball":             ofNumber(L2Ball),
	"custom":              decodeCustom,
}

type decoder func(*spec.Reader) Penalty

func ofNumber(build func(float64) Penalty) decoder {
	return func(r *spec.Reader) Penalty { return build(r.Number(0)) }
}

func ofTwoNumbers(build func(a, b float64) Penalty) decoder {
	return func(r *spec.Reader) Penalty { return build(r.Number(0), r.Number(1)) }
}

func ofNumberAndList(build func(float64, []float64) Penalty) decoder {
	return func(r *spec.Reader) Penalty { return build(r.Number(0), r.Vector(1)) }
}
