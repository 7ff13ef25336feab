package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/config"
	"github.com/admmhost/admmhost/host/solver"
)

// defaultMethods are the paper's, and those that this program adds.
func defaultMethods() []string {
	names := slices.Clone(paperMethods)
	for _, m := range solver.Registered() {
		names = append(names, m.Name)
	}
	return names
}

// leaveOutUnfit drops the default methods that need a smooth loss, once the reference has met a kink.
// One that the user has named stays, and fails with its reason.
func (p *problem) leaveOutUnfit() {
	if !p.reference.Kinked {
		return
	}
	p.methods = slices.DeleteFunc(p.methods, func(m *method) bool {
		unfit := m.byDefault && !solver.Find(m.options.Name).Subgradients
		if unfit && !slices.Contains(p.leftOut, m.solver) {
			p.leftOut = append(p.leftOut, m.solver)
		}
		return unfit
	})
}

// gridFor blanks the keys of a grid's point that are parameters of other registered methods only.
func gridFor(name string, point []config.Value) []config.Value {
	own, point := solver.Find(name).Params.Names(), slices.Clone(point)
	for i, v := range point {
		if _, word, _ := strings.Cut(v.Key, "."); slices.Contains(config.MethodParams(), word) && !slices.Contains(own, word) {
			point[i] = config.Value{Key: v.Key}
		}
	}
	return point
}

// parameterNames lists all that tuning can choose, in the order of parametersOf.
func parameterNames() []string {
	return append([]string{"beta", "lipschitz", "rho", "sigma"}, config.MethodParams()...)
}

// parametersOf gives the values that a run has, as far as they are known beforehand.
func parametersOf(o solver.Options) (values []float64) {
	own := solver.Find(o.Name).Params
	for _, name := range parameterNames() {
		x := parameterOf(o, name)
		if declared, has := own[name]; has && math.IsNaN(x) {
			x = declared.Default
		}
		values = append(values, x)
	}
	return values
}

// parameterOf gives NaN for one that is unset.
func parameterOf(o solver.Options, name string) float64 {
	switch name {
	case "beta":
		return cmp.Or(o.Beta, math.NaN())
	case "lipschitz":
		return cmp.Or(o.Lipschitz, math.NaN())
	case "rho":
		return cmp.Or(o.Rho, math.NaN())
	case "sigma":
		return *cmp.Or(o.Sigma, new(math.NaN()))
	}
	if x, given := o.Params[name]; given {
		return x
	}
	return math.NaN()
}

// setParameter leaves copies of the options as they are.
func setParameter(o *solver.Options, name string, x float64) {
	switch name {
	case "beta":
		o.Beta = x
	case "lipschitz":
		o.Lipschitz = x
	case "rho":
		o.Rho = x
	case "sigma":
		o.Sigma = &x
	default:
		params := map[string]float64{}
		maps.Copy(params, o.Params)
		params[name], o.Params = x, params
	}
}
