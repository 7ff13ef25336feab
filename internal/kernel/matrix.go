// Package kernel holds the numeric inner loops: generated vector assembly, chosen at run time,
// and a pure Go twin of each routine.
package kernel

// Matrix is a read-only design matrix or explicit operator. Its methods are safe for concurrent
// use and do not allocate. Blocks of vectors are row-major with the given width.
type Matrix interface {
	Dims() (rows, cols int)
	// Stored counts the entries that a pass over every row reads.
	Stored() int
	// Margins sets z[i*width+c] to the product of row rows[i] with column c of w.
	Margins(z, w []float64, width int, rows []int32)
	// Accumulate adds row rows[i], times r[i*width+c], to column c of g.
	Accumulate(g, r []float64, width int, rows []int32)
	// Row returns row i's entries in column order. A dense row has a nil index. The result may
	// lie in scratch, which has room for every column, and must not be changed.
	Row(i int, scratch []float64) (index []int32, values []float64)
}

// Dense is a row-major matrix.
type Dense struct {
	Rows, Cols int
	Data       []float64
}

// Dense32 is a row-major matrix stored in single precision. Its products are taken in double.
type Dense32 struct {
	Rows, Cols int
	Data       []float32
}

// CSR is a sparse matrix whose row i is entries Start[i] to Start[i+1], in rising column order.
type CSR struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []float64
}
