package report

import "io"

// Conversion is what the convert command wrote.
type Conversion struct {
	Rows     int      `json:"rows"`
	Features int      `json:"features"`
	Target   []string `json:"target,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Out      string   `json:"out"`
}

// WriteText writes the account for a person.
func (c Conversion) WriteText(out io.Writer) error {
	t := newTable(out)
	t.row("data", dimensions(c.Rows, c.Features))
	t.row("target", some(c.Target))
	return t.finish(c.Notes, c.Out)
}
