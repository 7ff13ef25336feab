// Package script runs an objective from its Go source, in the objective's own process.
package script

import "github.com/admmhost/admmhost/internal/fault"

// Serve type-checks and interprets the Go file at path, whose main calls sdk.Serve.
func Serve(path string) error {
	return fault.Input("%s: this build has no interpreter yet; use --compile", path)
}
