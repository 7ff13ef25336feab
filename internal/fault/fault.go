// Package fault marks the errors that the user's input caused, which end a command with exit 2.
package fault

import (
	"errors"
	"fmt"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Input formats an error, as fmt.Errorf does, about bad usage, config, data or script.
func Input(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// IsInput reports whether err wraps an error made by Input.
func IsInput(err error) bool {
	_, ok := errors.AsType[inputError](err)
	return ok
}
