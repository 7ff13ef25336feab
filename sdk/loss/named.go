package loss

import (
	"slices"
	"strconv"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/spec"
	"github.com/admmhost/admmhost/internal/spelling"
)

// glmnetFamilies gives our name for each family that R's users know by another.
var glmnetFamilies = map[string]string{"gaussian": "squared", "multinomial": "softmax"}

// Named is the loss that a user's text describes: one of this package's, by its name in lower case,
// such as logistic or smooth-hinge(0.5), or else a Formula. The manual's page on atoms has the defaults.
// Arguments may be left out from the right: "huber", "huber(0.5)", "quantile(0.9)".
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
	for _, e := range catalogue {
		names = append(names, e.name)
	}
	meant, found := glmnetFamilies[name]
	if !found {
		meant, found = spelling.Meant(name, names)
	}
	if found && len(name) > 3 { // shorter ones are a formula's functions, such as log
		return refused(text, "unknown loss %q; did you mean %q?", text, meant)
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
	args := slices.Clone(e.defaults)
	for k, word := range words {
		if k >= len(e.defaults) {
			return refused(text, "loss %q: too many arguments; %s takes %d", text, e.name, len(e.defaults))
		}
		var err error
		if args[k], err = strconv.ParseFloat(strings.TrimSpace(word), 64); err != nil {
			return refused(text, "loss %q: the argument %q is not a number", text, strings.TrimSpace(word))
		}
	}
	return e.build(args)
}

// refused is the loss whose Check says why text describes none.
func refused(text, format string, args ...any) Loss {
	return &entrywise{base: base{atom: spec.Atom{Name: "named", Text: []string{text}}, err: fault.Input(format, args...)}}
}
