// Command gen writes the assembly of package kernel. Each routine is described once, over the
// vector operations of type isa, and emitted for AVX2 or AVX-512. Package neon does the like for
// arm64, and package lane holds the descriptions that serve all three.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

const buildTags = "amd64,!purego"

func main() {
	wide := flag.Bool("avx512", false, "emit AVX-512 instead of AVX2")
	dispatch := flag.Bool("dispatch", false, "also write the NEON routines, and the Go files that choose among the versions")
	flag.Parse()

	build.ConstraintExpr(buildTags)
	v := newISA(*wide)
	v.vectorRoutines()
	v.sparseRoutines()
	v.csrRoutines()
	v.rowRoutines()
	v.tileRoutines()
	v.packRoutines()
	v.roundedRoutines()
	v.eigenRoutines()
	v.screeningRoutines()
	build.Generate()

	if *dispatch {
		if err := writeDispatch(v.routines); err != nil {
			log.Fatal(err)
		}
	}
}
