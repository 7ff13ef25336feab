package config

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/admmhost/admmhost/sdk/method"
)

func declaring(name string, params method.Params) method.Method {
	return method.Method{Name: name, Params: params, Start: func(*method.Run) (method.Funcs, error) { return method.Funcs{}, nil }}
}

func init() {
	mine := declaring("mine", method.Params{
		"momentum": method.Float(0.9, "").AtLeast(0).Below(1), "inner_steps": method.Int(2, "").AtLeast(1), "sigma": method.Float(0.5, "").Above(0),
	})
	if err := RegisterMethod(mine); err != nil {
		panic(err)
	}
}

func TestAMethodsParametersAreKeys(t *testing.T) {
	overrides, _ := Set("solver.name=mine", "solver.momentum=0", "tune.momentum=[0.1,0.2]", "tune.inner_steps=3")
	c, err := Load(Sources{Env: []string{"ADMMHOST_SOLVER__INNER_STEPS=4"}, Overrides: overrides})
	if err != nil {
		t.Fatal(err)
	}
	var written strings.Builder
	_ = c.WriteYAML(&written)
	again, err := Load(Sources{Base: written.String()})
	if want := map[string]float64{"momentum": 0, "inner_steps": 4}; err != nil || !maps.Equal(again.Solver.Options().Params, want) ||
		!slices.Equal(again.Tune.Given("momentum"), []float64{0.1, 0.2}) || !slices.Equal(again.Tune.Given("inner_steps"), []float64{3}) {
		t.Errorf("%v from\n%s", err, &written)
	}
	unset, _ := c.With(Value{Key: "solver.momentum"})
	if given, byDefault := c.Texts()["solver.momentum"], unset.Texts()["solver.momentum"]; given != "0" || byDefault != "0.9" {
		t.Errorf("a run is identified by %q, and when unset by %q", given, byDefault)
	}
	if other, err := c.With(Text("solver.name", "ladmm", "")); err != nil || len(other.Solver.Options().Params) != 0 {
		t.Errorf("another method is given %v (%v)", other.Solver.Options().Params, err)
	}
}

func TestBadValuesOfAMethodsParameters(t *testing.T) {
	for setting, want := range map[string]string{
		"solver.momentun=0.5":    "did you mean solver.momentum?",
		"tune.momentun=0.5":      "did you mean tune.momentum?",
		"solver.momentum=1":      "--set: solver.momentum must be at least 0 and below 1 for mine",
		"solver.momentum=nan":    "solver.momentum must be a finite number",
		"solver.momentum=[1,2]":  "solver.momentum must be a finite number, not a list",
		"solver.inner_steps=1.5": "must be a whole number and at least 1",
		"solver.sigma=0":         "solver.sigma must be above 0 for mine",
		"tune.momentum=[0,2]":    "tune.momentum must all be at least 0 and below 1",
	} {
		if _, err := FromSettings("solver.name=mine", setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", setting, err, want)
		}
	}
}

func TestBadDeclarations(t *testing.T) {
	one := method.Float(1, "")
	for want, m := range map[string]method.Method{
		"already a method named auto":    declaring("auto", nil),
		"already a method named mine":    declaring("mine", nil),
		"cannot name a method":           declaring("a,b", nil),
		"has no Start":                   {Name: "other"},
		"solver.beta is a key already":   declaring("other", method.Params{"beta": one}),
		"tune.passes is a key already":   declaring("other", method.Params{"passes": one}),
		"lower-case letters":             declaring("other", method.Params{"Gamma": one}),
		"default 1 is not below 1":       declaring("other", method.Params{"gamma": one.Below(1)}),
		"value to tune 0 is not above 0": declaring("other", method.Params{"gamma": one.Above(0).Tune(1, 0)}),
	} {
		if err := RegisterMethod(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
