// Package sdk is for writing admmhost objectives. The same source runs as a script, builds as a
// plugin, or is handed to the host's Go API.
//
// An Objective declares its parameters and a Define function. Define describes a Problem with the
// atoms of the packages loss, prox and linop. The description goes to the host once, and the host
// solves it; only pieces written as Go functions are called during the solve.
package sdk

import (
	"errors"
	"maps"
	"slices"

	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/internal/wire"
)

// Objective is a family of problems, of which the data and the parameters pick one.
type Objective struct {
	Name string
	// Doc says what is minimised. admmhost describe shows it.
	Doc    string
	Params Params
	// Define is called once for a run, and many times for a path or a cross-validation. Neither it
	// nor a problem's own functions are ever called at the same time as another.
	Define func(in Input) (Problem, error)
}

// Serve answers the host that started this program, and returns when the host is done with it.
// It is the whole of an objective's main function.
func Serve(objective Objective) { wire.Serve(objective.Lower()) }

// Lower is for the host. It gives the objective in the terms of the protocol.
func (o Objective) Lower() wire.Objective {
	description := wire.Description{Name: o.Name, Doc: o.Doc}
	for _, name := range slices.Sorted(maps.Keys(o.Params)) {
		param := o.Params[name].declared
		param.Name = name
		description.Params = append(description.Params, param)
	}
	graphs, cache := graphCache{}, newFeatureCache()
	return wire.Objective{Description: description, Define: func(in wire.Input) (problem.Spec, error) {
		if o.Define == nil {
			return problem.Spec{}, errors.New("the objective has no Define function")
		}
		defined, err := o.Define(Input{
			Rows: in.Rows, Features: in.Features, Outputs: in.Outputs, Classes: in.Classes,
			call: in, graphs: graphs, cache: cache,
		})
		if err != nil {
			return problem.Spec{}, err
		}
		return defined.lower().Spec()
	}}
}
