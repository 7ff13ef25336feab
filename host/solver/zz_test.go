package solver

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/admmhost/admmhost/internal/kernel"
	"github.com/admmhost/admmhost/internal/problem"
	"github.com/admmhost/admmhost/sdk/linop"
	"github.com/admmhost/admmhost/sdk/loss"
	"github.com/admmhost/admmhost/sdk/prox"
)

type zc struct {
	name string
	make func() (*problem.Problem, Data)
}

var zr *rand.Rand

func zg(n int, s float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = s * zr.NormFloat64()
	}
	return x
}
func zmul(a, b []float64, m, k, n int) []float64 {
	c := make([]float64, m*n)
	kernel.Gemm(false, false, m, n, k, 1, a, k, b, n, 0, c, n)
	return c
}
func zblocks(rows int, ps []prox.Penalty) (bs []problem.Block) {
	for _, p := range ps {
		op := p.Operator
		if op == nil {
			op = linop.Identity(rows)
		}
		h, _ := op.Dims()
		bs = append(bs, problem.Block{H1: p.Function, A1: linop.Scaled(-1, linop.Identity(h)), A2: op, B: p.Offset})
	}
	return
}
func zt(rows, cols int, ps ...prox.Penalty) (*problem.Problem, Data) {
	return &problem.Problem{Sum: problem.NoLoss(rows, cols), Blocks: zblocks(rows, ps)}, Data{}
}
func zs(l loss.Loss, y []float64, cols int, ps ...prox.Penalty) (*problem.Problem, Data) {
	return &problem.Problem{Loss: l, Signal: true, Blocks: zblocks(len(y)/cols, ps)}, Data{Y: y, Outputs: cols}
}
func zcov(n, T int, scale float64) ([]float64, []float64) {
	x := zmul(zg(T*5, scale), zg(5*n, 0.5), T, 5, n)
	kernel.Axpy(1, zg(T*n, scale), x)
	for i := 1; i < len(x); i++ {
		x[i] += 0.4 * x[i-1]
	}
	s, mean := make([]float64, n*n), make([]float64, n)
	kernel.Gram(s, n, x, T)
	kernel.Mirror(s, n)
	kernel.Scale(s, 1/float64(T), s)
	for r := range slices.Chunk(x, n) {
		kernel.Axpy(1/float64(T), r, mean)
	}
	return s, mean
}
func zpic(n int) []float64 {
	p := zg(n*n, 0.1)
	clean := make([]float64, n*n)
	for range 20 {
		a, b, r, v := zr.Float64(), zr.Float64(), 0.03+0.2*zr.Float64(), zr.Float64()
		for i := range p {
			if math.Hypot(float64(i/n)/float64(n)-a, float64(i%n)/float64(n)-b) < r {
				clean[i] = v
			}
		}
	}
	kernel.Axpy(1, clean, p)
	return p
}
func zcases() (cs []zc) {
	add := func(n string, f func() (*problem.Problem, Data)) { cs = append(cs, zc{n, f}) }
	rpca := func(m, n int, noise, scale float64) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			y := zmul(zg(m*5, scale), zg(5*n, 1), m, 5, n)
			for i := range y {
				if y[i] += noise * zr.NormFloat64(); zr.Float64() < 0.08 {
					y[i] += 10 * scale * zr.NormFloat64()
				}
			}
			return zt(m, n, prox.Nuclear(1), prox.L1(1/math.Sqrt(float64(m))).Minus(y))
		}
	}
	add("rpca", rpca(90, 60, 0, 100))
	add("rpcaN", rpca(60, 40, 0.05, 1))
	add("BIGrpca", rpca(300, 200, 0, 1))
	comp := func(mu, share float64) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			m, n := 70, 50
			y, obs := zmul(zg(m*4, 1), zg(4*n, 1), m, 4, n), make([]bool, m*n)
			for i := range y {
				obs[i] = zr.Float64() < share
			}
			if mu == 0 {
				return zt(m, n, prox.Nuclear(1), prox.EqualWhere(obs, y))
			}
			for i := range y {
				if y[i] += 0.2 * zr.NormFloat64(); !obs[i] {
					y[i] = math.NaN()
				}
			}
			return zs(problem.Mask(loss.Squared()), y, n, prox.Nuclear(mu))
		}
	}
	add("compE", comp(0, 0.45))
	add("compH", comp(0, 0.2))
	add("compN", comp(0.01, 0.3))
	gl := func(T int, scale, mu float64) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			s, _ := zcov(50, T, scale)
			return zt(50, 50, prox.NegLogDet(1), prox.Linear(1, s), prox.OffDiagonalL1(mu*scale*scale, 50))
		}
	}
	add("gl", gl(200, 1, 0.2))
	add("glS", gl(30, 0.01, 0.05))
	bp := func(m, n, k int, spread float64) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			a, x, sc := zg(m*n, 1), make([]float64, n), zg(n, spread)
			for i := range a {
				a[i] *= math.Exp(sc[i%n])
			}
			copy(x, zg(k, 30))
			return zt(n, 1, prox.L1(1), prox.Equal(zmul(a, x, m, n, 1)).Of(linop.Dense(m, n, a)))
		}
	}
	add("bp", bp(100, 300, 20, 0))
	add("bpH", bp(60, 180, 50, 0))
	add("bpS", bp(60, 180, 10, 2))
	add("BIGbp", bp(400, 1200, 80, 0))
	add("BIGbpH", bp(400, 1200, 300, 0))
	port := func(n, T int, g float64) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			s, mean := zcov(n, T, 0.01)
			return zt(n, 1, prox.QuadraticForm(g, s), prox.Linear(-1, mean), prox.Simplex(1))
		}
	}
	add("port", port(200, 400, 100))
	add("portW", port(300, 80, 10))
	add("BIGport", port(1500, 2000, 30))
	sq := func(m, n int, spread float64, lad bool) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			a, x, sc := zg(m*n, 1), make([]float64, n), zg(n, spread)
			copy(x, zg(10, 1))
			y := zmul(a, x, m, n, 1)
			for i := range a {
				a[i] *= math.Exp(sc[i%n])
			}
			kernel.Axpy(1, zg(m, 1), y)
			if lad {
				return zt(n, 1, prox.L1(1).Of(linop.Dense(m, n, a)).Minus(y))
			}
			return zt(n, 1, prox.L2(1/math.Sqrt(float64(m))).Of(linop.Dense(m, n, a)).Minus(y), prox.L1(2/math.Sqrt(float64(m))))
		}
	}
	add("sq", sq(300, 80, 0, false))
	add("sqW", sq(80, 300, 0, false))
	add("sqS", sq(300, 80, 3, false))
	add("sqWS", sq(80, 300, 1, false))
	add("lad", sq(300, 30, 1, true))
	add("lp", func() (*problem.Problem, Data) {
		m, n := 50, 120
		a, x, c := zg(m*n, 1), zg(n, 1), zg(n, 1)
		for i := range x {
			x[i], c[i] = math.Abs(x[i]), math.Abs(c[i])
		}
		kernel.Axpy(1, zmul(zg(m, 1), a, 1, m, n), c)
		return zt(n, 1, prox.Linear(1, c), prox.NonNegative(), prox.Equal(zmul(a, x, m, n, 1)).Of(linop.Dense(m, n, a)))
	})
	add("qp", func() (*problem.Problem, Data) {
		n := 100
		s, mean := zcov(n, 300, 0.01)
		ones := slices.Repeat([]float64{1}, n)
		return zt(n, 1, prox.QuadraticForm(10, s), prox.Linear(-1, mean), prox.Box(-0.02, 0.1), prox.L1Ball(1.6), prox.Equal([]float64{1}).Of(linop.Dense(1, n, ones)))
	})
	add("ncm", func() (*problem.Problem, Data) {
		n := 40
		y, d, ones := zg(n*n, 0.5), make([]bool, n*n), slices.Repeat([]float64{1}, n*n)
		for i := range n {
			d[i*(n+1)] = true
		}
		return zs(loss.Squared(), y, n, prox.PSD(), prox.EqualWhere(d, ones))
	})
	add("maxcut", func() (*problem.Problem, Data) {
		n := 30
		y, d, ones := zg(n*n, 0.5), make([]bool, n*n), slices.Repeat([]float64{1}, n*n)
		for i := range n {
			d[i*(n+1)] = true
		}
		return zt(n, n, prox.Linear(1, y), prox.PSD(), prox.EqualWhere(d, ones))
	})
	add("trend", func() (*problem.Problem, Data) {
		y := zg(1000, 0.3)
		for i := range y {
			y[i] += math.Sin(float64(i) / 100)
		}
		return zt(1000, 1, prox.SquaredL2(1).Minus(y), prox.L1(100).Of(linop.Diff(1000, 2)))
	})
	ut := func(n, order int, mu float64, terms bool) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) {
			t, y := make([]float64, n), zg(n, 0.3)
			now, level, slope := 0.0, 0.0, 0.0
			for i := range t {
				if i%200 == 0 {
					slope = (2*zr.NormFloat64() - level) / 220
				}
				dt := 0.1 + zr.ExpFloat64()
				now, level = now+dt, level+slope*dt
				t[i], y[i] = now, y[i]+level
			}
			if terms {
				return zt(n, 1, prox.SquaredL2(1/float64(n)).Minus(y), prox.L1(mu/float64(n)).Of(linop.DiffAt(t, order)))
			}
			return zs(loss.Squared(), y, 1, prox.L1(mu/float64(n)).Of(linop.DiffAt(t, order)))
		}
	}
	add("BIGut", ut(100000, 2, 15, false))
	add("BIGutT", ut(100000, 2, 15, true))
	for i, mu := range []float64{0.1, 1e3, 1e6} {
		for o := 1; o < 5; o++ {
			add(fmt.Sprint("UT", o, i), ut(5000, o, mu, false))
			add(fmt.Sprint("UTT", o, i), ut(5000, o, mu, true))
		}
	}
	add("BIGP", port(2000, 2100, 10))
	add("BIGsq", sq(500, 1500, 0, false))
	add("BIGsqT", sq(3000, 1000, 1, false))
	add("BIGbp8", bp(800, 2400, 133, 0))
	tv := func(n int, mu float64, l loss.Loss) func() (*problem.Problem, Data) {
		return func() (*problem.Problem, Data) { return zs(l, zpic(n), 1, prox.IsotropicTV(mu/float64(n*n), n, n)) }
	}
	add("TVa", tv(64, 0.1, loss.Squared()))
	add("TVb", tv(64, 0.5, loss.Squared()))
	add("TVabs", tv(40, 0.8, loss.Absolute()))
	add("BIGtv", tv(256, 0.1, loss.Squared()))
	add("BIGtvS", tv(256, 0.4, loss.Squared()))
	return
}

func zcpu() float64 {
	var u syscall.Rusage
	syscall.Getrusage(0, &u)
	return float64(u.Utime.Nano()+u.Stime.Nano()) / 1e9
}

func TestZZ(t *testing.T) {
	re := regexp.MustCompile(os.Getenv("CASES"))
	for _, set := range strings.Split(os.Getenv("SETS"), ";") {
		fmt.Printf("%-22s", set)
		logs, n := 0.0, 0.0
		for _, c := range zcases() {
			if !re.MatchString(c.name) {
				continue
			}
			zr = rand.New(rand.NewPCG(1, 1))
			p, d := c.make()
			passes, _ := strconv.ParseFloat(os.Getenv("PASSES"), 64)
			s := New(d, Options{Tol: 1e-6, Threads: 1, MaxPasses: passes, MaxTime: 20 * time.Second, Observe: func(p Progress) { if set != "" { fmt.Println(p.Steps, p.Objective, p.Gap, p.Bounded, p.Violation) } }})
			began := zcpu()
			r, err := s.Solve(context.Background(), p, nil)
			mark := map[bool]string{true: "", false: "~"}[r.Bounded]
			if r.Status != Converged {
				mark = "!" + string(r.Status)[:3]
			}
			if r.Method != "splitting" || strings.Contains(r.Detail, "barrier") {
				mark += "B"
			}
			if strings.Contains(r.Detail, "interior") {
				mark += "I"
			}
			if err != nil {
				t.Fatal(err)
			}
			fmt.Printf(" %s %d%s", c.name, r.Steps, mark)
			if os.Getenv("V") != "" {
				fmt.Printf(" (%.0fms %.9g %.1e)\n", 1e3*(zcpu()-began), r.Objective, r.Gap)
			}
			logs, n = logs+math.Log(float64(r.Steps+1)), n+1
		}
		fmt.Printf(" => %.0f\n", math.Exp(logs/n))
	}
}
