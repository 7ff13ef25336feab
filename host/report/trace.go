package report

import (
	"io"

	"github.com/admmhost/admmhost/host/solver"
)

// maxTrace bounds a trace, since a small problem can run millions of epochs.
const maxTrace = 1 << 16

// Epoch is what a Trace keeps of a solver.Progress.
type Epoch struct {
	Epoch, Steps, Nonzeros                     int
	Passes, Seconds, Objective, Violation, Gap float64
}

// Trace is a solve's epochs in order. A very long one is thinned evenly, and keeps its last.
type Trace struct {
	Epochs []Epoch
	// Every 2^thinned-th of the epochs seen is kept.
	seen, thinned int
}

// Add records an epoch.
func (t *Trace) Add(p solver.Progress) {
	if t.seen > 0 && (t.seen-1)%(1<<t.thinned) != 0 {
		t.Epochs = t.Epochs[:len(t.Epochs)-1] // it was kept only for being the last
	}
	if len(t.Epochs) == maxTrace {
		for i := range maxTrace / 2 {
			t.Epochs[i] = t.Epochs[2*i]
		}
		t.Epochs, t.thinned = t.Epochs[:maxTrace/2], t.thinned+1
	}
	t.seen++
	t.Epochs = append(t.Epochs, Epoch{p.Epoch, p.Steps, p.Nonzeros, p.Passes, p.Seconds, p.Objective, p.Violation, p.Gap})
}

// WriteCSV writes a row an epoch.
func (t *Trace) WriteCSV(out io.Writer) error {
	table := NewCSV(out, "epoch", "steps", "passes", "seconds", "objective", "violation", "gap", "nonzeros")
	for _, e := range t.Epochs {
		table.Number(float64(e.Epoch), float64(e.Steps), e.Passes, e.Seconds, e.Objective, e.Violation, e.Gap, float64(e.Nonzeros))
		table.EndRow()
	}
	return table.Close()
}
