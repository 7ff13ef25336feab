package baseline

import "github.com/admmhost/admmhost/sdk/method"

// sagADMM (Zhong and Kwok 2014) has the rows in fixed groups of B, each keeping its last point and
// gradient, so its memory grows with n·d/B.
var sagADMM = method.Method{
	Name:  "sag-admm",
	Doc:   "ADMM on a stochastic average gradient",
	Start: startSAGADMM,
}

type sag struct {
	*method.Run
	all    []int32 // every term's number
	groups int
	// table holds, for each group, its gradient less L2 times its point; average is their mean.
	table, average method.Vector
}

func startSAGADMM(r *method.Run) (method.Funcs, error) {
	a := &sag{Run: r, all: make([]int32, r.Terms), groups: (r.Terms + r.Batch - 1) / r.Batch}
	if err := r.Afford("its table", 8*float64(a.groups)*float64(r.G.Len()), "raise solver.batch or use another solver"); err != nil {
		return method.Funcs{}, err
	}
	for i := range a.all {
		a.all[i] = int32(i)
	}
	a.average, a.table = r.NewVector(r.G.Len()), r.NewVector(a.groups*r.G.Len())
	a.fillTable()
	return method.Funcs{Step: a.step, Revised: func(bool) { a.fillTable() }}, nil
}

// fillTable starts every group at the current point and L2.
func (a *sag) fillTable() {
	a.table.Zero()
	a.average.Zero()
	for group := range a.groups {
		a.renew(group)
	}
}

func (a *sag) step(float64) {
	a.renew(int(a.Draw(1)[0]) / a.Batch)
	a.G.Set(a.average)
	a.AddCurvature(a.G, a.Lipschitz, a.X.X2)
	a.Alternate(a.X, a.G, a.Lipschitz)
}

func (a *sag) renew(group int) {
	rows, size := a.all[group*a.Batch:min((group+1)*a.Batch, a.Terms)], a.G.Len()
	entry, share := a.table.Slice(group*size, (group+1)*size), float64(len(rows))/float64(a.Terms)
	a.Gradient(a.G, a.X.X2, rows)
	a.AddCurvature(a.G, -a.Lipschitz, a.X.X2)
	a.average.Combine3(1, a.average, share, a.G, -share, entry)
	entry.Set(a.G)
}
