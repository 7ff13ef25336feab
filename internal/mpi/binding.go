//go:build mpi

package mpi

/*
// With the tag mpicc, CC is an MPI's compiler wrapper, which has the flags itself.
#cgo !mpicc pkg-config: ompi-c
#include <mpi.h>
#include <stdlib.h>

// MPI's constants are macros, which cgo cannot read.
static int start(int *rank, int *size) {
	int level;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
	return level >= MPI_THREAD_FUNNELED;
}
static void sum(void *v, int n) { MPI_Allreduce(MPI_IN_PLACE, v, n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }
static void largest(void *v, int n) { MPI_Allreduce(MPI_IN_PLACE, v, n, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); }
static void broadcast(void *v, int n, int from) { MPI_Bcast(v, n, MPI_BYTE, from, MPI_COMM_WORLD); }
static void sendTo(void *v, int n, int to) { MPI_Send(v, n, MPI_BYTE, to, 0, MPI_COMM_WORLD); }
static void receiveFrom(void *v, int n, int from) { MPI_Recv(v, n, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
*/
import "C"

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/admmhost/admmhost/internal/fault"
)

// thread makes every call of MPI, as MPI_THREAD_FUNNELED demands.
type thread struct {
	calls chan func()
	done  chan struct{}
}

func start(launched int) (*Job, error) {
	t := thread{make(chan func()), make(chan struct{})}
	go func() {
		runtime.LockOSThread()
		for call := range t.calls {
			call()
			t.done <- struct{}{}
		}
	}()
	var rank, size, allowsThreads C.int
	t.do(func() { allowsThreads = C.start(&rank, &size) })
	if allowsThreads == 0 {
		t.finalize()
		return nil, fault.Input("this MPI library does not allow a program with threads; build admmhost with one that has MPI_THREAD_FUNNELED")
	}
	if int(size) != launched {
		t.finalize()
		return nil, fault.Input("%d ranks were started, but MPI sees %d; use the launcher of the MPI that admmhost was built with", launched, size)
	}
	return &Job{world: t, rank: int(rank), size: int(size)}, nil
}

func (t thread) do(call func()) {
	t.calls <- call
	<-t.done
}

// inParts keeps each count within a C int.
func inParts[T byte | float64](t thread, items []T, call func(unsafe.Pointer, C.int)) {
	for part := range slices.Chunk(items, 1<<27) {
		t.do(func() { call(unsafe.Pointer(&part[0]), C.int(len(part))) })
	}
}

func (t thread) sum(v []float64) { inParts(t, v, func(p unsafe.Pointer, n C.int) { C.sum(p, n) }) }

func (t thread) max(v []float64) { inParts(t, v, func(p unsafe.Pointer, n C.int) { C.largest(p, n) }) }

func (t thread) broadcast(from int, data []byte) {
	inParts(t, data, func(p unsafe.Pointer, n C.int) { C.broadcast(p, n, C.int(from)) })
}

func (t thread) send(to int, data []byte) {
	inParts(t, data, func(p unsafe.Pointer, n C.int) { C.sendTo(p, n, C.int(to)) })
}

func (t thread) receive(from int, data []byte) {
	inParts(t, data, func(p unsafe.Pointer, n C.int) { C.receiveFrom(p, n, C.int(from)) })
}

func (t thread) finalize() { t.do(func() { C.MPI_Finalize() }) }

func exit(code int) { C.exit(C.int(code)) }
