//go:build !mpi

package mpi

import (
	"os"

	"github.com/admmhost/admmhost/internal/fault"
)

func start(launched int) (*Job, error) {
	return nil, fault.Input("%d ranks were started, but this admmhost was built without MPI, so each would do all the work; build it with -tags mpi", launched)
}

func exit(code int) { os.Exit(code) }
