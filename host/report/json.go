package report

import (
	"encoding/json"
	"io"

	"github.com/admmhost/admmhost/host/solver"
)

// Float is a number in JSON, which has no NaN or infinity: those become null.
type Float float64

// MarshalJSON implements json.Marshaler.
func (f Float) MarshalJSON() ([]byte, error) {
	if !isFinite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// JSON writes one value, on one line.
func JSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Failure is what --json prints for a command that ends with no result.
type Failure struct {
	Status solver.Status `json:"status"`
	Error  string        `json:"error"`
}
