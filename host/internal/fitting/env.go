// Package fitting ties an objective, its data and a solver together. A Session holds the first two,
// a Sample some rows, a Fitter a solver, and a Task one checked problem. Run makes one solve of a
// config with them, and keeps its checkpoints and its files.
package fitting

import (
	"io"

	"github.com/admmhost/admmhost/host/report"
	"github.com/admmhost/admmhost/internal/mpi"
)

// Env is what a run takes from the program around it. The zero value serves a plugin binary, silently.
type Env struct {
	// Executable is the path of an admmhost binary, which serves bundled objectives and scripts.
	Executable string
	// Meter shows progress, and what the objective prints. It may be nil.
	Meter *report.Meter
	// Stdin is what the data path "-" reads. Nil means os.Stdin.
	Stdin io.Reader
	// Report makes Run save figures and an HTML page with its result.
	Report bool
	// Job is set by the command admmhost when MPI has started several ranks. Run divides the rows
	// among them, and gives a result on the first alone.
	Job *mpi.Job

	held *held // see InMemory
}
