package objective

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/admmhost/admmhost/internal/fault"
	"github.com/admmhost/admmhost/internal/wire"
)

// Accepts says in words which values a parameter takes, such as "a number, 0 or more".
func Accepts(p wire.Param) string {
	switch p.Default.Kind {
	case wire.Float:
		return "a number" + bounds(p)
	case wire.Int:
		return "a whole number" + bounds(p)
	case wire.Bool:
		return "true or false"
	case wire.List:
		return "a list, such as [a,b]"
	case wire.File:
		return alternatives(append([]string{"a file"}, p.Choices...))
	}
	return cmp.Or(alternatives(p.Choices), "text")
}

// Default says in words what a parameter is when it is not given.
func Default(p wire.Param) string {
	switch {
	case p.Required:
		return "required"
	case p.Follows != "":
		return "= " + p.Follows
	}
	return cmp.Or(p.Default.String(), "none")
}

func bounds(p wire.Param) string {
	text := ""
	if p.Strict {
		text = fmt.Sprintf(", above %v", p.Min)
	} else if !math.IsInf(p.Min, -1) {
		text = fmt.Sprintf(", %v or more", p.Min)
	}
	if !math.IsInf(p.Max, 1) {
		text += fmt.Sprintf(", at most %v", p.Max)
	}
	return text
}

func alternatives(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// checkDeclarations reports the mistakes that an objective's author can make in Params.
func checkDeclarations(d Description) error {
	for _, p := range d.Params {
		if p.Name == "" || strings.ContainsAny(p.Name, ".= \t\n") {
			return fault.Input("%s declares the parameter %q; a name cannot be empty or hold a dot, = or space", d.Name, p.Name)
		}
		for follower, steps := p, 0; follower.Follows != ""; steps++ {
			leader, ok := findParam(d, follower.Follows)
			if !ok || leader.Default.Kind != p.Default.Kind {
				return fault.Input("%s declares that %s follows %s, which is not one of its %s parameters",
					d.Name, follower.Name, follower.Follows, p.Default.Kind)
			}
			if steps == len(d.Params) {
				return fault.Input("%s declares that %s follows itself", d.Name, follower.Name)
			}
			follower = leader
		}
	}
	return nil
}
