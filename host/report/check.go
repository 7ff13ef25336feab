package report

import (
	"fmt"
	"io"
	"strings"
)

// Check is what the check command found in an objective.
type Check struct {
	Name   string   `json:"name"`
	Passed bool     `json:"passed"`
	Pieces []string `json:"pieces"`
	Faults []Fault  `json:"faults,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// Fault is the first failed check of one piece.
type Fault struct {
	Piece       string `json:"piece"`
	Check       string `json:"check"`
	Explanation string `json:"explanation"`
}

// WriteText writes the findings for a person.
func (c Check) WriteText(out io.Writer) error {
	t := newTable(out)
	t.row("checked", c.Name+": "+strings.Join(c.Pieces, ", "))
	for _, note := range c.Notes {
		t.row("note", note)
	}
	for _, f := range c.Faults {
		t.row("FAILED", fmt.Sprintf("%s, %s: %s", f.Piece, f.Check, f.Explanation))
	}
	if c.Passed {
		t.row("passed", "no fault was found at random points")
	}
	return t.Flush()
}
