package loss

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
)

// entry is a loss of the catalogue, with its arguments' defaults.
type entry struct {
	name     string
	defaults []float64
	build    func(args []float64) Loss
}

func catalogue() []entry {
	return []entry{
		{"squared", nil, func([]float64) Loss { return Squared() }},
		{"logistic", nil, func([]float64) Loss { return Logistic() }},
		{"softmax", nil, func([]float64) Loss { return Softmax() }},
		{"huber", []float64{1}, func(a []float64) Loss { return Huber(a[0]) }},
		{"squared-hinge", nil, func([]float64) Loss { return SquaredHinge() }},
		{"smooth-hinge", []float64{1}, func(a []float64) Loss { return SmoothHinge(a[0]) }},
		{"quantile", []float64{0.5, 0.1}, func(a []float64) Loss { return Quantile(a[0], a[1]) }},
		{"poisson", nil, func([]float64) Loss { return Poisson() }},
	}
}

func lookUp(name string) (entry, bool) {
	all := catalogue()
	if k := slices.IndexFunc(all, func(e entry) bool { return e.name == name }); k >= 0 {
		return all[k], true
	}
	return entry{}, false
}

// Named is the loss that a user's text describes: squared, logistic, softmax, huber(delta = 1),
// squared-hinge, smooth-hinge(width = 1), quantile(tau = 0.5, width = 0.1), poisson, or else a
// Formula. Arguments may be left out from the right: "huber", "huber(0.5)", "quantile(0.9)".
func Named(text string) Loss {
	head, tail, _ := strings.Cut(text, "(")
	name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(head)), "_", "-")
	if e, ok := lookUp(name); ok {
		return e.withArguments(text, tail)
	}
	l := Formula(text)
	if l.Check(nil, 1) == nil {
		return l
	}
	var names []string
	for _, e := range catalogue() {
		if levenshtein.ComputeDistance(name, e.name) <= len(e.name)/4+1 && len(name) > 4 {
			return refused(text, "unknown loss %q; did you mean %q?", text, e.name)
		}
		names = append(names, e.name)
	}
	if !strings.ContainsAny(text, "()+*/^") {
		return refused(text, "unknown loss %q; choose one of %s, or write a formula in z and y", text, strings.Join(names, ", "))
	}
	return l
}

// withArguments builds the loss from list, the text after its opening bracket.
func (e entry) withArguments(text, list string) Loss {
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if closed != strings.Contains(text, "(") {
		return refused(text, "loss %q: its arguments must end with a bracket", text)
	}
	var words []string
	if strings.TrimSpace(list) != "" {
		words = strings.Split(list, ",")
	}
	for k, word := range words {
		if k >= len(e.defaults) {
			return refused(text, "loss %q: too many arguments; %s takes %d", text, e.name, len(e.defaults))
		}
		var err error
		if e.defaults[k], err = strconv.ParseFloat(strings.TrimSpace(word), 64); err != nil {
			return refused(text, "loss %q: the argument %q is not a number", text, strings.TrimSpace(word))
		}
	}
	if e.name == "quantile" && len(words) < 2 {
		return presumedQuantile(e.defaults[0], e.defaults[1])
	}
	return e.build(e.defaults)
}

// refused is the loss whose Check says why text describes none.
func refused(text, format string, args ...any) Loss {
	return &entrywise{base: base{atom: spec.Atom{Name: "named", Text: []string{text}}, err: fault.Input(format, args...)}}
}
