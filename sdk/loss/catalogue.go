package loss

import "slices"

// catalogue registers the losses that Named and Decode know. A name is also that of the loss's Spec,
// which plugin binaries carry, so it never changes.
var catalogue = []entry{
	{name: "squared", build: func([]float64) Loss { return Squared() }},
	{name: "logistic", build: func([]float64) Loss { return Logistic() }},
	{name: "softmax", build: func([]float64) Loss { return Softmax() }},
	{name: "huber", defaults: []float64{1}, build: func(a []float64) Loss { return Huber(a[0]) }},
	{name: "squared-hinge", build: func([]float64) Loss { return SquaredHinge() }},
	{name: "smooth-hinge", defaults: []float64{1}, build: func(a []float64) Loss { return SmoothHinge(a[0]) }},
	{name: "quantile", defaults: []float64{0.5, 0}, build: func(a []float64) Loss { return Quantile(a[0], a[1]) }},
	{name: "absolute", build: func([]float64) Loss { return Absolute() }},
	{name: "hinge", build: func([]float64) Loss { return Hinge() }},
	{name: "poisson", build: func([]float64) Loss { return Poisson() }},
	{name: "binomial", build: func([]float64) Loss { return Binomial() }},
	{name: "gamma", build: func([]float64) Loss { return Gamma() }},
	{name: "tweedie", defaults: []float64{1.5}, build: func(a []float64) Loss { return Tweedie(a[0]) }},
	{name: "cox", build: func([]float64) Loss { return Cox() }},
}

// entry is a loss whose arguments are a few numbers.
type entry struct {
	name     string
	defaults []float64
	build    func(args []float64) Loss
}

func lookUp(name string) (entry, bool) {
	if k := slices.IndexFunc(catalogue, func(e entry) bool { return e.name == name }); k >= 0 {
		return catalogue[k], true
	}
	return entry{}, false
}
