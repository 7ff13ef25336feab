package sadmm

import (
	"slices"
	"strings"

	"github.com/admmhost/admmhost/host/solver/internal/baseline"
	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/sdk/method"
)

const (
	accelerated = "acc-sadmm"
	// Adaptive names the method that serves every smooth problem. It needs an instance WithH2AsBlock.
	Adaptive = "adaptive-sadmm"
)

// The first two have no Start. They revise their parameters in ways that sdk/method does not offer.
var bundled = append([]method.Method{
	{Name: accelerated, Doc: "ACC-SADMM as published: variance reduction and momentum"},
	{Name: Adaptive, Doc: "ACC-SADMM with restarts, balanced penalties and a preconditioner"},
}, baseline.All()...)

var registered []method.Method

// Register adds a method that has passed its Check, and whose name is new.
func Register(m method.Method) { registered = append(registered, m) }

// Registered lists the methods that were added.
func Registered() []method.Method { return slices.Clone(registered) }

// Methods lists the bundled methods, and then those that were added.
func Methods() []method.Method { return slices.Concat(bundled, registered) }

func find(name string) method.Method {
	all := Methods()
	return all[slices.IndexFunc(all, func(m method.Method) bool { return m.Name == name })]
}

func (s *stepper) start(m method.Method, from instance.Iterate) (algorithm, error) {
	switch m.Name {
	case accelerated:
		return newAccSADMM(s, from), nil
	case Adaptive:
		return newAdaptiveSADMM(s, from), nil
	}
	return newHosted(s, m, from)
}

// given is the user's value for one of a method's own parameters.
func (p *Parameters) given(name string) (float64, bool) {
	if name == "sigma" && p.Sigma != nil {
		return *p.Sigma, true
	}
	x, ok := p.Own[name]
	return x, ok
}

func (p *Parameters) check(m method.Method) error {
	for name := range p.Own {
		if _, ok := m.Params[name]; !ok {
			return fault.Input("%s has no parameter %s", m.Name, name)
		}
	}
	for _, name := range m.Params.Names() {
		if x, ok := p.given(name); ok && !m.Params[name].Allows(x) {
			return fault.Input("solver.%s must be %s", name, m.Params[name].Range())
		}
	}
	return nil
}

// kinkRefusal is for a method that needs a gradient, under a loss that has none.
func kinkRefusal(name string) error {
	var able []string
	for _, m := range Methods() {
		if m.Subgradients {
			able = append(able, m.Name)
		}
	}
	return fault.Input("%s needs a smooth loss, and this one has a kink; use auto, or a method on subgradients: %s", name, strings.Join(able, ", "))
}
