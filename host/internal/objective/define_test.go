package objective_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/admmhost/admmhost/host/internal/objective"
	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/wire"
	"github.com/admmhost/admmhost/sdk"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

func TestBundledObjectiveSharesOperatorsAcrossDefines(t *testing.T) {
	overBothTransports(t, objective.Options{Plugin: "fusedlasso"}, func(t *testing.T, o *objective.Objective) {
		input := smallInput()
		first := define(t, o, input, "mu=1", "graph=chain")
		var batch []objective.Params
		for mu := range 4 {
			params, err := o.Resolve(parseSettings([]string{fmt.Sprint("mu=", mu), "graph=chain"}))
			if err != nil {
				t.Fatal(err)
			}
			batch = append(batch, params)
		}
		problems, err := o.DefineAll(context.Background(), input, batch)
		if err != nil || len(problems) != 4 {
			t.Fatal(len(problems), err)
		}
		for mu, p := range problems {
			if err := p.Check(3, 1); err != nil || len(p.Blocks) != 2 || p.Blocks[0].H1.Spec().HasCall() {
				t.Fatalf("mu = %d: %v, %+v", mu, err, p)
			}
			for i, b := range p.Blocks {
				if b.A2 != first.Blocks[i].A2 || b.H1.Value([]float64{-2}, 1) != float64(2*mu) {
					t.Errorf("mu = %d: block %d has a new operator or the wrong weight", mu, i)
				}
			}
		}
		if o.CallbackTime() != 0 {
			t.Error("a bundled objective was called back")
		}
	})
}

func TestConcurrentDefinesAndCallbacks(t *testing.T) {
	everywhere(t, doubling, func(t *testing.T, o *objective.Objective) {
		var group sync.WaitGroup
		for worker := range 4 {
			group.Go(func() {
				p, err := tryDefine(o, smallInput())
				for i := 0; err == nil && i < 100; i++ {
					x := float64(1000*worker + i)
					if got := callProx(p, x, -x); got[0] != 2*x || got[1] != -2*x || !p.Blocks[0].H1.Spec().HasCall() {
						err = fmt.Errorf("twice %v gave %v", x, got)
					}
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if o.CallbackTime() <= 0 || o.Err() != nil {
			t.Error(o.CallbackTime(), o.Err())
		}
	})
}

var everyPiece = serve("every piece", func(sdk.Input) (sdk.Problem, error) {
	return sdk.TwoBlock{
		Sum: loss.CustomSum(loss.SumFuncs{Terms: 9, Rows: 2, Eval: func(gradient, w []float64, terms []int) float64 {
			copy(gradient, w)
			return float64(terms[0] + 10*terms[2])
		}}),
		F1: loss.CustomSmooth(loss.SmoothFuncs{Eval: func(gradient, x []float64, _ int) float64 {
			gradient[0] = 3 * x[0]
			return 7
		}}),
		A1: linop.Scaled(5, linop.Identity(1)),
		A2: linop.Scaled(2, linop.Custom(linop.Funcs{
			Rows: 1, Cols: 2,
			Apply:   func(dst, x []float64) { dst[0] = x[0] - x[1] },
			Adjoint: func(dst, y []float64) { dst[0], dst[1] = y[0], -y[0] },
		})),
		B: []float64{4}, H2: prox.L1(3),
	}, nil
})

func TestEveryPieceOfTheGeneralFormCrosses(t *testing.T) {
	everywhere(t, everyPiece, func(t *testing.T, o *objective.Objective) {
		p := define(t, o, nil)
		if err := p.Check(2, 1); err != nil {
			t.Fatal(err)
		}
		b, got := p.Blocks[0], make([]float64, 10)
		got[0] = p.Sum.Eval(got[1:3], []float64{1, 2}, []int32{3, 0, 8})
		got[3] = b.F1.Eval(got[4:5], []float64{2}, 1)
		b.A2.Apply(got[5:6], []float64{5, 1}, 1)
		b.A2.Adjoint(got[6:8], b.B, 1)
		got[8], got[9] = b.A1.Norm(), p.H2.Value([]float64{1, -1}, 1)
		if want := []float64{83, 1, 2, 7, 6, 8, 8, -8, 5, 6}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

var largeOperator = serve("large operator", func(sdk.Input) (sdk.Problem, error) {
	diagonal := slices.Repeat([]float64{3}, 700_000)
	p, err := served[doubling].Define(sdk.Input{})
	p.Penalties[0].Operator = linop.Diagonal(diagonal)
	return p, err
})

func TestMessagesOverFourMebibytes(t *testing.T) {
	everywhere(t, largeOperator, func(t *testing.T, o *objective.Objective) {
		p := define(t, o, &objective.Input{Rows: 1, Features: 700_000})
		v := make([]float64, 1_500_000)
		v[len(v)-1] = 4
		if got := callProx(p, v...); got[len(v)-1] != 8 || p.Blocks[0].A2.Norm() < 3 || callProx(p, 1)[0] != 2 {
			t.Error(got[len(v)-1], p.Blocks[0].A2.Norm(), o.Err())
		}
	})
}

var reporting = serve("reporting", func(in sdk.Input) (sdk.Problem, error) {
	data := in.Data()
	return sdk.Problem{}, fmt.Errorf("%v %v %v %v %v %v", in.Classes, in.Columns(), data.Row(0), data.Row(1), data.Column(2), data.Target(1))
})

func TestObjectiveSeesTheDataOnRequest(t *testing.T) {
	everywhere(t, reporting, func(t *testing.T, o *objective.Objective) {
		for _, x := range []kernel.Matrix{
			&kernel.Dense{Rows: 2, Cols: 3, Data: []float64{1, 0, 2, 0, 0, 0}},
			&kernel.Dense32{Rows: 2, Cols: 3, Data: []float32{1, 0, 2, 0, 0, 0}},
			&kernel.CSR{Rows: 2, Cols: 3, Start: []int{0, 2, 2}, Index: []int32{0, 2}, Value: []float64{1, 2}},
		} {
			_, err := tryDefine(o, &objective.Input{
				Rows: 2, Features: 3, Outputs: 2, Classes: 7, Columns: func() []string { return []string{"a", "é", "c"} },
				Values: giving(wire.Values{X: x, Scale: []float64{1, 1, 10}, Y: []float64{1, 2, 3, 4}}),
			})
			wantError(t, err, `^test: 7 \[a é c\] \[1 0 20\] \[0 0 0\] \[20 0\] \[2 4\]$`)
		}
		_, err := tryDefine(o, nil)
		wantError(t, err, "the run has no data")
	})
}

func giving(values wire.Values) func() (*wire.Values, error) {
	return func() (*wire.Values, error) { return &values, nil }
}

var readingLate = serve("reading late", func(in sdk.Input) (sdk.Problem, error) {
	return sdk.Denoise(loss.Squared(), prox.Custom(prox.Funcs{
		Constraint: true,
		Prox:       func(dst, v []float64, _ int, _ float64) { dst[0] = in.Data().Target(0)[0] + v[0] },
	})), nil
})

func TestCallbackMayAskForTheData(t *testing.T) {
	everywhere(t, readingLate, func(t *testing.T, o *objective.Objective) {
		p := define(t, o, &objective.Input{Rows: 1, Outputs: 1, Values: giving(wire.Values{Y: []float64{40}})})
		if got := callProx(p, 2); got[0] != 42 {
			t.Error(got, o.Err())
		}
	})
}

var fussy = serve("fussy", func(in sdk.Input) (sdk.Problem, error) {
	switch in.Features {
	case 1:
		return sdk.Problem{}, errors.New("one feature is too few")
	case 2:
		in.Float("undeclared")
	case 4:
		return sdk.Minimize(loss.Squared(), prox.Custom(prox.Funcs{Name: "half"})), nil
	case 5:
		return sdk.Problem{}, nil
	}
	return sdk.Minimize(loss.Squared(), prox.L1(1).Of(linop.Chain(3))), nil
})

func TestRefusedDefineIsBadInputAndHarmless(t *testing.T) {
	everywhere(t, fussy, func(t *testing.T, o *objective.Objective) {
		for features, pattern := range map[int]string{
			1: "^test: one feature is too few$", 2: `"undeclared", which Params does not declare`,
			4: `prox "half": Prox is missing`, 5: "has no loss",
		} {
			_, err := tryDefine(o, &objective.Input{Rows: 1, Features: features})
			if wantError(t, err, pattern); !fault.IsInput(err) {
				t.Errorf("%v is not marked as bad input", err)
			}
		}
		if err := define(t, o, smallInput()).Check(3, 1); err != nil || o.Err() != nil {
			t.Error(err, o.Err())
		}
	})
}
