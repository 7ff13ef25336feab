package newton

// This file chooses what the solves of a path read in place of the data's rows. Either takes several passes to
// prepare, which a single solve would not win back.

// planPath chooses between the whole Gram matrix and copies of the working sets' columns. set is the last solve's.
func (it *iteration) planPath(set []int32) {
	f := it.Linear
	// Where the Hessian is constant, copies pay only by sparing the gradient its passes.
	it.copied = it.plan == byCoordinates && (f.SparseColumns || !it.Quadratic() || !f.Sparse && it.sparsifies()) && it.copyable()
	if it.byGram = it.gramPays(set); it.byGram {
		it.copied = false
	}
}

// gramPays reports whether the whole Gram matrix costs less than the path's passes so far, or than the rest of the
// path would without it.
func (it *iteration) gramPays(set []int32) bool {
	if height := it.Linear.Height(); it.plan == bySparseFactor || !it.denseFits(height, height) {
		return false
	}
	solve := it.Fit.Work()
	if it.copied {
		if solve = setReadings * it.Linear.Point.WorkOn(set); !it.screens() {
			solve += it.Fit.Work()
		}
	}
	return it.Linear.Point.GramWork() <= max(it.earlier*it.Fit.Work(), float64(it.Following)*solve)
}
