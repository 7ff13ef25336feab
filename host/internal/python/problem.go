package python

import (
	"encoding/json"
	"errors"

	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// strengthParam multiplies the penalties of a problem that names no parameter of its own.
const strengthParam = "mu"

// problem is a sum of atoms, as Python sends it.
type problem struct {
	Terms []json.RawMessage `json:"terms"`
	// Shape is that of the weights, where there is no loss to tell it.
	Shape *[2]int `json:"shape"`
	// Params are the names that stand for numbers in the terms.
	Params []string `json:"params"`
}

// objective declares the problem's params. One without any gets strengthParam, if it is to be scaled.
func (p *problem) objective(b *builder, scaled bool) sdk.Objective {
	o := sdk.Objective{Name: "the sum of terms", Params: sdk.Params{}}
	for _, name := range p.Params {
		o.Params[name] = sdk.Float(0, "a Param of the problem").Required().AtLeast(0)
	}
	if scaled = scaled && len(p.Params) == 0; scaled {
		o.Params[strengthParam] = sdk.Float(1, "a factor on every penalty").AtLeast(0)
	}
	o.Define = func(in sdk.Input) (sdk.Problem, error) {
		factor := 1.0
		if scaled {
			factor = in.Float(strengthParam)
		}
		b.begin(in, factor)
		return p.define(b, in)
	}
	return o
}

// define sorts the terms by their kinds.
func (p *problem) define(b *builder, in sdk.Input) (defined sdk.Problem, err error) {
	losses, blocks := 0, 0
	for _, raw := range p.Terms {
		switch term := b.build(raw).(type) {
		case prox.Penalty:
			defined.Penalties = append(defined.Penalties, term)
		case loss.Loss:
			defined.Loss, defined.Signal, losses = term, in.Features == 0, losses+1
		case loss.Sum:
			defined.Sum, losses = term, losses+1
		case loss.Smooth:
			defined.F1, blocks = term, blocks+1
		case sdk.TwoBlock:
			defined.H1, defined.H2, defined.F1, defined.A1, defined.A2, defined.B = term.H1, term.H2, term.F1, term.A1, term.A2, term.B
			blocks++
		case linop.Operator:
			err = errors.New("an operator is not a term by itself; apply a penalty to it, as in prox.L1(1).of(operator)")
		}
	}
	switch {
	case b.failure() != nil:
		err = b.failure()
	case losses > 1:
		err = errors.New("it can have only one loss")
	case blocks > 1:
		err = errors.New("it can have only one smooth term or TwoBlock")
	case losses == 1 && p.Shape != nil:
		err = errors.New("its loss sets the shape of the weights, so give it none")
	case losses == 0 && in.Rows > 0:
		err = errors.New("it has data, but no loss")
	case losses == 0 && p.Shape == nil:
		err = errors.New("it has no loss, so it needs the shape of the weights")
	case losses == 0:
		defined.Sum = sdk.MinimizeTerms(p.Shape[0], p.Shape[1]).Sum
	case defined.Loss != nil && in.Rows == 0:
		err = errors.New("its loss needs data: give X and y, or y alone for a signal")
	}
	return defined, err
}

// twoBlock reads h1, f1, a1, a2, b and h2.
func twoBlock(a arguments) (p sdk.TwoBlock) {
	if a.has(0) {
		p.H1 = a.penalty(0)
	}
	if a.has(1) {
		p.F1 = part[loss.Smooth](a.builder, a.raw(1), "f1")
	}
	if a.has(2) {
		p.A1 = a.operator(2)
	}
	if a.has(3) {
		p.A2 = a.operator(3)
	}
	if p.B = a.floats(4); a.has(5) {
		p.H2 = a.penalty(5)
	}
	return p
}
