package mpi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"time"
)

// Gather gives every rank's value to the leader. The others, and all in a broken job, get nil.
// Like Broadcast, it takes the plain data that package gob does.
func Gather[T any](j *Job, mine T) []T {
	if j != nil && !j.rollCall(gathering, nil) {
		return nil
	}
	if !j.Leads() {
		transfer(encode(mine), func(data []byte) { j.world.send(0, data) })
		return nil
	}
	all := []T{mine}
	for rank := 1; rank < j.Size(); rank++ {
		all = append(all, decode[T](transfer(nil, func(data []byte) { j.world.receive(rank, data) })))
	}
	return all
}

// Broadcast gives the leader's value to every rank. In a broken job each keeps its own.
func Broadcast[T any](j *Job, value T) T {
	if j == nil || !j.rollCall(broadcasting, nil) {
		return value
	}
	return broadcast(j, 0, value)
}

// Exchange gives every rank's value to every rank, or nil in a broken job.
func Exchange[T any](j *Job, mine T) []T { return Broadcast(j, Gather(j, mine)) }

func broadcast[T any](j *Job, from int, value T) T {
	move := func(data []byte) { j.world.broadcast(from, data) }
	if j.rank != from {
		return decode[T](transfer(nil, move))
	}
	transfer(encode(value), move)
	return value
}

// transfer moves a length and then that many bytes. The receiving end passes nil.
func transfer(data []byte, move func([]byte)) []byte {
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(data)))
	if move(length); data == nil {
		data = make([]byte, binary.LittleEndian.Uint64(length))
	}
	move(data)
	return data
}

func encode[T any](value T) []byte {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		panic(err) // only a type that is not plain data can fail
	}
	return data.Bytes()
}

func decode[T any](data []byte) (value T) {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&value); err != nil {
		panic(err) // the same program wrote it
	}
	return value
}

// ErrInterrupted ends a rank's part of some work because another rank's context has ended.
var ErrInterrupted = errors.New("interrupted")

// Apart runs this rank's part of some work, which must not use the job, and waits for the other
// ranks' parts. A part's failure cancels the others and breaks the job. The end of any rank's ctx
// cancels them too, but leaves the job able to gather what they have done.
//
// Meanwhile, which may use the job, is called now and then on all ranks together, and once after
// all parts have ended. It may be nil, and a lone process never calls it.
func (j *Job) Apart(ctx context.Context, work func(context.Context) error, meanwhile func() error) error {
	const pause = 50 * time.Millisecond
	if j == nil {
		return work(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	var interrupted error
	for working := true; ; {
		time.Sleep(pause) // MPI itself would spin while it waits
		var failure error
		select {
		case err := <-done:
			if working = false; ctx.Err() == nil {
				failure = err
			}
		default:
		}
		if meanwhile != nil {
			failure = cmp.Or(failure, meanwhile())
		}
		if err := j.Agree(failure); err != nil {
			if cancel(err); working {
				<-done
			}
			return err
		}
		if j.Any(ctx.Err() != nil) {
			cancel(ErrInterrupted)
			interrupted = context.Cause(ctx)
		}
		if !j.Any(working) {
			return interrupted
		}
	}
}

// Any reports whether a condition holds on some rank.
func (j *Job) Any(holds bool) bool {
	n := 1
	if holds {
		n = 0
	}
	return j.Least(n) == 0
}
