package problem

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

// rebuild is what the host makes of a problem, for 5 rows of 3 features.
func rebuild(p Problem) (*Problem, error) {
	s, err := p.Spec()
	if err != nil {
		return nil, err
	}
	return s.Build(context.Background(), 5, 3, nil)
}

func withBlock(b Block) Problem { return Problem{Loss: loss.Squared(), Blocks: []Block{b}} }

func sumOver(rows int) loss.Sum {
	return loss.CustomSum(loss.SumFuncs{Terms: 1, Rows: rows, Eval: func(_, _ []float64, _ []int) float64 { return 0 }})
}

func TestBuildSizesTheMissingOperators(t *testing.T) {
	blocks := []Block{{H1: prox.L1(0).Function}}
	for rows, p := range map[int]Problem{
		3: {Loss: loss.Squared(), Blocks: blocks},
		5: {Loss: loss.Squared(), Signal: true, Blocks: blocks},
		7: {Sum: sumOver(7), Blocks: blocks},
	} {
		built, err := rebuild(p)
		if err != nil {
			t.Fatal(err)
		}
		a1, _ := linop.Multiple(built.Blocks[0].A1)
		a2, _ := linop.Multiple(built.Blocks[0].A2)
		if err := built.Check(rows, 1); err != nil || a1 != -1 || a2 != 1 || p.Sum != nil && !built.Sum.Spec().HasCall() {
			t.Errorf("%d rows: A1 = %v·I, A2 = %v·I, %v", rows, a1, a2, err)
		}
	}
}

func TestGraphWithoutEdgesIsNoBlock(t *testing.T) {
	built, err := rebuild(withBlock(Block{H1: prox.L1(1).Function, A2: linop.Graph(3, nil)}))
	if err != nil || len(built.Blocks) != 0 {
		t.Error(built, err)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	l1 := prox.L1(1).Function
	for want, p := range map[string]Problem{
		"has no loss":                {},
		"both Loss and Sum":          {Loss: loss.Squared(), Sum: sumOver(3)},
		"a signal takes a Loss":      {Sum: sumOver(3), Signal: true},
		"the sum is over 4 × 1":      {Sum: sumOver(4)},
		"Eval is missing":            {Loss: loss.Custom(loss.Funcs{})},
		"H2: prox.L1: mu":            {Loss: loss.Squared(), H2: prox.L1(-1).Function},
		"has no function":            withBlock(Block{}),
		"A1 has 2 rows and A2 has 3": withBlock(Block{H1: l1, A1: linop.Identity(2)}),
		"B has 3 entries":            withBlock(Block{B: []float64{1, 2, 3}, A2: linop.Chain(3)}),
		"B[1] must be finite":        withBlock(Block{B: []float64{1, math.NaN(), 3}}),
		"weights":                    withBlock(Block{H1: prox.WeightedL1(1, []float64{1}).Function}),
		`"chain" has 4 columns, but the weights have 3 rows, one a feature`: withBlock(Block{H1: l1, A2: linop.Chain(4)}),
	} {
		built, err := rebuild(p)
		if err == nil {
			err = built.Check(3, 1)
		}
		if !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestUnknownAtomIsRefusedByName(t *testing.T) {
	_, err := Spec{Loss: loss.Squared().Spec(), H2: spec.Atom{Name: "from-the-future"}}.Build(t.Context(), 1, 1, nil)
	if !fault.IsInput(err) || !strings.Contains(err.Error(), "from-the-future") {
		t.Error(err)
	}
}
