package loss

import (
	"math"
	"slices"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/kernel"
)

// check reports targets that are not in the encoding.
func (t Targets) check(label string, y []float64, outputs int) error {
	outputs = max(outputs, 1)
	switch {
	case t == TwoClasses:
		if i := slices.IndexFunc(y, func(v float64) bool { return math.Abs(v) != 1 }); i >= 0 {
			return fault.Input("%s needs targets of -1 and +1, but row %d has %v", label, i/outputs+1, y[i])
		}
	case t == Classes && len(y) > 0 && outputs < 2:
		return fault.Input("%s needs one output a class, and at least two classes", label)
	case t == Classes:
		for i := range len(y) / outputs {
			if row := y[i*outputs:][:outputs]; !(slices.Min(row) >= 0 && math.Abs(kernel.Sum(row)-1) <= 1e-9) {
				return fault.Input("%s needs each row's targets to be 0 or more and to sum to 1, but those of row %d are not", label, i+1)
			}
		}
	}
	return nil
}

// domain is the numbers that a loss takes as targets. Its zero value takes any.
type domain struct {
	holds        func(y float64) bool
	text, advice string
}

func notNegative() domain {
	return domain{holds: func(y float64) bool { return y >= 0 }, text: "targets of 0 or more"}
}

func (d domain) check(name string, y []float64, outputs int) error {
	if d.holds == nil {
		return nil
	}
	if i := slices.IndexFunc(y, func(v float64) bool { return !d.holds(v) }); i >= 0 {
		return fault.Input("loss %q needs %s, but row %d has %v%s", name, d.text, i/max(outputs, 1)+1, y[i], strings.TrimSuffix("; "+d.advice, "; "))
	}
	return nil
}
