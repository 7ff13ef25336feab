package linop_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/sdk/linop"
)

func TestEqualOperatorsDecodeToOneValue(t *testing.T) {
	host := new(linop.Host)
	decode := func(op linop.Operator) linop.Operator {
		decoded, err := linop.Decode(t.Context(), op.Spec(), host)
		if err != nil {
			t.Fatal(err)
		}
		return decoded
	}
	first := decode(linop.Diagonal([]float64{1, 2}))
	if decode(linop.Diagonal([]float64{1, 3})) == first || decode(linop.Diagonal([]float64{1, 2})) != first {
		t.Error("operators are not identified by their content")
	}
	if decode(custom(matrix(1, 1, 2))).Norm() == decode(custom(matrix(1, 1, 3))).Norm() {
		t.Error("two callbacks of one name and shape were taken for the same")
	}
}

func TestEstimatedGraphIsEvaluatedOnce(t *testing.T) {
	var told [][]linop.Edge
	host := &linop.Host{
		Correlation: func(context.Context) ([]float64, error) { return []float64{1, 0, 0.8, 0, 1, 0, 0.8, 0, 1}, nil },
		Estimated:   func(edges []linop.Edge) { told = append(told, edges) },
	}
	for _, weight := range []float64{2, 3} {
		op, err := linop.Decode(t.Context(), linop.Scaled(weight, linop.EstimatedGraph(3, 0.1)).Spec(), host)
		if err != nil {
			t.Fatal(err)
		}
		checkProduct(t, op.Apply, matrix(1, 3, weight, 0, -weight), 1)
	}
	if len(told) != 1 || !slices.Equal(told[0], []linop.Edge{{0, 2, 1}}) {
		t.Errorf("the host was told %v", told)
	}
}

func TestInterruptedEstimateIsNotKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	host := &linop.Host{Correlation: func(context.Context) ([]float64, error) {
		cancel()
		return []float64{1, 0.8, 0.8, 1}, nil
	}}
	atom := linop.EstimatedGraph(2, 0.1).Spec()
	if _, err := linop.Decode(ctx, atom, host); !errors.Is(err, context.Canceled) {
		t.Errorf("the interrupted estimate gave %v", err)
	}
	op, err := linop.Decode(t.Context(), atom, host)
	if err != nil {
		t.Fatal(err)
	}
	checkProduct(t, op.Apply, matrix(1, 2, 1, -1), 1)
}

func TestDecodeRefuses(t *testing.T) {
	for want, atom := range map[string]spec.Atom{
		`no operator named "fourier"`:              {Name: "stack", Parts: []spec.Atom{{Name: "fourier"}}},
		`"product" arrived with missing arguments`: {Name: "product"},
		`"grid" arrived with missing arguments`:    spec.Sizes("grid", 2),
		"there are no data columns to estimate":    linop.EstimatedGraph(3, 0.1).Spec(),
	} {
		if _, err := linop.Decode(t.Context(), atom, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
