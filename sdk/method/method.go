// Package method is for writing a stochastic ADMM method of your own. The bundled baselines use it too.
//
// Every objective has the form
//
//	minimise h1(x1) + f1(x1) + h2(x2) + (1/n) Σ f2,i(x2)  subject to  r(x) = A1·x1 + A2·x2 - b = 0
//
// where x2 holds the weights. A method only takes steps. The host chooses the parameters that the
// user leaves unset, judges each epoch's point, stops the run, traces it and saves its checkpoints.
//
// The command "admmhost new method NAME" writes a module with a working method in it.
package method

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// Method describes a method. Give it to cli.Main, or to host.RegisterMethod.
type Method struct {
	// Name is the value of solver.name that selects it: letters, digits, - and _.
	Name string
	// Doc says in a line what it does.
	Doc string
	// Params are its own parameters, besides the β, L2, B, m and ρ that every method has.
	Params Params

	// PlainGradients says that the noise of its gradients does not vanish at the optimum, as it does
	// with variance reduction. The host then does not take that noise for a sign of too large a β.
	PlainGradients bool
	// Subgradients says that it may be run on a loss with a kink, such as the hinge.
	Subgradients bool
	// FullBatch says that it reads every term at every step. B is then n, and m is 3 by default.
	FullBatch bool

	// Start makes the method's variables, and returns its steps. It is called once for each solve.
	// Solves run side by side, so a method changes no global variable.
	Start func(r *Run) (Funcs, error)
}

// Funcs are a started method. An epoch is BeginEpoch, m calls of Step, and EndEpoch, and must read
// the data. Only Step is required. A panic ends the solve as failed, with the best point so far.
type Funcs struct {
	// BeginEpoch begins epoch s, counted from 0.
	BeginEpoch func(s float64)
	// Step takes step k, counted from 1 over the whole run, and leaves the new iterate in Run.X.
	Step func(k float64)
	// EndEpoch ends epoch s.
	EndEpoch func(s float64)

	// Revised is called between epochs when the host has changed Run.Lipschitz, which it does only where
	// that is unset and the loss's curvature has no bound. With back, the step was too long: X and
	// Lambda are back at their last good values, and the method should forget what it has gathered.
	Revised func(back bool)

	// Answer, from NewPoint, is judged after each epoch in place of X. It takes its exact zeros from X.
	Answer *Point
}

// Check reports a mistake in the description.
func (m Method) Check() error {
	if !regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`).MatchString(m.Name) {
		return fmt.Errorf("%q cannot name a method; use letters and digits, with - or _ between them", m.Name)
	}
	if m.Start == nil {
		return fmt.Errorf("the method %s has no Start", m.Name)
	}
	for _, name := range m.Params.Names() {
		err := m.Params[name].checkDeclaration()
		if !regexp.MustCompile(`^[a-z](_?[a-z0-9])*$`).MatchString(name) {
			err = errors.New("a name is lower-case letters and digits, with _ between them")
		}
		if err != nil {
			return fmt.Errorf("the method %s, parameter %q: %w", m.Name, name, err)
		}
	}
	return nil
}

// Params declares a method's parameters by name. A user sets one as solver.NAME, in a config, a grid
// or --set, and gives its values for --tune as tune.NAME.
type Params map[string]Param

// Names lists them in order.
func (p Params) Names() []string { return slices.Sorted(maps.Keys(p)) }
