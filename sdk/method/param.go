package method

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Param declares one number. The methods that return a Param give a changed copy, so they chain:
//
//	method.Float(0.9, "weight of the past").AtLeast(0).Below(1).Tune(0.5, 0.9, 0.99)
type Param struct {
	Doc string
	// Default is NaN where the method chooses the value itself.
	Default float64
	// Trials are the values that --tune tries.
	Trials []float64

	rules []rule
}

// rule is a condition on a value, with its words.
type rule struct {
	text  string
	holds func(x float64) bool
}

// Float is a finite number, with a default.
func Float(value float64, doc string) Param { return Param{Doc: doc, Default: value} }

// Int is a whole number, with a default.
func Int(value int, doc string) Param {
	return Float(float64(value), doc).with("a whole number", func(x float64) bool { return x == math.Trunc(x) })
}

// FromData is a number whose default the method works out. Run.Param gives NaN where it is unset.
func FromData(doc string) Param { return Float(math.NaN(), doc) }

func (p Param) with(text string, holds func(float64) bool) Param {
	p.rules = append(slices.Clip(p.rules), rule{text, holds})
	return p
}

// AtLeast refuses numbers below least.
func (p Param) AtLeast(least float64) Param {
	return p.with(fmt.Sprint("at least ", least), func(x float64) bool { return x >= least })
}

// Above refuses numbers up to and including bound.
func (p Param) Above(bound float64) Param {
	return p.with(fmt.Sprint("above ", bound), func(x float64) bool { return x > bound })
}

// AtMost refuses numbers above most.
func (p Param) AtMost(most float64) Param {
	return p.with(fmt.Sprint("at most ", most), func(x float64) bool { return x <= most })
}

// Below refuses numbers from bound up.
func (p Param) Below(bound float64) Param {
	return p.with(fmt.Sprint("below ", bound), func(x float64) bool { return x < bound })
}

// Tune gives the values that --tune tries, once it has chosen β and L2.
func (p Param) Tune(values ...float64) Param {
	p.Trials = values
	return p
}

// Allows reports whether the parameter may have that value.
func (p Param) Allows(x float64) bool {
	return !math.IsNaN(x) && !math.IsInf(x, 0) && !slices.ContainsFunc(p.rules, func(r rule) bool { return !r.holds(x) })
}

// Range says in words what Allows accepts, such as "at least 0 and below 1".
func (p Param) Range() string {
	if len(p.rules) == 0 {
		return "a finite number"
	}
	var texts []string
	for _, r := range p.rules {
		texts = append(texts, r.text)
	}
	return strings.Join(texts, " and ")
}

func (p Param) checkDeclaration() error {
	if !math.IsNaN(p.Default) && !p.Allows(p.Default) {
		return fmt.Errorf("its default %v is not %s", p.Default, p.Range())
	}
	for _, x := range p.Trials {
		if !p.Allows(x) {
			return fmt.Errorf("its value to tune %v is not %s", x, p.Range())
		}
	}
	return nil
}
