package config

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/admmhost/admmhost/host/solver"
	"github.com/admmhost/admmhost/sdk/method"
)

// sigma is the one parameter that methods declare and that has fields of its own.
const sigma = "sigma"

// RegisterMethod makes a method's name a value of solver.name, and each of its parameters a key under
// solver and under tune. Call it before any config is loaded.
func RegisterMethod(m method.Method) error {
	for _, name := range m.Params.Names() {
		for _, section := range []string{"solver", "tune"} {
			if k, found := findKey(joinKey(section, name)); found && k.entry == "" && name != sigma {
				return fmt.Errorf("the method %s declares %s, but %s is a key already; give it another name", m.Name, name, k.name)
			}
		}
	}
	if err := solver.Register(m); err != nil {
		return err
	}
	keys = sync.OnceValue(findKeys)
	return nil
}

// MethodParams lists the parameters that registered methods have made keys of.
func MethodParams() []string {
	all := method.Params{}
	for _, m := range solver.Registered() {
		maps.Copy(all, m.Params)
	}
	delete(all, sigma)
	return all.Names()
}

// declared gives those of the Params that the named method has. A comparison's settings are shared by
// methods that lack them.
func (s Solver) declared() map[string]float64 {
	if len(s.Params) == 0 {
		return nil
	}
	own, params := solver.Find(s.Name).Params, maps.Clone(s.Params)
	maps.DeleteFunc(params, func(name string, _ float64) bool { return !slices.Contains(own.Names(), name) })
	return params
}

// Given lists the values for --tune of one of a method's own parameters, if the config has any.
func (t Tune) Given(name string) []float64 {
	if name == sigma {
		return t.Sigma
	}
	return t.Params[name]
}

func (c Config) validateMethod() error {
	s, own := c.Solver, solver.Find(c.Solver.Name).Params
	for _, name := range own.Names() {
		x, given := s.Params[name]
		if name == sigma && s.Sigma != nil {
			x, given = *s.Sigma, true
		}
		if key := joinKey("solver", name); given && !own[name].Allows(x) {
			return c.Origin(key).Errorf("%s must be %s for %s", key, own[name].Range(), s.Name)
		}
		if key := joinKey("tune", name); slices.ContainsFunc(c.Tune.Given(name), func(x float64) bool { return !own[name].Allows(x) }) {
			return c.Origin(key).Errorf("%s must all be %s for %s", key, own[name].Range(), s.Name)
		}
	}
	return nil
}

// addMethodDefaults spells out the method's defaults, which may differ from one build to the next.
func (c Config) addMethodDefaults(texts map[string]string) {
	for name, param := range solver.Find(c.Solver.Name).Params {
		if key := joinKey("solver", name); texts[key] == "" && !math.IsNaN(param.Default) {
			texts[key] = strconv.FormatFloat(param.Default, 'g', -1, 64)
		}
	}
}
