package solver

import (
	"fmt"
	"slices"

	"github.com/admmhost/admmhost/host/solver/internal/sadmm"
	"github.com/admmhost/admmhost/sdk/method"
)

// Methods describes the values of Options.Name. Those that are not written on sdk/method have no Start.
func Methods() []method.Method {
	return append([]method.Method{{Name: auto, Doc: "the fastest engine for the problem's structure", Subgradients: true}}, sadmm.Methods()...)
}

// Find gives the one of the Methods with that name, or else the zero Method.
func Find(name string) method.Method {
	for _, m := range Methods() {
		if m.Name == name {
			return m
		}
	}
	return method.Method{}
}

// Names lists the values of Options.Name.
func Names() (names []string) {
	for _, m := range Methods() {
		names = append(names, m.Name)
	}
	return names
}

// Register adds a method, before any solve begins. It serves this package alone: host.RegisterMethod
// also makes keys of its parameters.
func Register(m method.Method) error {
	if err := m.Check(); err != nil {
		return err
	}
	if slices.Contains(Names(), m.Name) {
		return fmt.Errorf("there is already a method named %s", m.Name)
	}
	sadmm.Register(m)
	return nil
}

// Registered lists the methods that Register has added.
func Registered() []method.Method { return sadmm.Registered() }
