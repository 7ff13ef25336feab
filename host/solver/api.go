// Package solver holds the methods, and the one driver that runs, judges and stops them.
// It knows nothing of files, processes or terminals.
package solver

import (
	"time"

	"github.com/admmhost/admmhost/host/solver/internal/instance"
	"github.com/admmhost/admmhost/host/solver/internal/matrix"
)

// Data is the rows that a loss is averaged over. Solvers never change it. It has the features X (nil
// for a signal), the targets Y with Outputs a row (or, under softmax, each row's Class), and Intercept. Optional are the rows' Weights,
// Offsets and Task, the columns' Scale, Mean, Variance and Quantized copy, Peers for a share of the rows, and OnDisk.
type Data matrix.Data

// FirstTargets returns Y for at most so many rows.
func (d *Data) FirstTargets(rows int) []float64 {
	return (*matrix.Data)(d).Targets(0, min(rows, max(len(d.Class), len(d.Task), len(d.Y)/d.Outputs)))
}

// Peers are the processes among which the rows are divided.
type Peers = matrix.Peers

// Options are the user's solver settings. A parameter left at zero is chosen from the data.
type Options struct {
	Name      string  // one of Names()
	Tol       float64 // 0 runs the whole budget
	MaxPasses float64
	MaxTime   time.Duration
	Seed      uint64
	Threads   int
	// MemoryLimit is the number of bytes that a solve may allocate, or 0 for no limit.
	MemoryLimit int64

	Beta, Lipschitz, Rho float64
	Sigma                *float64 // zero is a usable value
	Batch, EpochLength   int
	// Params are those that a registered method declares. One that is absent has its default.
	Params map[string]float64

	// Observe is called for the start, as epoch 0, and after every epoch.
	Observe func(Progress)
	// Ergodic asks the methods that have a running mean to report it in Progress.Mean.
	Ergodic bool
}

// Point is a primal and dual point, in the units of the scaled columns: Weights (features ×
// outputs), Intercept (one an output), and the blocks' X1 and Dual, which a start may leave nil.
type Point instance.Point

// Progress describes the finished point of one epoch.
type Progress struct {
	Epoch, Steps int
	Passes       float64
	// Seconds is the method's own time, without Observe or the judging of a stochastic method.
	Seconds   float64
	Objective float64
	Violation float64
	// Residual is ‖A1 x1 + A2 x2 - b‖ at the method's own output, before it is finished.
	Residual float64
	// Gap is (Objective - optimum) / |Objective| as far as it is known, or +Inf.
	Gap float64
	// Bounded says that Gap is a proven bound, not an estimate.
	Bounded  bool
	Nonzeros int
	Point    Point     // valid only during Observe, unless it is a Result's
	Mean     *Progress // the mean of all iterates so far; see Options.Ergodic
	// Checkpoint copies out the solve's state. It is set only during Observe, and not in a last epoch.
	Checkpoint func() *Checkpoint
}

// Status says why a solve ended.
type Status string

// The ways in which a solve ends.
const (
	Converged   Status = "converged"
	Completed   Status = "completed"
	MaxPasses   Status = "max_passes"
	MaxTime     Status = "max_time"
	Diverged    Status = "diverged"
	Infeasible  Status = "infeasible"
	Unbounded   Status = "unbounded"
	Interrupted Status = "interrupted"
	// Failed says that the method's own code failed, or in a host's result the objective's.
	Failed Status = "failed"
	// IllConditioned says that rounding in float64 keeps the gap from closing.
	IllConditioned Status = "ill_conditioned"
)

// Result is the best finite point of a solve, with the totals of the work done.
type Result struct {
	Progress
	Status Status
	// Culprits lists the rows of the weights that run away, if the Status is Unbounded, or whose
	// columns are too nearly dependent, if it is IllConditioned.
	Culprits []int
	// Method names the engine that ran, and Detail says in a few words how it was set up.
	Method, Detail string
	// Memory counts the bytes in a stochastic method's vectors and tables.
	Memory int
	// Restarted says that Resume could use only its checkpoint's point.
	Restarted bool
	// Failure says how the method failed, and Note is anything else that the user should know.
	Failure error
	Note    string
}
