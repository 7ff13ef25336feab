package problem

import (
	"cmp"
	"context"
	"fmt"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// Spec is the plain form in which a Problem travels. An atom with no name is absent.
type Spec struct {
	Loss, Sum, H2 spec.Atom
	Signal        bool
	Blocks        []BlockSpec
}

// BlockSpec is the plain form of a Block. A nil A1 stands for -I and a nil A2 for I, whose sizes
// only the host may know.
type BlockSpec struct {
	H1, F1 spec.Atom
	A1, A2 *spec.Atom
	B      []float64
}

// Spec gives the plain form of a problem whose blocks may still lack their operators.
func (p *Problem) Spec() (Spec, error) {
	s := Spec{Loss: specOf(p.Loss), Sum: specOf(p.Sum), H2: specOf(p.H2), Signal: p.Signal}
	// A function that a callback's author left out does not show in its Spec, so it is caught here.
	var err error
	if s.Loss.Call != nil {
		err = p.Loss.Check(nil, 1)
	}
	if s.Sum.Call != nil {
		err = cmp.Or(err, p.Sum.Check())
	}
	err = cmp.Or(err, checkCallback(p.H2))
	for _, b := range p.Blocks {
		a1, a1Err := operatorSpec(b.A1)
		a2, a2Err := operatorSpec(b.A2)
		err = cmp.Or(err, a1Err, a2Err, checkCallback(b.H1), checkCallback(b.F1))
		s.Blocks = append(s.Blocks, BlockSpec{H1: specOf(b.H1), F1: specOf(b.F1), A1: a1, A2: a2, B: b.B})
	}
	return s, err
}

// function is a prox.Function or a loss.Smooth.
type function interface {
	Check(rows, cols int) error
	Spec() spec.Atom
}

func checkCallback(f function) error {
	if specOf(f).Call == nil {
		return nil
	}
	return f.Check(1, 1) // a callback fits any shape
}

func specOf(atom interface{ Spec() spec.Atom }) spec.Atom {
	if atom == nil {
		return spec.Atom{}
	}
	return atom.Spec()
}

func operatorSpec(op linop.Operator) (*spec.Atom, error) {
	if op == nil {
		return nil, nil
	}
	return new(op.Spec()), op.Check()
}

// Build rebuilds the problem for data with the given numbers of rows and features.
func (s Spec) Build(ctx context.Context, rows, features int, host *linop.Host) (*Problem, error) {
	p := &Problem{Signal: s.Signal}
	var errs [3]error
	p.Loss, errs[0] = decode(s.Loss, loss.Decode)
	p.Sum, errs[1] = decode(s.Sum, decodeSum)
	p.H2, errs[2] = decode(s.H2, prox.Decode)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if err := p.checkLoss(); err != nil {
		return nil, err
	}
	weightRows := features
	if p.Sum != nil {
		_, weightRows, _ = p.Sum.Shape()
	} else if p.Signal {
		weightRows = rows
	}
	for i, b := range s.Blocks {
		block, err := b.build(ctx, weightRows, host)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.blockName(i), err)
		}
		// A penalty on a graph with no edges is no term at all.
		if height, width := block.A2.Dims(); height > 0 || width != weightRows || b.A1 != nil || b.B != nil {
			p.Blocks = append(p.Blocks, block)
		}
	}
	return p, nil
}

func decode[T any](atom spec.Atom, decoder func(spec.Atom) (T, error)) (absent T, err error) {
	if atom.Name == "" {
		return absent, nil
	}
	return decoder(atom)
}

func (s BlockSpec) build(ctx context.Context, weightRows int, host *linop.Host) (b Block, err error) {
	b.B = s.B
	if b.H1, err = decode(s.H1, prox.Decode); err != nil {
		return b, err
	}
	if b.F1, err = decode(s.F1, loss.DecodeSmooth); err != nil {
		return b, err
	}
	if s.H1.Name == "" && s.F1.Name == "" && s.A1 == nil && s.B == nil {
		return b, fault.Input("it has no function; build it with a constructor such as prox.L1")
	}
	if b.A2, err = buildOperator(ctx, s.A2, linop.Identity(weightRows), host); err != nil {
		return b, err
	}
	height, _ := b.A2.Dims()
	b.A1, err = buildOperator(ctx, s.A1, linop.Scaled(-1, linop.Identity(height)), host)
	return b, err
}

func buildOperator(ctx context.Context, atom *spec.Atom, otherwise linop.Operator, host *linop.Host) (linop.Operator, error) {
	if atom == nil {
		atom = new(otherwise.Spec())
	}
	op, err := linop.Decode(ctx, *atom, host)
	if err != nil {
		return nil, err
	}
	return op, op.Check()
}
