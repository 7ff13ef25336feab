// Generate writes a classification problem of any size, with a sparse truth of low rank:
//
//	go run ./bench/generate -rows 2400000 -features 800 -out big
//	admmhost run --plugin lasso --data big/X.npy --labels big/y.npy --set params.loss=logistic --set params.mu=1e-4
//
// X.npy holds float32, which a run maps; y.npy holds the classes from 0; truth.npy holds the weights,
// features × classes. A row depends only on its number and the flags other than -rows.
//
// With -layer the features are instead like those of a network's last layer: non-negative, and clustered by
// class. There is then no truth.npy. With -test, so many further rows go to X_test.npy and y_test.npy.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	var s shape
	flag.IntVar(&s.rows, "rows", 100_000, "rows")
	flag.IntVar(&s.features, "features", 800, "features")
	flag.IntVar(&s.classes, "classes", 2, "classes")
	flag.IntVar(&s.rank, "rank", 20, "most rank of the true weights")
	flag.Float64Var(&s.used, "used", 0.1, "share of the features that the true weights use")
	flag.IntVar(&s.test, "test", 0, "further rows, for a test set")
	flag.BoolVar(&s.layer, "layer", false, "make features like a network's last layer")
	flag.Uint64Var(&s.seed, "seed", 0, "seed")
	out := flag.String("out", "", "a new `folder` to write")
	flag.Parse()
	if *out == "" || flag.NArg() > 0 || min(s.rows, s.features, s.classes-1, s.rank, s.test+1) < 1 || !(s.used > 0 && s.used <= 1) {
		fmt.Fprintln(os.Stderr, "generate: give -out, sizes above 0, two or more classes, and -used within (0, 1]")
		os.Exit(2)
	}
	if err := write(*out, s); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}
