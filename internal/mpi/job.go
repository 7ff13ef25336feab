// Package mpi joins the processes that mpirun or srun started. Only a build with the tag mpi can.
package mpi

import (
	"errors"
	"fmt"
	"math"

	"github.com/admmhost/admmhost/internal/fault"
)

// world is the few calls of MPI that a Job needs. An error in one of them ends the whole job.
type world interface {
	sum(v []float64)
	max(v []float64)
	broadcast(from int, data []byte)
	send(to int, data []byte)
	receive(from int, data []byte)
	finalize()
}

// Job is this process's place among the ranks. Every rank must make the same calls in the same
// order, one at a time. Each call begins with a roll call, at which a rank may report a failure
// instead; the job is then broken on every rank, and no call waits any more.
//
// A nil Job is a lone process.
type Job struct {
	world      world
	rank, size int
	neighbours int
	failure    error
	watched    func() error
	sums       int
	summed     int
}

// Close waits for every rank, since a launcher kills the others when one exits with an error.
func (j *Job) Close() {
	if j != nil {
		j.world.sum([]float64{0})
		j.world.finalize()
	}
}

// Rank counts from 0.
func (j *Job) Rank() int {
	if j == nil {
		return 0
	}
	return j.rank
}

// Size counts the ranks.
func (j *Job) Size() int {
	if j == nil {
		return 1
	}
	return j.size
}

// Leads reports whether this is the rank that prints and writes.
func (j *Job) Leads() bool { return j.Rank() == 0 }

// Neighbours counts the ranks on this machine.
func (j *Job) Neighbours() int {
	if j == nil {
		return 1
	}
	return j.neighbours
}

// Traffic counts the calls of Sum so far, and the bytes in their arguments.
func (j *Job) Traffic() (sums, bytes int) { return j.sums, 8 * j.summed }

// Err gives the failure that broke the job, or nil.
func (j *Job) Err() error {
	if j == nil {
		return nil
	}
	return j.failure
}

// Watch makes every later roll call ask whether this rank has failed.
func (j *Job) Watch(failure func() error) {
	if j != nil {
		j.watched = failure
	}
}

// Agree reports this rank's error, if any, and gives that of the first rank that has one.
func (j *Job) Agree(err error) error {
	if j == nil {
		return err
	}
	j.rollCall(agreeing, err)
	return j.failure
}

// Sum replaces v by its sum over the ranks, or by NaN in a broken job.
func (j *Job) Sum(v []float64) {
	if j == nil {
		return
	}
	if j.rollCall(len(v), nil) {
		j.sums, j.summed = j.sums+1, j.summed+len(v)
		j.world.sum(v)
		return
	}
	for i := range v {
		v[i] = math.NaN()
	}
}

// Least gives the least n of any rank.
func (j *Job) Least(n int) int {
	v := []float64{-float64(n)}
	if j == nil || !j.rollCall(comparing, nil) {
		return n
	}
	j.world.max(v)
	return int(-v[0])
}

// What a rank is about to do at a roll call. A sum is told by its length.
const (
	agreeing = -1 - iota
	comparing
	gathering
	broadcasting
)

var errOutOfStep = errors.New("the ranks no longer take the same steps: they need the same files, the same kind of processor, and an objective that gives the same answers on each")

// rollCall reports whether every rank is well, and about to make the same call.
func (j *Job) rollCall(call int, err error) bool {
	if j.failure != nil {
		return false
	}
	if err == nil && j.watched != nil {
		err = j.watched()
	}
	v := []float64{0, float64(call), -float64(call)}
	if err != nil {
		v[0] = float64(j.size - j.rank)
	}
	if j.world.max(v); v[0] > 0 {
		j.failure = j.spread(j.size-int(v[0]), err)
	} else if v[1] != -v[2] {
		j.failure = errOutOfStep
	}
	return j.failure == nil
}

// spread tells every rank the error of the one that failed.
func (j *Job) spread(failed int, err error) error {
	var told struct {
		Text    string
		IsInput bool
	}
	if j.rank == failed {
		told.Text, told.IsInput = err.Error(), fault.IsInput(err)
	}
	switch told = broadcast(j, failed, told); {
	case j.rank == failed:
		return err
	case told.IsInput:
		return fault.Input("rank %d: %s", failed, told.Text)
	}
	return fmt.Errorf("rank %d: %s", failed, told.Text)
}
