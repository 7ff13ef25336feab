package host

import (
	"github.com/admmhost/admmhost/host/internal/table"
	"github.com/admmhost/admmhost/internal/kernel"
)

type (
	// Data is a data set in memory: a gonum matrix or a Sparse one, with its targets. It is never
	// changed. The zero value serves an objective with a sum of its own.
	Data = table.Memory
	// Sparse is a matrix in compressed rows.
	Sparse = table.Sparse
	// Dense32 is a row-major matrix in single precision. As Data.X it is used without a copy.
	Dense32 = table.Dense32
	// CSC is a matrix in compressed columns, each with rising rows. As Data.X it is used without a copy.
	CSC = table.CSC
	// Table is a checked data set that a Session holds. Its Subset picks rows for Result.Evaluate.
	Table = table.Table
	// Split is the column by which cross-validation divides a Table's rows.
	Split = table.Split
	// Matrix is how a Table's features are read, whatever their storage.
	Matrix = kernel.Matrix
)
