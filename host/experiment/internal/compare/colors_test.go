package compare

import (
	"maps"
	"slices"
	"testing"

	"github.com/admmhost/admmhost/host/config"
)

func TestAMethodKeepsItsColourWhateverIsDrawnWithIt(t *testing.T) {
	labelled := func(label, name string) *method {
		return &method{solver: label, config: config.Config{Solver: config.Solver{Name: name}}}
	}
	svrg, sag := labelled("svrg-admm", "svrg-admm"), labelled("SAG", "sag-admm")
	few := colorsOf([]*method{sag, svrg})
	many := colorsOf([]*method{
		labelled("auto", "auto"), svrg, labelled("svrg, long steps", "svrg-admm"), labelled("svrg, short steps", "svrg-admm"), labelled("sag-admm", "sag-admm"),
	})
	if few["svrg-admm"] != many["svrg-admm"] || few["SAG"] != many["sag-admm"] || len(slices.Compact(slices.Sorted(maps.Values(many)))) != 5 {
		t.Errorf("%v among few, and %v among many", few, many)
	}
}
